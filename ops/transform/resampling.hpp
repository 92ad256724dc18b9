#pragma once

#include "ops/transform/sampling.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::transform {

/// How a transform reads its input. Neighbours that agree on this become one.
struct Resampling {
  Sampler sampler = Sampler::linear;
  Edge edge = Edge::none;
  /// What a matrix gives a w below this is left out.
  double near_z = 0;

  friend bool operator==(const Resampling&, const Resampling&) = default;
};

/// Adds the steps that take a node's input through a matrix, or the input's own source through both their matrices.
Wire add_transform(Expansion& node, const Matrix& matrix, const Resampling& how);

}  // namespace kiln::transform
