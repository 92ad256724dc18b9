// The derivative of a Gaussian along one axis is the Gaussian itself along the others. So the three derivatives of a
// volume can share their passes: two filters along z, three along y and three along x.

#pragma once

#include "ops/derivative/axis_filters.hpp"

#include <kiln/engine/area_op.hpp>

#include <vector>

namespace kiln::derivative {

/// Filters a volume along z. Its first output is smoothed, and its second is the derivative.
class DepthPass final : public AreaOp {
public:
  DepthPass(Reading input, AxisFilters z, Order order) : input_(std::move(input)), z_(std::move(z)), order_(order) {}

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  Reading input_;
  AxisFilters z_;
  Order order_;
};

/// Filters along y and x, and joins the derivatives. First derivatives give their magnitude, and second ones their sum.
/// Its inputs are either a picture, or the two outputs of a DepthPass.
class PlanePass final : public AreaOp {
public:
  PlanePass(std::vector<Reading> inputs, AxisFilters x, AxisFilters y, Order order)
      : inputs_(std::move(inputs)), x_(std::move(x)), y_(std::move(y)), order_(order) {}

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  std::size_t dimensions() const { return inputs_.size() + 1; }

  std::vector<Reading> inputs_;
  AxisFilters x_, y_;
  Order order_;
};

}  // namespace kiln::derivative
