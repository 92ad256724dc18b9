#pragma once

// The arithmetic of the samplers. It is written once, in the language of formulas, and serves both devices.
//
// An `Image` has the types `F` and `Pixel`, which is an F or an Rgba<F> of stored channels. Its `around(position)`, for
// a whole position, gives a function of (dx, dy, dz) that reads the pixels near that one. The `mirrored(x_sign,
// y_sign)` of that function is one of (dx, dy), which multiplies the offsets by the signs.
//
// Sorting pixels into channels takes time, so a weighted sum may sort only its result. It reads with the function's
// `unsorted(dx, dy, dz)`, passes each weight through `Image::spread`, and gives the sum to `Image::sorted`.

#include "engine/shapes/lohalo.hpp"
#include "engine/shapes/nohalo.hpp"

#include <kiln/engine/cubic.hpp>
#include <kiln/engine/texture.hpp>

#include <array>
#include <functional>
#include <limits>

namespace kiln {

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

template <class F>
Position<F> within_limits(const Position<F>& place, const SamplingLimits<F>& limits, const Sampling& how) {
  Position<F> at{within_limits(place.x, limits.low.x, limits.high.x, how.folding),
                 within_limits(place.y, limits.low.y, limits.high.y, how.folding)};
  if (how.volumetric) at.z = within_limits(place.z, limits.low.z, limits.high.z, how.folding);
  return at;
}

/// Interpolates along one axis, `t` past pixel 0 of a line that `at(i)` reads unsorted.
template <Sampler Kind, class Image, class F, class Line>
auto along_line(const F& t, const Line& at) {
  if constexpr (Kind == Sampler::linear) {
    return at(0) * Image::spread(1 - t) + at(1) * Image::spread(t);
  } else {
    const auto [a, b, c, d] = (Kind == Sampler::cubic ? soft_cubic : catmull_rom_cubic).weights(t);
    const std::array weights{Image::spread(a), Image::spread(b), Image::spread(c), Image::spread(d)};
    const std::array line{at(-1), at(0), at(1), at(2)};
    return Kind == Sampler::cubic ? soft_cubic_sum(line, weights) : cubic_sum(line, weights);
  }
}

template <Sampler Kind, class Image, class F>
auto separable(const Image& image, const Position<F>& at, bool volumetric) {
  const Position<F> before{floor(at.x), floor(at.y), volumetric ? floor(at.z) : F{0}}, past = at - before;
  const auto taps = image.around(before);
  const auto in_slice = [&](int dz) {
    const auto in_row = [&](int dy) {
      return along_line<Kind, Image>(past.x, [&](int dx) { return taps.unsorted(dx, dy, dz); });
    };
    return along_line<Kind, Image>(past.y, in_row);
  };
  if (!volumetric) return Image::sorted(in_slice(0));
  std::array<typename Image::Pixel, 4> slices;
  constexpr int first = Kind == Sampler::linear ? 0 : -1, last = 1 - first;
#pragma GCC unroll 1
  for (int dz = first; dz <= last; ++dz) slices[dz + 1] = in_slice(dz);
  return Image::sorted(along_line<Kind, Image>(past.z, [&](int dz) { return slices[dz + 1]; }));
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

/// Makes a pixel from `value(channel, index)`, where invoking `channel` picks that channel of another pixel.
template <class F, class Pixel, class Value>
Pixel channel_by_channel(int count, const Value& value) {
  if constexpr (std::is_same_v<Pixel, F>) {
    return value(std::identity{}, 0);
  } else {
    constexpr std::array channels{&Rgba<F>::r, &Rgba<F>::g, &Rgba<F>::b, &Rgba<F>::a};
    Rgba<F> result;
#pragma GCC unroll 1
    for (int c = 0; c < count; ++c) result.*channels[c] = value(channels[c], c);
    return result;
  }
}

template <class Image, class F>
auto by_nohalo(const Image& image, const Position<F>& at, const Sampling& how) {
  // The scheme is symmetric, so the pixels are mirrored until the place lies to the right of and below the nearest.
  const Position<F> nearest = nearest_pixel(at), past = at - nearest;
  const auto sign = [](const F& offset) { return where(offset < 0, Int<F>{-1}, 1); };
  const auto taps = image.around(nearest).mirrored(sign(past.x), sign(past.y));
  const auto pixels = nohalo::square_of<5>([&](int i, int j) {
    const bool is_corner = i % 4 == 0 && j % 4 == 0;
    return is_corner ? typename Image::Pixel{} : taps(i - 2, j - 2);
  });
  return channel_by_channel<F, typename Image::Pixel>(how.channels, [&](const auto& channel, int /*index*/) {
    const auto pixel = [&](int dx, int dy) -> const F& { return std::invoke(channel, pixels[dy + 2][dx + 2]); };
    return nohalo::interpolated(pixel, abs(past.x), abs(past.y));
  });
}

template <class Image, class F>
auto by_lohalo(const Image& image, const Position<F>& at, const Sampling& how) {
  const Position<F> before{floor(at.x), floor(at.y)};
  const auto taps = image.around(before);
  const auto pixels = nohalo::square_of<4>([&](int i, int j) { return taps(i - 1, j - 1, 0); });
  const std::array across = lohalo::mitchell.weights(at.x - before.x), down = lohalo::mitchell.weights(at.y - before.y);
  return channel_by_channel<F, typename Image::Pixel>(how.channels, [&](const auto& channel, int index) {
    const auto value = [&](int i, int j) -> F { return std::invoke(channel, pixels[j][i]); };
    return lohalo::interpolated(nohalo::square_of<4>(value), across, down, index < how.colours);
  });
}

template <Sampler Kind, class Image, class F>
typename Image::Pixel interpolated(const Image& image, const Position<F>& at, const Sampling& how) {
  if constexpr (Kind == Sampler::nearest) {
    return image.around(nearest_pixel(at))(0, 0, 0);
  } else if constexpr (Kind == Sampler::nohalo) {
    return by_nohalo(image, at, how);
  } else if constexpr (Kind == Sampler::lohalo) {
    return by_lohalo(image, at, how);
  } else {
    return separable<Kind>(image, at, how.volumetric);
  }
}

/// The mean of a grid of samples in the footprint. Along each side it has one for each whole pixel, up to a limit.
template <Sampler Kind, class Image, class F>
typename Image::Pixel mean_of_grid(const Image& image, const Sampling& how, const SamplePlace<F>& place,
                                   const SamplingLimits<F>& limits) {
  constexpr int most = most_samples(Kind);
  const F width = length(place.across), height = length(place.down);
  const auto is_finite = width + height < std::numeric_limits<float>::infinity();
  const F columns = where(is_finite, clamp(floor(width), 1, most), 1);
  const F rows = where(is_finite, clamp(floor(height), 1, most), 1);
  const Position<F> across = where(is_finite, place.across * (1 / columns), 0);
  const Position<F> down = where(is_finite, place.down * (1 / rows), 0);
  typename Image::Pixel sum{};
  for (const F row : varying_range(rows, most)) {
    for (const F column : varying_range(columns, most)) {
      const Position<F> at = place.at + (across * (column - (columns - 1) * 0.5f) + down * (row - (rows - 1) * 0.5f));
      const auto pixel = separable<Kind>(image, within_limits(at, limits, how), false);
      sum = where(row < rows && column < columns, sum + pixel, sum);
    }
  }
  return sum * (1 / (columns * rows));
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

/// The weight of a pixel in the mean over an ellipse, whose outline is at a distance of 1.
template <Sampler Kind, class F>
F radial_weight(const F& distance) {
  if constexpr (Kind == Sampler::lohalo) {
    const Cubic& cubic = lohalo::radial_cubic;
    return where(distance < 1, cubic.weights(distance)[1], cubic.weights(distance - 1)[0]);
  } else {
    return 1 - distance;
  }
}

/// Blends an interpolated pixel into the mean over its ellipse, the more so the larger that is.
template <Sampler Kind, class Image, class F, class Pixel>
Pixel blended_with_mean(const Image& image, const Position<F>& at, const Ellipse<F>& ellipse, const Pixel& sharp) {
  constexpr float radius = Kind == Sampler::lohalo ? 2 : 1;
  // Past this the ellipse's squares overflow, as they do where the formula has a pole.
  constexpr float largest_area = 1e15f;
  const F area = ellipse.longer * ellipse.shorter;
  const auto shrinks = area > 1 && area < largest_area;
  // All the pixels of a vector take as many turns as the one with the largest ellipse. The others' weights are then
  // 0.
  const auto reach_along = [&](const F& of_longer, const F& of_shorter) {
    const F a = ellipse.longer * of_longer, b = ellipse.shorter * of_shorter;
    const F reach = min(sqrt(a * a + b * b) * radius + 0.5f, Sampling::ellipse_reach);
    return Index<F>{where(shrinks, reach, -1).greatest_whole()};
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
      // A pixel that rounding could leave just outside the reach must not count.
      const F distance = sqrt(along * along + beside * beside), weight = radial_weight<Kind>(distance);
      const auto counts = distance < radius * 0.9999f;
      sum = where(counts, sum + taps(dx, dy, 0) * weight, sum);
      weights = where(counts, weights + weight, weights);
    }
  }
  const Pixel mean = sum * (1 / weights);
  return where(shrinks, mean + (sharp - mean) * (1 / area), sharp);
}

template <Sampler Kind, class Image, class F>
typename Image::Pixel sampled(const Image& image, const Sampling& how, const SamplePlace<F>& place,
                              const SamplingLimits<F>& limits) {
  if constexpr (most_samples(Kind) > 1) {
    if (how.averages) return mean_of_grid<Kind>(image, how, place, limits);
  }
  const Position<F> at = within_limits(place.at, limits, how);
  typename Image::Pixel pixel = interpolated<Kind>(image, at, how);
  if constexpr (most_samples(Kind) == 1 && Kind != Sampler::nearest) {
    if (how.averages) return blended_with_mean<Kind>(image, at, ellipse_of(place.across, place.down), pixel);
  }
  return pixel;
}

}  // namespace sampling

/// `Kind` is `how.sampler`. It is a template argument so that each sampler has short code of its own.
template <Sampler Kind, class Image, class F>
typename Image::Pixel sample_at(const Image& image, const Sampling& how, const SamplePlace<F>& place,
                                const SamplingLimits<F>& limits) {
  auto is_nowhere = isnan(place.at.x) || isnan(place.at.y);
  if (how.volumetric) is_nowhere = is_nowhere || isnan(place.at.z);
  return where(!is_nowhere, sampling::sampled<Kind>(image, how, place, limits), 0);
}

}  // namespace kiln
