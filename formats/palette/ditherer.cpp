#include "formats/palette/ditherer.hpp"

namespace kiln::io {
namespace {

/// The share of a pixel's error that goes to its neighbours. The arguments are squared distances: between the palette's
/// colours, from the pixel before, and of the error. The weights were chosen by measuring and viewing photographs.
float carried_share(float step, float detail, float error) {
  // An error fades as it travels, so that a slight one never adds up to a lone speck.
  constexpr float most = 15 / 16.0f;
  // Detail that is coarser than the palette's steps hides them by itself, and grain would only add noise to it.
  constexpr float detail_weight = 2;
  // A colour that no mixture can reach would pile up error until a pixel got quite another hue.
  constexpr float error_weight = 0.125f;
  return most * step / (step + detail_weight * detail + error_weight * error);
}

}  // namespace

Ditherer::Ditherer(const ColourIndex& exact, const NearestColour& nearest, float strength, std::size_t width)
    : exact_(exact), nearest_(nearest), strength_(strength), errors_(width + 2) {}

int Ditherer::nearest_index(ColourPoint wanted, bool is_opaque) {
  using Cell = int __attribute__((vector_size(16)));
  constexpr float cell_side = 6;
  const Cell cell = __builtin_convertvector(wanted * (1 / cell_side) + 128, Cell);
  const auto byte = [&](int axis) { return static_cast<std::uint8_t>(cell[axis]); };
  std::uint8_t& guess = guesses_[hash_of({byte(0), byte(1), byte(2), byte(3)}, guess_bits)];
  return guess = static_cast<std::uint8_t>(nearest_.find(wanted, is_opaque, guess));
}

void Ditherer::map_row(std::span<const PaletteColour> row, std::span<std::byte> indices) {
  constexpr ColourPoint without_alpha{1, 1, 1, 0};
  const std::ptrdiff_t width = std::ssize(row), step = step_;
  ColourPoint* errors = &errors_[1];
  // The errors of the last two pixels, each divided by 16.
  ColourPoint last{}, before_last{};
  std::ptrdiff_t x = step > 0 ? 0 : width - 1;
  ColourPoint previous = point_of(row[x]);
  for (; x >= 0 && x < width; x += step) {
    const PaletteColour colour = row[x];
    const ColourPoint own = point_of(colour);
    ColourPoint error{};
    int index = exact_.find(colour);
    if (index == ColourIndex::absent) {
      const ColourPoint owed = errors[x] + 7 * last;
      const ColourPoint wanted = own + (colour.is_opaque() ? owed * without_alpha : owed);
      index = nearest_index(wanted, colour.is_opaque());
      error = wanted - nearest_.point(index);
      error *= strength_ / 16 *
               carried_share(nearest_.squared_step(), squared_length(own - previous), squared_length(error));
    }
    indices[x] = static_cast<std::byte>(index);
    errors[x - step] = 3 * error + 5 * last + before_last;
    before_last = last;
    last = error;
    previous = own;
  }
  errors[x - step] = 5 * last + before_last;
  step_ = -step;
}

}  // namespace kiln::io
