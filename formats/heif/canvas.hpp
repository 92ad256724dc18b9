#pragma once

#include "formats/heif/description.hpp"

#include <kiln/engine/view.hpp>

#include <array>
#include <cstddef>
#include <utility>

namespace kiln::io::heif {

/// One channel of a decoded image. Its samples are bytes, or words if they have more than 8 bits.
struct Plane {
  const std::uint8_t* data = nullptr;
  /// In bytes.
  std::ptrdiff_t row_stride = 0;
  /// Whether a row holds each sample twice.
  bool is_doubled = false;
};

/// An image as a video decoder yields it. A grey one has only luma.
struct Planes {
  /// Where it lies on the canvas.
  Region region;
  int bits = 8;
  Plane luma{}, blue_chroma{}, red_chroma{};
  bool has_half_width_chroma = false, has_half_height_chroma = false;
};

/// Gives red, green and blue from luma and the two chromas, row by row.
using RgbMatrix = std::array<std::array<double, 3>, 3>;

/// Throws Error for a matrix that kiln cannot undo, unless `load` is told whether the samples are data.
KILN_API RgbMatrix rgb_matrix_of(const Coding& coding, const Params& load);

/// Fills interleaved pixels from decoded planes. Chroma is interpolated linearly, with each sample in the middle of the
/// pixels that it covers.
class KILN_API Canvas {
public:
  /// The pixels are someone else's, and have no gaps. Samples are rounded to this many bits.
  Canvas(Pixels pixels, int bits) : pixels_(std::move(pixels)), bits_(bits) {}

  /// These paint a part of the canvas, and throw Error if the planes do not cover it. Threads may paint different parts
  /// at once.
  void paint_colour(const Planes& planes, const Region& part, const RgbMatrix& matrix, bool is_full_range) const;
  /// Alpha comes as luma, and always spans the full range.
  void paint_alpha(const Planes& planes, const Region& part) const;
  void make_opaque() const;

  /// Stretches the samples to the range of their type, once all are painted.
  void finish() const;

private:
  Pixels pixels_;
  int bits_;
};

}  // namespace kiln::io::heif
