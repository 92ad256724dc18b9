#pragma once

#include <kiln/engine/area_op.hpp>

namespace kiln::edge {

/// What a channel becomes, given its 3x3 neighbours. The order is that of kernels/stencil.cl.
enum class Rule : std::uint8_t {
  // The algorithms of the op `edge`.
  sobel,
  prewitt,
  gradient,
  roberts,
  differential,
  laplace,
  // One direction of Sobel's gradient, with its sign and without.
  rightward,
  upward,
  across,
  along,
  /// Half the largest step to a nearest neighbour, negated unless the Laplacian is positive.
  signed_step,
  /// A positive value that has a negative neighbour, and else 0.
  zero_crossing
};

/// Applies a rule to each colour channel, then a factor and an offset. Alpha is kept.
class Stencil final : public AreaOp {
public:
  Stencil(Reading input, const Region& bounds, Rule rule, double factor = 1, double offset = 0)
      : input_(std::move(input)),
        bounds_(bounds),
        rule_(rule),
        factor_(static_cast<float>(factor)),
        offset_(static_cast<float>(offset)) {}

  AreaLayout layout() const override;
  Region needs(std::size_t /*input*/, const Region& output) const override { return output.grown(1, 1); }
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  Reading input_;
  Region bounds_;
  Rule rule_;
  float factor_, offset_;
};

}  // namespace kiln::edge
