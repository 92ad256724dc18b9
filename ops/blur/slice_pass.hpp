#pragma once

#include "ops/blur/axis_filter.hpp"

#include <kiln/engine/area_op.hpp>

namespace kiln {

/// One step of a cascade along z.
class SlicePass final : public AreaOp {
public:
  SlicePass(Reading input, AxisFilter z, const Region& bounds)
      : input_(std::move(input)), z_(std::move(z)), bounds_(bounds) {}

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  Reading input_;
  AxisFilter z_;
  Region bounds_;
};

}  // namespace kiln
