#pragma once

#include "ops/blur/lines.hpp"

#include <kiln/engine/area_op.hpp>

namespace kiln::blur {

/// Equal blocks along an axis. Block k starts at `origin + k * size`.
struct BlockGrid {
  Axis axis = Axis::x;
  std::int64_t origin = 0, size = 1;

  std::int64_t block_at(std::int64_t pixel) const { return divide_down(pixel - origin, size); }
  std::int64_t start_of(std::int64_t block) const { return origin + block * size; }
  /// The blocks that hold some pixels.
  Interval blocks_of(const Interval& pixels) const {
    return Interval::between(block_at(pixels.start), block_at(pixels.last()) + 1);
  }
};

/// Reduces an image along one axis to the mean of each block, or of as much of it as lies within `counted`.
class BlockMeans final : public AreaOp {
public:
  BlockMeans(Reading input, const BlockGrid& grid, const Interval& counted)
      : input_(std::move(input)), grid_(grid), counted_(counted) {}

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  Interval pixels_of(const Interval& blocks) const;

  template <class Width>
  void reduce(Line<const float> in, Line<float> out, const Interval& blocks, Sum<Width> whole, Sum<Width> part) const;

  Reading input_;
  BlockGrid grid_;
  Interval counted_;
};

}  // namespace kiln::blur
