#pragma once

#include "ops/blur/axis_filter.hpp"

#include <kiln/engine/area_op.hpp>

#include <array>

namespace kiln {

/// A filter for each of x, y and z.
using AxisFilters = std::array<AxisFilter, 3>;

/// One step of a cascade, in one pass over the image: either along x and y, or along z. Its filters are all
/// reductions, all blurs or all enlargements, apart from identities.
class FilterPass final : public AreaOp {
public:
  FilterPass(Reading input, AxisFilters filters, const Region& bounds);

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  bool along_z() const { return !z_.is_identity(); }

  /// Of a pixel in a kernel, where a float3 takes the room of a float4.
  std::size_t vector_bytes() const {
    return sizeof(float) * (input_.format.channels() == 3 ? 4 : input_.format.channels());
  }

  void filter_slices(Job& job) const;
  void filter_columns_then_rows(Job& job) const;
  void filter_rows_then_columns(Job& job) const;

  void cl_blur(ClJob& job) const;
  void cl_reduce(ClJob& job) const;

  Reading input_;
  AxisFilter x_, y_, z_;
  Region bounds_;
};

}  // namespace kiln
