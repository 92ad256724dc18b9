#pragma once

#include <kiln/engine/cl_job.hpp>
#include <kiln/engine/simd.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace kiln::derivative {

/// Which derivative is taken along each axis.
enum class Order : std::uint8_t { first = 1, second };

/// A Gaussian along one axis, and its derivative. Both are sampled up to four standard deviations, as SciPy does it.
///
/// The samples at each distance before and after the middle are added or subtracted first, and then weighted. So the
/// first derivative of a flat area is exactly zero.
class AxisFilters {
public:
  /// `sigma` is in pixels, and `step` is the length of a pixel in the unit that the derivative should have.
  AxisFilters(double sigma, double step, Order order);

  int radius() const { return radius_; }

  /// Each filters `count` consecutive floats from `in` on, whose neighbours along the axis lie `stride` floats away.
  void smooth(Simd simd, const float* in, std::ptrdiff_t stride, float* out, std::size_t count) const;
  void derive(Simd simd, const float* in, std::ptrdiff_t stride, float* out, std::size_t count) const;

  /// The weights as kernels/gaussian_derivatives.cl takes them.
  ClBuffer table(ClJob& job) const { return job.table(std::as_bytes(std::span{weights_})); }

private:
  int radius_;
  Order order_;
  /// For each distance from 0 to the radius, the weight of the Gaussian and then that of its derivative.
  std::vector<float> weights_;
};

}  // namespace kiln::derivative
