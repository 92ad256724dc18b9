#pragma once

#include "ops/transform/sampling.hpp"

#include <kiln/engine/area_op.hpp>

namespace kiln::transform {

/// Samples each slice of an image through a matrix. Places are worked out in doubles on the CPU and in pairs of floats
/// on a device, and counted from the middles of the two images, so the devices agree however far out those lie.
///
/// It has quick code of its own for `nearest`, `linear` and `cubic`, and hands its places to the engine for the rest.
class Warp final : public AreaOp {
public:
  struct Rule {
    /// From output to input.
    Matrix inverse;
    Sampling how;
    /// How many samples a pixel's grid has along x and y. Under perspective each pixel works out its own.
    std::array<int, 2> samples{1, 1};
    /// Without one, every pixel is sampled; that is for affine maps only.
    std::optional<Coverage> coverage;
  };

  Warp(Reading input, ImageInfo output, const Rule& rule);

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  bool has_own_sampler() const { return rule_.how.sampler <= Sampler::cubic; }
  Interval sampled_columns(const Region& part, std::int64_t y) const;

  template <int Taps>
  void warp_rows(const ConstFloats& in, const Floats& out) const;
  void warp_runs(Job& job) const;

  Reading input_;
  ImageInfo output_;
  Rule rule_;
  std::array<std::int64_t, 2> input_middle_, output_middle_;
  /// From an output pixel's index to a place whose whole part is the index of the input pixel at or before it.
  /// Both count from the middles.
  Matrix place_;
};

}  // namespace kiln::transform
