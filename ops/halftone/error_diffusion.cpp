#include "ops/halftone/error_diffusion.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace kiln::halftone {
namespace {

/// The shares of a pixel's error that its neighbours get, as seen along the way in which the row runs. Floyd and
/// Steinberg give 7/16 to the next pixel. GEGL gives it 6/16, which keeps flat tones near a level free of dots.
constexpr double to_next = 6.0 / 16, to_below_behind = 3.0 / 16, to_below = 5.0 / 16, to_below_ahead = 1.0 / 16;

/// Dithers one channel along one row.
class RowDiffuser {
public:
  RowDiffuser() = default;
  explicit RowDiffuser(const Levels<float>& levels) : levels_(levels), half_step_(double{half_range} / levels.steps) {}

  /// Returns the next pixel's result. `from_above` is the error that the row above left for it, and `behind` gets all
  /// that is left for the pixel below the previous one.
  float next(float value, double from_above, double& behind) {
    const auto sample = static_cast<double>(std::lrint(value > 0 ? std::min(value, 1.0f) * white_sample : 0));
    const double wanted = (sample + from_above) + error_ * to_next;
    const int raised = static_cast<int>(std::clamp(wanted + half_step_, half_step_, white_sample + half_step_));
    const auto level = static_cast<float>(static_cast<int>(static_cast<float>(raised) / levels_.step));
    const double error = wanted - static_cast<int>(level * levels_.step);
    behind = below_ + error * to_below_behind;
    below_ = error_ * to_below_ahead + error * to_below;
    error_ = error;
    return level / levels_.steps;
  }

  /// What is left for the pixel below the last.
  double below() const { return below_; }

private:
  Levels<float> levels_{};
  double half_step_ = 0, error_ = 0, below_ = 0;
};

/// The channels go through a row together, so that the processor has work while each waits for its last error.
/// `errors` has one for each sample of the row, and room for a pixel before and after it.
template <int Channels>
void diffuse_row(const float* in, float* out, double* errors, std::int64_t width, bool backwards,
                 const std::array<Levels<float>, 4>& levels) {
  std::array<RowDiffuser, Channels> diffusers;
  for (int c = 0; c < Channels; ++c) diffusers[c] = RowDiffuser{levels[c]};
  const std::int64_t stride = backwards ? -Channels : Channels;
  std::int64_t at = backwards ? (width - 1) * Channels : 0;
  for (std::int64_t done = 0; done < width; ++done, at += stride) {
    for (int c = 0; c < Channels; ++c)
      out[at + c] = diffusers[c].next(in[at + c], errors[at + c], errors[at + c - stride]);
  }
  for (int c = 0; c < Channels; ++c) errors[at + c - stride] = diffusers[c].below();
}

}  // namespace

AreaLayout ErrorDiffusion::layout() const {
  return {.inputs = {input_},
          .outputs = {{input_.wire.bounds(), input_.format, input_.wire.metadata()}},
          .work = 100,
          .uncut = {true, true, false}};
}

void ErrorDiffusion::process(Job& job) const {
  constexpr std::array by_channels{&diffuse_row<1>, &diffuse_row<2>, &diffuse_row<3>, &diffuse_row<4>};
  const Floats& out = job.output();
  std::vector<double> errors((out.region.width + 2) * out.channels);
  CancellationCheck cancellation;
  for (std::int64_t row = 0; row < out.region.height; ++row) {
    const std::int64_t y = out.region.y + row;
    by_channels.at(out.channels - 1)(job.input().row(y), out.row(y), &errors[out.channels], out.region.width,
                                     row % 2 == 1, levels_);
    cancellation.after(out.region.width * out.channels);
  }
}

}  // namespace kiln::halftone
