#pragma once

#include <kiln/engine/area_op.hpp>

#include <array>

namespace kiln::artistic {

/// How much each channel darkens along one axis, by Deriche's approximation of the derivative of a Gaussian
/// ("Recursively implementing the Gaussian and its derivatives", 1993). It is not normalised, so its gain grows with
/// the standard deviation. The image's edge is repeated.
///
/// The weights on each side are the sum of two damped waves. Each wave is followed along a whole line, forwards and
/// then backwards, so the cost does not depend on the standard deviation.
class DericheDerivative final : public AreaOp {
public:
  /// A wave's value is the real part of a complex state. From one pixel to the next, the state is multiplied by `pole`,
  /// and gains the drop between the two pixels times `gain`.
  struct Wave {
    std::array<float, 2> pole, gain;
  };
  /// Also the Filter of kernels/deriche_derivative.cl.
  struct Filter {
    std::array<Wave, 2> waves;
    /// The weight of the pixel itself, which the approximation leaves not quite 0.
    float middle;
    /// Greater drops, and NaN, count as 0, because they would spoil the whole line.
    float greatest_drop = 1e15f;
    /// This is added to each drop, so that a state never decays into slow subnormal numbers.
    float least_drop = 1e-20f;
  };

  /// The image must be bounded. The axis is 0 for x and 1 for y.
  DericheDerivative(Reading image, int axis, double std_dev);

  AreaLayout layout() const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  Reading image_;
  int axis_;
  Filter filter_{};
};

}  // namespace kiln::artistic
