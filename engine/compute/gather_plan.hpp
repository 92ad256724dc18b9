#pragma once

#include "engine/compute/computation.hpp"

#include <vector>

namespace kiln {

/// The pieces of a tile on the CPU, and how their inputs are gathered. Each piece usually gathers its own, which then
/// stay in its core's cache. Where that would gather the same pixels many times, as for a warp that may read anywhere,
/// an input is gathered once for the whole tile, and the pieces share it.
class GatherPlan {
public:
  GatherPlan(const Computation& computation, const Region& tile, bool may_share);

  const Grid& pieces() const { return pieces_; }
  /// What a piece needs of an input.
  const Region& needs(std::size_t input, std::size_t piece) const { return inputs_[input].needs[piece]; }
  /// The region of an input that the pieces share. It is empty if each gathers its own.
  const Region& shared(std::size_t input) const { return inputs_[input].shared; }

  /// Over all inputs: the pixels that are gathered once for the tile, all that are gathered, and the most that any one
  /// piece gathers for itself.
  double shared_pixels() const;
  double gathered_pixels() const;
  double most_pixels_of_a_piece() const;

private:
  /// For one input, the region that each piece needs, and the region that they share.
  struct Input {
    std::vector<Region> needs;
    Region shared;
  };

  double own_pixels(std::size_t piece) const;

  Grid pieces_;
  std::vector<Input> inputs_;
};

/// Whether gathering this many pixels takes a noticeable time, beside computing a region.
bool is_costly_to_gather(double pixels, const Computation& computation, const Region& region);

}  // namespace kiln
