#include "ops/volume/fft/layers.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

namespace kiln::volume::fft {
namespace {

/// A window has bright samples if its greatest magnitude is this many times that of its darkest cell. No 8-bit picture
/// has such a contrast, even in linear light. Cells of nothing but zeros do not count.
constexpr float most_contrast = 0x1p14f;
/// A cell is this many samples below each other.
constexpr int cell_height = 16;
/// A bound on the rounding errors of a convolution, as a share of a bound on its results.
constexpr float noise_share = 1e-6f;
/// Faint results are raised to this share of that bound, which is about the size of the largest errors in practice.
constexpr float raised_share = 0.125f;

/// The nearest whole number to a magnitude below 2^23.
template <class F>
F nearest_whole(const F& magnitude) {
  return (magnitude + 0x1p23f) - 0x1p23f;
}

template <class F, class Fold>
float fold_lanes(const F& vector, const Fold& fold) {
  std::array<float, F::count> lanes{};
  vector.store(lanes.data());
  return std::accumulate(lanes.begin() + 1, lanes.end(), lanes.front(), fold);
}

/// A survey with a given limit, and the greatest magnitude in the darkest cell.
template <class F>
std::pair<Survey, float> survey_within(const ConstFloats& window, float limit) {
  F least = FLT_MAX, greatest = -FLT_MAX, darkest = FLT_MAX, magnitudes, non_zero, exceptions, non_finite, fraction;
  for (std::int64_t y = window.region.y; y < window.region.bottom(); y += cell_height) {
    for (std::int64_t x = 0; x < window.region.width; x += F::count) {
      F cell;
      const float* next = window.row(y) + x;
      for (int i = 0; i < cell_height; ++i, next += window.row_stride) {
        const F sample = F::load(next);
        const auto is_ordinary = abs(sample) <= limit;
        const F magnitude = where(is_ordinary, abs(sample), 0.0f), small = min(magnitude, F{0x1p23f});
        least = min(least, where(is_ordinary, sample, FLT_MAX));
        greatest = max(greatest, where(is_ordinary, sample, -FLT_MAX));
        cell = max(cell, magnitude);
        magnitudes = magnitudes + magnitude;
        non_zero = non_zero + where(magnitude == 0.0f, F{0}, F{1});
        exceptions = exceptions + where(is_ordinary, F{0}, F{1});
        non_finite = non_finite + where(abs(sample) <= FLT_MAX, F{0}, sample);
        fraction = max(fraction, abs(nearest_whole(small) - small));
      }
      darkest = min(darkest, where(cell == 0.0f, FLT_MAX, cell));
    }
  }
  const auto lesser = [](float a, float b) { return std::min(a, b); };
  const auto greater = [](float a, float b) { return std::max(a, b); };
  Survey survey{.limit = limit,
                .least = fold_lanes(least, lesser),
                .greatest = fold_lanes(greatest, greater),
                .magnitude = fold_lanes(magnitudes, std::plus{}),
                .non_zero = fold_lanes(non_zero, std::plus{}),
                .exceptions = fold_lanes(exceptions, std::plus{}),
                .non_finite = fold_lanes(non_finite, std::plus{}),
                .is_whole = fold_lanes(fraction, greater) == 0};
  if (survey.least > survey.greatest) survey.least = survey.greatest = 0;
  return {survey, fold_lanes(darkest, lesser)};
}

/// Sets each sample of `to` to `change(sample of from, what it held)`. Both have one slice and one channel.
template <class F, class Change>
void change_samples(const ConstFloats& from, const Floats& to, const Change& change) {
  // The rows are too short for the processor to fetch ahead by itself.
  constexpr std::int64_t rows_ahead = 4;
  const std::int64_t height = to.region.height;
  const std::size_t width = to.row_floats();
  for (std::int64_t y = 0; y < height; ++y) {
    const float* in = from.data + y * from.row_stride;
    float* out = to.data + y * to.row_stride;
    const float* ahead = y + rows_ahead < height ? out + rows_ahead * to.row_stride : out;
    for_each_vector<F>(width, [&](std::size_t i, std::size_t n) {
      __builtin_prefetch(ahead + i);
      change(F::load(in + i, n), F::load(out + i, n)).store(out + i, n);
    });
  }
}

template <class F>
F ordinary_result(const F& convolved, const F& earlier, const Finish& finish) {
  const F sum = (convolved + finish.base_rest) + finish.base;
  F result = max(sum, F{finish.least_ordinary});
  for (const float flat : finish.flats) result = where(abs(sum - flat) <= finish.noise, flat, result);
  result = result + earlier;
  if (finish.is_whole == 0) return result;
  const F whole = nearest_whole(abs(result));
  return where(abs(result) < 0x1p23f, where(result < 0.0f, 0.0f - whole, whole), result);
}

}  // namespace

bool Survey::has(Layer layer) const {
  if (layer == Layer::non_finite_reach) return non_finite != 0;
  return layer == Layer::ordinary || limit < FLT_MAX;
}

Survey survey_of(const ConstFloats& window, float most_bright_for_each_dim, Simd simd) {
  const auto within = [&](float limit) {
    std::pair<Survey, float> result;
    vectorised(simd, [&]<class F>() { result = survey_within<F>(window, limit); });
    return result;
  };
  const auto [all, darkest] = within(FLT_MAX);
  const float limit = std::max(all.greatest, -all.least) / most_contrast;
  if (darkest >= limit) return all;
  Survey dim = within(limit).first;
  if (all.non_zero - dim.non_zero > most_bright_for_each_dim * dim.non_zero) return all;
  dim.is_whole = all.is_whole;
  return dim;
}

Finish finish_of(const Filter& filter, std::span<const Survey> surveys) {
  const FilterTotals& totals = filter.totals;
  float least = FLT_MAX, greatest = -FLT_MAX, exceptions = 0;
  Finish finish{.is_whole = totals.is_whole};
  for (const Survey& survey : surveys) {
    least = std::min(least, survey.least);
    greatest = std::max(greatest, survey.greatest);
    exceptions += survey.exceptions;
    finish.spoilt += survey.non_finite;
    finish.is_whole &= survey.is_whole;
  }
  // The sign of an infinite result would depend on the weight that meets the sample.
  if (totals.has_negative != 0) finish.spoilt *= 0;
  finish.least_count = std::max(0.5f, noise_share * std::min(exceptions, totals.non_zero));

  const float offset = std::clamp(0.0f, least, greatest);
  finish.base = offset * totals.sum;
  finish.base_rest = std::fma(offset, totals.sum, -finish.base) + offset * totals.sum_rest;
  finish.flats[0] = least * totals.sum;
  finish.flats[1] = greatest * totals.sum;
  finish.flats[2] = finish.base;
  float bright_noise = 0;
  for (std::size_t z = 0; z < surveys.size(); ++z) {
    const Survey& survey = surveys[z];
    const SliceTotals& weights = filter.slices[z];
    const float step = survey.offset() - offset;
    const float range = std::max(survey.greatest - survey.offset(), survey.offset() - survey.least);
    finish.base_rest += step * weights.sum;
    // The second bound is the tighter where a few samples stand out, like stars.
    finish.noise +=
        noise_share * std::abs(step) * weights.magnitude +
        std::fmin(noise_share * range * weights.magnitude, noise_share * survey.magnitude * weights.largest);
    const float peak = survey.has(Layer::bright) ? survey.limit * most_contrast : 0;
    bright_noise += noise_share * peak * std::min(weights.magnitude, survey.exceptions * weights.largest);
  }
  finish.least_ordinary = finish.least_bright = -HUGE_VALF;
  if (totals.raises_faint != 0) {
    finish.least_ordinary = raised_share * finish.noise;
    finish.least_bright = raised_share * bright_noise;
    finish.noise = 0;
  }
  return finish;
}

void split(Layer layer, const Filter& filter, const Survey& survey, const ConstFloats& window, const Floats& to,
           Simd simd) {
  const float scale = filter.sample_scale(), offset = survey.offset(), limit = survey.limit;
  vectorised(simd, [&]<class F>() {
    const auto keep = [&](const auto& is_member) {
      change_samples<F>(window, to, [&](const F& sample, const F& /*held*/) {
        return where(is_member(abs(sample)), is_count(layer) ? F{scale} : (sample - offset) * scale, 0.0f);
      });
    };
    if (layer == Layer::ordinary) return keep([&](const F& magnitude) { return magnitude <= limit; });
    if (layer == Layer::non_finite_reach) return keep([](const F& magnitude) { return !(magnitude <= FLT_MAX); });
    keep([&](const F& magnitude) { return magnitude > limit && magnitude <= FLT_MAX; });
  });
}

void merge(Layer layer, bool is_first, const Filter& filter, const Finish& finish, const ConstFloats& convolved,
           const Floats& results, Simd simd) {
  vectorised(simd, [&]<class F>() {
    // The loops keep copies in registers, since no store can change those.
    const auto combine = [&](const auto& merged) {
      change_samples<F>(convolved, results, [=, gain = F{gain_of(layer, filter)}](const F& transformed, const F& held) {
        return merged(transformed * gain, is_first ? F{0} : held);
      });
    };
    if (layer == Layer::ordinary) {
      return combine([finish](const F& value, const F& earlier) { return ordinary_result(value, earlier, finish); });
    }
    combine([layer, finish](const F& value, const F& earlier) {
      if (layer == Layer::bright) return max(value, F{finish.least_bright});
      const auto is_reached = value > finish.least_count;
      return layer == Layer::bright_reach ? where(is_reached, earlier, 0.0f)
                                          : where(is_reached, finish.spoilt, earlier);
    });
  });
}

}  // namespace kiln::volume::fft
