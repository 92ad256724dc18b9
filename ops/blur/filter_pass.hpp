#pragma once

#include "ops/blur/axis_filter.hpp"

#include <kiln/engine/row_op.hpp>

namespace kiln {

/// One step of a cascade along x and y, in one pass over the image. Its filters are both reductions, both blurs or both
/// enlargements, apart from identities.
class FilterPass final : public RowOp {
public:
  FilterPass(Reading input, AxisFilter x, AxisFilter y, const Region& bounds)
      : input_(std::move(input)), x_(std::move(x)), y_(std::move(y)), bounds_(bounds) {}

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process_rows(RowJob& job) const override;
  void cl_process(ClJob& job) const override;

private:
  void filter_columns_then_rows(RowJob& job) const;
  void filter_rows_then_columns(RowJob& job) const;

  void cl_blur(ClJob& job) const;
  void cl_reduce(ClJob& job) const;

  Reading input_;
  AxisFilter x_, y_;
  Region bounds_;
};

}  // namespace kiln
