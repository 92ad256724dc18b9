#pragma once

// The samplers of a remap. They are written once, in the language of formulas, and serve both devices.
//
// An `Image` has the types `F` and `Pixel`, which is an F or an Rgba<F> of stored channels. Its `around(position)`, for
// a whole position, gives a function of (dx, dy, dz) that reads the pixels near that one. The `mirrored(x_sign,
// y_sign)` of that function is one of (dx, dy), which multiplies the offsets by the signs.

#include "engine/shapes/nohalo.hpp"

#include <kiln/engine/cubic.hpp>
#include <kiln/engine/remap_op.hpp>

#include <array>
#include <functional>
#include <tuple>

namespace kiln {

/// The choices that decide which code samples an image.
struct Sampling {
  /// How far an average reaches from its middle pixel.
  static constexpr int averaging_reach = 13;

  Sampler sampler = Sampler::linear;
  bool averages = false, volumetric = false;
  /// `loop` or `mirror` if the edge rule repeats the image, and otherwise `clamp`.
  Edge folding = Edge::clamp;

  /// How far the sampler reads from the pixel at or before a place.
  int interpolating_reach() const { return sampler == Sampler::nearest ? 0 : sampler == Sampler::linear ? 1 : 2; }
  int reach() const { return averages ? averaging_reach : interpolating_reach(); }

