#pragma once

#include <kiln/engine/area_op.hpp>

#include <array>

namespace kiln::halftone {

/// Dithering works on samples of 16 bits, as it does in GEGL. Error diffusion magnifies any other rounding.
inline constexpr float white_sample = 65535, half_range = 32768;

/// The even levels to which a channel is reduced, in units of such samples.
template <class F>
struct Levels {
  /// The number of steps from black to white, and the size of one.
  F steps, step;
};

/// Floyd and Steinberg's dither. Each pixel waits for the one before, so a job is a whole slice, on the CPU.
class ErrorDiffusion final : public AreaOp {
public:
  /// The levels are in the order of the input's channels.
  ErrorDiffusion(Reading input, const std::array<Levels<float>, 4>& levels)
      : input_(std::move(input)), levels_(levels) {}

  AreaLayout layout() const override;
  void process(Job& job) const override;

private:
  Reading input_;
  std::array<Levels<float>, 4> levels_;
};

}  // namespace kiln::halftone
