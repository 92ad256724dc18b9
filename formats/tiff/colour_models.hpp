#pragma once

#include "formats/tiff/colour_tags.hpp"

// The ways from TIFF's other models of colour to RGB.

namespace kiln::io {

/// Turns a row of samples into another, which lies elsewhere.
using TiffRowStep = std::function<void(const std::byte* from, std::byte* to, std::size_t width)>;

/// A step that takes a page's colour samples, each pixel's followed by any alpha, and the format that it gives.
struct TiffConversion {
  Format format;
  TiffRowStep step;
};

TiffConversion conversion_from_palette(const TiffColourTags& tags, Alpha alpha);

/// From CIELab, ICCLab or ITULab to sRGB, or from lightness alone to grey.
TiffConversion conversion_from_lab(const TiffColourTags& tags, int colours, Alpha alpha);

/// From the XYZ that LogLuv decodes to.
TiffConversion conversion_from_xyz();

/// Gives RGB with as many bits. It takes all the samples of a pixel, and passes on those after the third.
TiffRowStep step_from_ycbcr(const TiffColourTags& tags);

}  // namespace kiln::io