  friend bool operator<(const Sampling& a, const Sampling& b) {
    return std::tie(a.sampler, a.averages, a.volumetric, a.folding) <
           std::tie(b.sampler, b.averages, b.volumetric, b.folding);
  }
};

/// The places that are sampled as they are. Beyond them the image is all edge, or repeats. They reach equally far past
/// both of its ends.
template <class F>
struct SamplingLimits {
  Position<F> low, high;
};

/// Where to sample, and how far that place moves for a step of one pixel across and down the output.
template <class F>
struct SamplePlace {
  Position<F> at, across, down;
};

namespace sampling {

/// A place within the limits that shows the same as the given one. NaN goes to the lower limit.
template <class F>
F within_limits(const F& place, const F& low, const F& high, Edge folding) {
  F at = place;
  if (folding != Edge::clamp) {
    // The image spans from -0.5 to `size` - 0.5, and a mirrored one repeats after twice that.
    const F size = high + low + 1, period = folding == Edge::mirror ? 2 * size : size;
    const F within_period = at - period * floor((at + 0.5f) / period);
    const F folded = folding == Edge::mirror ? min(within_period, period - 1 - within_period) : within_period;
    at = where(at >= low && at <= high, at, folded);
  }
  return quick_min(quick_max(at, low), high);
}

/// Interpolates along one axis, `t` past pixel 0 of a line that `at(i)` reads.
template <class F, class Line>
auto along_line(Sampler sampler, const F& t, const Line& at) {
  if (sampler == Sampler::linear) return at(0) * (1 - t) + at(1) * t;
  const std::array line{at(-1), at(0), at(1), at(2)};
  if (sampler == Sampler::cubic) return soft_cubic_sum(line, soft_cubic.weights(t));
  return cubic_sum(line, catmull_rom_cubic.weights(t));
}

/// The sampler is a template argument, so that each has code of its own without branches.
template <Sampler Kind, class Image, class F>
auto separable(const Image& image, const Position<F>& at, bool volumetric) {
  const Position<F> before{floor(at.x), floor(at.y), floor(at.z)}, past = at - before;
  const auto taps = image.around(before);
  const auto in_slice = [&](int dz) {
    const auto in_row = [&](int dy) { return along_line(Kind, past.x, [&](int dx) { return taps(dx, dy, dz); }); };
    return along_line(Kind, past.y, in_row);
  };
  if (!volumetric) return in_slice(0);
  std::array<typename Image::Pixel, 4> slices;
  constexpr int first = Kind == Sampler::linear ? 0 : -1, last = 1 - first;
#pragma GCC unroll 1
  for (int dz = first; dz <= last; ++dz) slices[dz + 1] = in_slice(dz);
  return along_line(Kind, past.z, [&](int dz) { return slices[dz + 1]; });
}

/// A tie goes to the right or lower pixel.
template <class F>
Position<F> nearest_pixel(const Position<F>& at) {
  const auto nearest = [](const F& place) {
    const F before = floor(place);
    return where(place - before >= 0.5f, before + 1, before);
  };
  return {nearest(at.x), nearest(at.y), nearest(at.z)};
}

template <class Image, class F>
auto by_nohalo(const Image& image, const Position<F>& at) {
  // The scheme is symmetric, so the pixels are mirrored until the place lies to the right of and below the nearest.
  const Position<F> nearest = nearest_pixel(at), past = at - nearest;
  const auto sign = [](const F& offset) { return where(offset < 0, Int<F>{-1}, 1); };
  const auto taps = image.around(nearest).mirrored(sign(past.x), sign(past.y));
  const auto pixels = nohalo::square_of<5>([&](int i, int j) {
    const bool is_corner = i % 4 == 0 && j % 4 == 0;
    return is_corner ? typename Image::Pixel{} : taps(i - 2, j - 2);
  });
  const auto interpolated = [&](const auto& channel) {
    const auto pixel = [&](int dx, int dy) -> const F& { return std::invoke(channel, pixels[dy + 2][dx + 2]); };
    return nohalo::interpolated(pixel, abs(past.x), abs(past.y));
  };
  if constexpr (std::is_same_v<typename Image::Pixel, F>) {
    return interpolated(std::identity{});
  } else {
    constexpr std::array channels{&Rgba<F>::r, &Rgba<F>::g, &Rgba<F>::b, &Rgba<F>::a};
    const int count = image.channels();
    Rgba<F> result;
#pragma GCC unroll 1
    for (int c = 0; c < count; ++c) result.*channels[c] = interpolated(channels[c]);
    return result;
  }
}

/// The ellipse that an output pixel covers in the input, with each half-axis raised to at least one pixel.
template <class F>
struct Ellipse {
  /// The direction of the longer axis.
  F x, y;
  F longer, shorter;
};

template <class F>
Ellipse<F> ellipse_of(const Position<F>& across, const Position<F>& down) {
  // The axes are the eigenvectors of the matrix (p q; q r), and their lengths the roots of its eigenvalues.
  const F p = across.x * across.x + down.x * down.x, r = across.y * across.y + down.y * down.y;
  const F q = across.x * across.y + down.x * down.y, mean = (p + r) * 0.5f, half_gap = (p - r) * 0.5f;
  const F spread = sqrt(half_gap * half_gap + q * q);
  const F x = where(half_gap >= 0, half_gap + spread, q), y = where(half_gap >= 0, q, spread - half_gap);
  const F norm = sqrt(x * x + y * y);
  return {where(norm > 0, x / norm, 1), where(norm > 0, y / norm, 0), sqrt(max(mean + spread, 1)),
          sqrt(max(mean - spread, 1))};
}

/// Blends an interpolated pixel into the mean over its ellipse, the more so the larger that is.
template <class Image, class F, class Pixel>
Pixel averaged(const Image& image, const Position<F>& at, const Ellipse<F>& ellipse, const Pixel& interpolated) {
  // Past this the ellipse's squares overflow, as they do where the formula has a pole.
  constexpr float largest_area = 1e15f;
  const F area = ellipse.longer * ellipse.shorter;
  const auto shrinks = area > 1 && area < largest_area;
  // All the pixels of a vector take as many turns as the one with the largest ellipse. The others' weights are then
  // 0.
  const auto reach_along = [&](const F& of_longer, const F& of_shorter) {
    const F a = ellipse.longer * of_longer, b = ellipse.shorter * of_shorter;
    return Index<F>{where(shrinks, min(sqrt(a * a + b * b) + 0.5f, Sampling::averaging_reach), -1).greatest_whole()};
  };
  const Index<F> reach_x = reach_along(ellipse.x, ellipse.y), reach_y = reach_along(ellipse.y, ellipse.x);
  const F per_longer = 1 / ellipse.longer, per_shorter = 1 / ellipse.shorter;
  const F along_x = ellipse.x * per_longer, along_y = ellipse.y * per_longer;
  const F beside_x = -ellipse.y * per_shorter, beside_y = ellipse.x * per_shorter;

  const Position<F> nearest = nearest_pixel(at), middle = nearest - at;
  const auto taps = image.around(nearest);
  Pixel sum{};
  F weights = 0;
  for (const Index<F> dy : offsets(reach_y)) {
    const F y = middle.y + dy;
    for (const Index<F> dx : offsets(reach_x)) {
      const F x = middle.x + dx, along = x * along_x + y * along_y, beside = x * beside_x + y * beside_y;
      // A weight that rounding could leave just outside the reach must be too small to count.
      constexpr float least_weight = 1e-4f;
      const F weight = 1 - sqrt(along * along + beside * beside);
      sum = where(weight > least_weight, sum + taps(dx, dy, 0) * weight, sum);
      weights = where(weight > least_weight, weights + weight, weights);
    }
  }
  const Pixel mean = sum * (1 / weights);
  return where(shrinks, mean + (interpolated - mean) * (1 / area), interpolated);
}

}  // namespace sampling

template <class Image, class F>
typename Image::Pixel sample_at(const Image& image, const Sampling& how, const SamplePlace<F>& place,
                                const SamplingLimits<F>& limits) {
  using namespace sampling;
  Position<F> at{within_limits(place.at.x, limits.low.x, limits.high.x, how.folding),
                 within_limits(place.at.y, limits.low.y, limits.high.y, how.folding)};
  auto is_nowhere = isnan(place.at.x) || isnan(place.at.y);
  if (how.volumetric) {
    at.z = within_limits(place.at.z, limits.low.z, limits.high.z, how.folding);
    is_nowhere = is_nowhere || isnan(place.at.z);
  }

  typename Image::Pixel pixel{};
  // clang-format off
  switch (how.sampler) {
    case Sampler::nearest:     pixel = image.around(nearest_pixel(at))(0, 0, 0); break;
    case Sampler::linear:      pixel = separable<Sampler::linear>(image, at, how.volumetric); break;
    case Sampler::cubic:       pixel = separable<Sampler::cubic>(image, at, how.volumetric); break;
    case Sampler::catmull_rom: pixel = separable<Sampler::catmull_rom>(image, at, how.volumetric); break;
    case Sampler::nohalo:      pixel = by_nohalo(image, at); break;
  }
  // clang-format on
  if (how.averages) pixel = averaged(image, at, ellipse_of(place.across, place.down), pixel);
  return where(!is_nowhere, pixel, 0);
}

}  // namespace kiln
