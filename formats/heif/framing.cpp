#include "formats/heif/framing.hpp"

#include "formats/heif/boxes.hpp"

#include <fmt/format.h>
#include <kiln/formats/layout.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io::heif {
namespace {

double fraction_at(const CleanAperture& aperture, std::size_t index) {
  const std::uint32_t denominator = aperture.at(2 * index + 1);
  if (denominator == 0) throw damaged("its crop divides by zero");
  return static_cast<double>(static_cast<std::int32_t>(aperture.at(2 * index))) / denominator;
}

/// Narrows a span of stored pixels to what the aperture keeps along one of its axes, which may run against the span.
void narrow(std::int64_t& start, std::int64_t& length, const CleanAperture& aperture, std::size_t axis,
            bool is_reversed) {
  const std::int64_t kept = std::min<std::int64_t>(std::llround(fraction_at(aperture, axis)), length);
  if (kept <= 0) throw damaged("its crop is empty");
  const std::int64_t spare = length - kept;
  const double margin = std::floor(static_cast<double>(spare) / 2 + fraction_at(aperture, 2 + axis));
  const auto before = std::clamp<std::int64_t>(static_cast<std::int64_t>(margin), 0, spare);
  start += is_reversed ? spare - before : before;
  length = kept;
}

}  // namespace

Framing::Framing(std::uint64_t width, std::uint64_t height) : stored_(checked_bounds(width, height)), kept_(stored_) {
  if (stored_.pixels() > most_pixels) {
    throw Error(fmt::format("the header claims {} pixels, and the limit is {}", to_string(stored_), most_pixels));
  }
}

void Framing::crop(const CleanAperture& aperture) {
  narrow(kept_.x, kept_.width, aperture, is_transposed_ ? 1 : 0, is_from_right_);
  narrow(kept_.y, kept_.height, aperture, is_transposed_ ? 0 : 1, is_from_bottom_);
}

void Framing::turn_anticlockwise(int quarters) {
  for (; quarters > 0; --quarters) {
    mirror(1);
    is_transposed_ = !is_transposed_;
  }
}

void Framing::mirror(int axis) {
  bool& is_reversed = (axis == 1) != is_transposed_ ? is_from_right_ : is_from_bottom_;
  is_reversed = !is_reversed;
}

int Framing::orientation() const {
  constexpr std::array numbers{1, 2, 4, 3, 5, 8, 6, 7};
  return numbers.at((is_transposed_ ? 4 : 0) + (is_from_bottom_ ? 2 : 0) + (is_from_right_ ? 1 : 0));
}

}  // namespace kiln::io::heif
