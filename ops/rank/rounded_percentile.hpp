#pragma once

#include "ops/rank/percentile.hpp"

namespace kiln::rank {

/// A percentile of a picture that is rounded to 8 bits, except that colours above white are kept as they are.
///
/// Rounding keeps the order of values, so it may come before the selection or after it. A job whose input has no such
/// highlight rounds first, which is several times as quick, and gets the same pixels.
class RoundedPercentile final : public AreaOp {
public:
  /// The selection is one `in_bytes`.
  RoundedPercentile(const Reading& input, const Neighbourhood& window, const Selection& selection,
                    const Region& bounds);

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override { return of_bytes_.needs(input, output); }
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  Percentile of_bytes_, of_floats_;
  bool is_weighted_;
};

}  // namespace kiln::rank
