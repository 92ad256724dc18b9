#pragma once

#include "formats/palette/colour_index.hpp"
#include "formats/palette/nearest_colour.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace kiln::io {

/// Maps rows of pixels to the indices of a palette, with Floyd and Steinberg's error diffusion.
///
/// A pixel whose own colour is in the palette gets that colour, and passes on no error. So flat areas stay clean.
class Ditherer {
public:
  /// Both must outlive it. `strength` is from 0 to 1.
  Ditherer(const ColourIndex& exact, const NearestColour& nearest, float strength, std::size_t width);

  /// The rows must come from top to bottom.
  void map_row(std::span<const PaletteColour> row, std::span<std::byte> indices);

private:
  static constexpr int guess_bits = 15;

  int nearest_index(ColourPoint wanted, bool is_opaque);

  const ColourIndex& exact_;
  const NearestColour& nearest_;
  float strength_;
  /// What the pixels of the next row are owed, with a margin of one at each end.
  std::vector<ColourPoint> errors_;
  /// The rows run to the right and to the left in turn, so that the grain has no slant.
  std::ptrdiff_t step_ = 1;
  /// The index that was last found in each cell of the colour space.
  std::vector<std::uint8_t> guesses_ = std::vector<std::uint8_t>(1 << guess_bits);
};

}  // namespace kiln::io
