#pragma once

#include "ops/volume/fft/blocks.hpp"
#include "ops/volume/fft/purpose.hpp"

#include <vector>

namespace kiln::volume::fft {

/// The totals of one slice of a kernel's weights. kernels/fft_convolve.cl has the same struct.
struct SliceTotals {
  float sum, magnitude, largest;
};

/// The totals of all the weights. kernels/fft_convolve.cl has the same struct.
struct FilterTotals {
  /// Their sum, as the nearest float and what that lacks.
  float sum, sum_rest;
  /// How many are not zero.
  float non_zero;
  /// Whether any is negative, and whether all are whole numbers.
  int has_negative, is_whole;
  /// Whether faint results are raised: see Purpose.
  int raises_faint;
};

/// A kernel that is ready to be transformed, for images of some bounds. All the steps that use it share one.
struct Filter {
  Filter(const Kernel& kernel, const Region& bounds, Purpose purpose);

  int depth() const { return blocks.kernel[2]; }

  /// The bounds of the image that holds the spectra. Its first `depth()` slices are the spectra of the slices of
  /// `weights`. The others are those of the kernel's support, in which each weight but zero is `support_scale`.
  ///
  /// A row holds a `Transform::granule` of frequencies along y. For each frequency along x in turn it has their real
  /// parts, and then their imaginary parts. That is the same on every device.
  Region spectrum_bounds() const;

  /// What samples are multiplied by before they are transformed, which makes up for the gain of the transforms.
  float sample_scale() const { return 2 / (headroom * static_cast<float>(blocks.window_samples())); }
  /// A folded point can be larger than either of its samples, so that scale is smaller by this factor.
  static constexpr float headroom = 4;

  Blocks blocks;
  /// What the weights and the support are multiplied by, so that no transform of finite samples can overflow. They are
  /// powers of two. Undoing them is then exact, whether or not a compiler fuses that with an addition.
  float weight_scale, support_scale;
  /// The bright samples of a window get a layer of their own only if they are at most this many for each dim one that
  /// is not zero.
  float most_bright_for_each_dim;
  /// The weights, times `weight_scale`. Their slices are in reverse order, which is that of the input slices that they
  /// apply to.
  std::vector<float> weights;
  /// In that order too.
  std::vector<SliceTotals> slices;
  FilterTotals totals{};
  /// For a device: the twiddles of the rows, those of the columns, and the twist.
  std::vector<std::complex<float>> rotations;
};

}  // namespace kiln::volume::fft
