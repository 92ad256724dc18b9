// The rounding errors of an FFT are in proportion to the largest samples of a window, and spread over all of it. So the
// samples are sorted into layers, which are convolved apart, and results that are only rounding errors are removed.
// kernels/fft_convolve.cl does the same on a device, and has the same structs.

#pragma once

#include "ops/volume/fft/filter.hpp"

#include <kiln/engine/simd.hpp>
#include <kiln/engine/view.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace kiln::volume::fft {

/// One convolution of a window. They run in this order, and most windows need only the last.
enum class Layer : std::uint8_t {
  /// The samples that are far brighter than the darkest part of the window, such as the sun.
  bright,
  /// A count of those under the kernel's support. Where it is zero, the result of the last layer is dropped.
  bright_reach,
  /// The same count of the samples that are NaN or infinite. Where it is not zero, the result is spoilt.
  non_finite_reach,
  /// All other samples.
  ordinary
};
inline constexpr std::array all_layers{Layer::bright, Layer::bright_reach, Layer::non_finite_reach, Layer::ordinary};

constexpr bool is_count(Layer layer) { return layer == Layer::bright_reach || layer == Layer::non_finite_reach; }

/// What a layer's transformed samples are multiplied by to give its results.
inline float gain_of(Layer layer, const Filter& filter) {
  return Filter::headroom / (is_count(layer) ? filter.support_scale : filter.weight_scale);
}

/// What one channel of one slice of a window holds.
struct Survey {
  /// The greatest magnitude that is ordinary.
  float limit;
  /// Of the ordinary samples: the least, the greatest, the sum of their magnitudes, and how many are not zero.
  float least, greatest, magnitude, non_zero;
  /// How many samples are not ordinary, and the sum of those that are not finite.
  float exceptions, non_finite;
  /// Whether all finite samples are whole numbers.
  int is_whole;

  /// What is subtracted from the samples, so that errors follow their range. It leaves zeros as they are.
  float offset() const { return std::clamp(0.0f, least, greatest); }
  bool has(Layer layer) const;
};

/// How the layers of one slice of a block become its results. It follows from the surveys of the slices that it reads.
struct Finish {
  /// What the offsets contribute, as a float and a small correction.
  float base, base_rest;
  /// The results of flat areas: at the least sample, at the greatest, and at the value between them that is nearest to
  /// zero. A result within `noise` of one of them is taken to be exactly that.
  float flats[3], noise;
  /// What the results of the ordinary layer and of the bright one are raised to. Unless faint results are raised, these
  /// are minus infinity.
  float least_ordinary, least_bright;
  /// A smaller count is a rounding error.
  float least_count;
  /// What a result becomes in the reach of a sample that is not finite.
  float spoilt;
  /// Whether the exact results are whole numbers.
  int is_whole;
};

/// Surveys a window, which is one slice of one channel. Filter explains the number.
Survey survey_of(const ConstFloats& window, float most_bright_for_each_dim, Simd simd);

/// `surveys` has one entry for each slice of the filter.
Finish finish_of(const Filter& filter, std::span<const Survey> surveys);

/// Writes one layer of a window's samples, ready to be transformed.
void split(Layer layer, const Filter& filter, const Survey& survey, const ConstFloats& window, const Floats& to,
           Simd simd);

/// Merges a layer's convolution into one slice of results, which holds those of earlier layers unless it is the first.
void merge(Layer layer, bool is_first, const Filter& filter, const Finish& finish, const ConstFloats& convolved,
           const Floats& results, Simd simd);

}  // namespace kiln::volume::fft
