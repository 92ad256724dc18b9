#pragma once

// Where the pixels of a mip level lie, and which pixels of the level above they cover.
// Every level has the corner of level 0.

#include <kiln/engine/params.hpp>
#include <kiln/engine/region.hpp>

#include <array>
#include <cstdint>

namespace kiln::resample {

enum class Axes : std::uint8_t { xy, xyz };

inline constexpr Param axes_param{
    .name = "axes",
    .type = ParamType::choice,
    .initial = "xy",
    .choices = "xy xyz",
    .example = "xyz",
    .doc = "The axes to halve: xy keeps slices apart, as in an array texture, and xyz shrinks a volume."};

/// The number of halvings that leave one pixel along each of the axes. Throws Error when there are no such pixels.
int last_level(const Region& bounds, Axes axes);

Region level_bounds(const Region& bounds, int level, Axes axes);

/// The pixels of the level with the bounds `larger` that go into `part` of the one `halvings` below it.
Region footprint(const Region& part, const Region& larger, int halvings, Axes axes);

/// The shares that `count` pixels in a line have in the pixel below them. They add up to exactly 1 when the outer two
/// are added first, so that an opaque image stays opaque.
struct Taps {
  int count = 1;
  std::array<float, 3> weights{1, 0, 0};
};

/// The taps of pixel `index` below a line of `side` pixels. The first is at 2 * index.
inline Taps taps_of(std::int64_t index, std::int64_t side) {
  if (side == 1) return {};
  if (side % 2 == 0) return {2, {0.5f, 0.5f, 0}};
  const std::int64_t halved = side / 2;
  const float first = static_cast<float>(halved - index) / static_cast<float>(side);
  const float last = static_cast<float>(index + 1) / static_cast<float>(side);
  return {3, {first, 1 - (first + last), last}};
}

}  // namespace kiln::resample
