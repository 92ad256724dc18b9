#pragma once

#include "engine/compute/flat_areas.hpp"
#include "engine/tiles/summary_tile.hpp"

#include <kiln/engine/area_op.hpp>
#include <kiln/engine/error.hpp>

namespace kiln {

/// The Job that an op's `process` gets: the floats of one piece, its summaries, and scratch memory.
class CpuJob final : public Job {
public:
  CpuJob(const Region& region, std::span<const TiledImage> summaries, Simd simd, Pool* large_scratch)
      : memory(large_scratch), region_(region), summaries_(summaries), simd_(simd) {}

  Region region() const override { return region_; }
  const ConstFloats& input(std::size_t index) const override { return inputs.at(index); }
  const Floats& output(std::size_t index) const override { return outputs.at(index); }
  const std::any& summary(std::size_t index) const override { return summary_among(summaries_, index); }
  Simd simd() const override { return simd_; }
  std::span<float> scratch(std::size_t floats) override { return {memory.floats(floats), floats}; }

  void fill(const Region& part, std::span<const float> pixel) override {
    if (std::ssize(pixel) != output(0).channels || !(part.empty() || region_.contains(part))) {
      throw Error("it fills pixels that are not those of its job");
    }
    flat_areas.add(part, pixel);
  }

  std::vector<ConstFloats> inputs;
  std::vector<Floats> outputs;
  FlatAreas flat_areas;
  Scratch memory;
  /// Whether all threads should help to gather its inputs and store its outputs: see `JobComputation::is_lone_job`.
  bool is_lone = false;

private:
  Region region_;
  std::span<const TiledImage> summaries_;
  Simd simd_;
};

}  // namespace kiln
