#pragma once

#include <kiln/engine/op.hpp>

#include <optional>

namespace kiln {

/// An image, and the box of the same size to which it is moved.
struct PlacedImage {
  Wire image;
  Region place;
};

/// Widens the format and the full scale of `result`, so that it holds the samples of another image of its kind too.
void widen_for(ImageInfo& result, const ImageInfo& other);

/// Adds a canvas with these bounds that holds one image, or two that do not overlap. What overhangs it is cut off, and
/// the rest of it is filled with `background`.
///
/// Samples are copied bit for bit wherever one format can hold them all. The result gains colour or alpha only if
/// something that shows needs it. It has the metadata of `first`, whose pixels keep their place in the world.
Wire add_collage(Expansion& node, const Region& bounds, const Colour& background, const PlacedImage& first,
                 const std::optional<PlacedImage>& second = {});

}  // namespace kiln
