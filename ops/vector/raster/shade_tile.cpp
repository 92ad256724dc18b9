// The kernel finds offsets by the same operations, and neither fuses any. So every device puts a pixel on the same side
// of a hard stop.

#include "ops/vector/raster/shade_tile.hpp"

#include <kiln/engine/formula_signature.hpp>
#include <kiln/engine/lanes.hpp>

#include <algorithm>

namespace kiln::contour {
namespace {

/// The offset of the circle through a point. It solves `quadratic * t * t - 2 * b * t + c = 0`.
template <class F>
F radial_offset(const Shading& shading, const F& x, const F& y, F& discriminant) {
  const F radius = shading.start_radius;
  const F b = (x * shading.drift[0] + y * shading.drift[1]) + radius * shading.growth;
  const F c = (x * x + y * y) - radius * radius;
  discriminant = b * b - c * shading.quadratic;
  const F root = sqrt(quick_max(discriminant, F{0})) * shading.root_sign;
  // Of the solution's two forms, this takes the one in which nothing cancels.
  const auto adds_up = b * shading.root_sign >= 0;
  return where(adds_up, b + root, c) / where(adds_up, F{shading.quadratic}, b - root);
}

template <class F>
F spread_offset(const F& offset, Spread spread) {
  constexpr float no_fraction = 0x1p23f;
  if (spread == Spread::pad) return quick_max(quick_min(offset, F{greatest_offset}), F{least_offset});
  const F t = quick_max(quick_min(offset, F{no_fraction}), F{-no_fraction});
  if (spread == Spread::repeat) return t - floor(t);
  const F there_and_back = t - floor(t * 0.5f) * 2;
  return quick_min(there_and_back, 2 - there_and_back);
}

template <class F>
F offset_at(const Shading& shading, const F& column, const F& row) {
  const auto position = [&](std::size_t axis) {
    return (row * shading.per_row[axis] + shading.origin[axis]) + column * shading.per_column[axis];
  };
  if (shading.form == Shading::Form::linear) return spread_offset(position(0), shading.spread);
  F discriminant;
  const F offset = radial_offset(shading, position(0), position(1), discriminant);
  const F spread = spread_offset(offset, shading.spread);
  if (shading.form == Shading::Form::nested_circles) return spread;
  return where(discriminant >= 0 && offset * shading.growth + shading.start_radius >= 0, spread, F{no_offset});
}

template <class F>
F decoded_srgb(const F& value) {
  return where(value >= 0.04045f, pow_of_curve((value - 1) * (1 / 1.055f) + 1, F{2.4f}), value * (1 / 12.92f));
}

struct ShadingLoop {
  template <class F>
  static void run(const Shading& given, std::span<const Segment> segments, TileArea area, float* colours) {
    // The compiler knows that no store changes a copy.
    const Shading shading = given;
    const std::size_t pixels = area.rows * tile_side;
    std::array<float, tile_side * tile_side> offsets;
    for (int row = 0; row < area.rows; ++row) {
      for (int x = 0; x < tile_side; x += F::count) {
        const F column = F::indices() + static_cast<float>(area.left + x - shading.anchor);
        offset_at(shading, column, F{static_cast<float>(area.top + row)}).store(&offsets[row * tile_side + x]);
      }
    }
    look_up(std::span{offsets}.first(pixels), segments, colours);
    if (shading.in_linear_light) decode<F>(colours, 4 * pixels);
    if (!shading.is_opaque) premultiply(colours, pixels);
  }

  using Pixel = detail::Lanes<4>;

  /// Neighbouring pixels mostly lie in the same segment, so a search is rare.
  static void look_up(std::span<const float> offsets, std::span<const Segment> segments, float* colours) {
    for (std::size_t i = 0; i < offsets.size();) {
      const Segment segment = std::ranges::upper_bound(segments, offsets[i], {}, &Segment::start)[-1];
      const Pixel colour = Pixel::load(segment.colour.data()), slope = Pixel::load(segment.slope.data());
      do {
        (colour + slope * (offsets[i] - segment.start)).store(colours + 4 * i);
      } while (++i < offsets.size() && offsets[i] >= segment.start && offsets[i] < segment.end);
    }
  }

  template <class F>
  static void decode(float* samples, std::size_t count) {
    const auto is_alpha = fract(F::indices() * 0.25f) == 0.75f;
    for (std::size_t i = 0; i < count; i += F::count) {
      const F value = F::load(samples + i);
      where(is_alpha, value, decoded_srgb(value)).store(samples + i);
    }
  }

  static void premultiply(float* colours, std::size_t pixels) {
    const auto is_alpha = Pixel::indices() == 3;
    for (float* pixel = colours; pixel < colours + 4 * pixels; pixel += 4) {
      (where(is_alpha, Pixel{1}, Pixel::load(pixel)) * pixel[3]).store(pixel);
    }
  }
};

}  // namespace

void shade_tile(const Shading& shading, std::span<const Segment> segments, TileArea area, Simd simd,
                TileColours& colours) {
  // Unlike `vectorised`, this compiles the loop as that of a formula, without fused multiply-adds.
  using Loops = detail::AtEachLevel<ShadingLoop, void (*)(const Shading&, std::span<const Segment>, TileArea, float*)>;
  Loops::all.at(static_cast<std::size_t>(simd))(shading, segments.subspan(shading.first_segment, shading.segment_count),
                                                area, colours.data());
}

}  // namespace kiln::contour
