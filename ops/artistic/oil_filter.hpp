#pragma once

#include <kiln/engine/area_op.hpp>

namespace kiln::artistic {

/// A mean over a disc, in which a sample counts the more, the more of the disc falls in its bin. If that is n samples,
/// its weight is n to the power of `exponent - 1`. So the commonest values win.
///
/// A stencil could only find n by comparing all pairs of samples, and this op keeps a histogram instead.
class OilFilter final : public AreaOp {
public:
  static constexpr int most_bins = 256;

  struct Inputs {
    Reading values;
    /// Whole numbers below `bin_count`. There is either one channel for all of `values`, or one for each.
    Reading bins;
    /// Two channels of whole numbers for each pixel of the result: the square of the radius, and the exponent.
    Reading brush;
  };

  /// No brush has a radius above `largest_radius`. The mean is multiplied by `factor`.
  OilFilter(Inputs inputs, int largest_radius, int bin_count, float factor)
      : inputs_(std::move(inputs)), largest_radius_(largest_radius), bin_count_(bin_count), factor_(factor) {}

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  Inputs inputs_;
  int largest_radius_, bin_count_;
  float factor_;
};

}  // namespace kiln::artistic
