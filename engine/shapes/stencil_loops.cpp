// Runs a stencil formula on the CPU.

#include "engine/shapes/arguments.hpp"
#include "engine/shapes/stencil.hpp"

namespace kiln {
namespace {

StencilFormula::Span span_for(const Stencil& stencil, const Job& job) {
  return stencil.formula->spans.at(static_cast<std::size_t>(job.simd()));
}

/// A formula for one channel treats every sample alike, so its vectors can run along interleaved pixels as they are.
bool can_run_interleaved(const Stencil& stencil, const Job& job) {
  return stencil.formula->per_channel && !stencil.formula->has_position && stencil.inputs.size() == 1 &&
         stored_components(stencil.inputs.front().format) == stored_components(stencil.format) &&
         job.output().row_floats() >= widest_vector;
}

void run_interleaved(const Stencil& stencil, Job& job) {
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  const StencilFormula::Span span = span_for(stencil, job);
  const std::size_t floats = out.row_floats(), rest = floats % widest_vector, channels = out.channels;
  for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      const float* from = in.at(out.region.x, y, z);
      float* to = out.row(y, z);
      const auto compute = [&](std::size_t first, std::size_t count) {
        const float* samples = from + first;
        float* results = to + first;
        span(&samples, &results, stencil.constants.data(), count, {in.channels, in.row_stride, in.slice_stride});
      };
      // The last vector overlaps those before it, so that nothing past the row is touched.
      compute(0, floats - rest);
      if (rest != 0) compute(floats - widest_vector, widest_vector);
      if (!stencil.keeps_alpha()) continue;
      for (std::size_t alpha = channels - 1; alpha < floats; alpha += channels) to[alpha] = from[alpha];
    }
  }
}

/// Copies a job's inputs into a plane for each channel, and calls the formula on runs of those.
class PlanarStencil {
public:
  static constexpr std::int64_t longest_run = 512;

  PlanarStencil(const Stencil& stencil, Job& job)
      : stencil_(stencil),
        span_(span_for(stencil, job)),
        loops_(sample_loops(job.simd())),
        held_(reached(job.output().region, stencil.widest)),
        strides_{1, held_.width, held_.width * held_.height},
        position_(longest_run, job),
        components_(stored_components(stencil.format)) {
    for (float*& plane : results_) plane = plane_of(longest_run, job);
    for (std::size_t i = 0; i < stencil.inputs.size(); ++i) {
      const RgbaPlanes& planes = inputs_.emplace_back(stencil.inputs[i].format, held_.pixels(), job);
      const ConstFloats& in = job.input(i);
      for (std::int64_t z = in.region.z; z < in.region.back(); ++z) {
        for (std::int64_t y = in.region.y; y < in.region.bottom(); ++y) {
          planes.fill(offset_of(in.region.x, y, z), in.row(y, z), in.region.width);
        }
      }
    }
  }

  /// Writes a run of interleaved pixels.
  void compute(const Region& run, float* to) {
    const std::ptrdiff_t offset = offset_of(run.x, run.y, run.z);
    if (stencil_.formula->has_position) position_.fill(run);
    const auto call = [&](std::initializer_list<std::size_t> components, float* const* results) {
      arguments_.clear();
      for (const RgbaPlanes& input : inputs_) {
        for (const std::size_t component : components) arguments_.push_back(input[component] + offset);
      }
      arguments_.insert(arguments_.end(), {position_[0], position_[1], position_[2]});
      span_(arguments_.data(), results, stencil_.constants.data(), run.width, strides_);
    };

    if (!stencil_.formula->per_channel) call({0, 1, 2, 3}, results_.data());
    std::array<const float*, 4> stored{};
    for (std::size_t channel = 0; channel < components_.size(); ++channel) {
      const std::size_t component = components_[channel];
      const bool is_kept = stencil_.keeps_alpha() && channel + 1 == components_.size();
      if (stencil_.formula->per_channel && !is_kept) call({component}, &results_.at(component));
      stored.at(channel) = is_kept ? inputs_.front()[component] + offset : results_.at(component);
    }
    loops_.interleave(stored.data(), to, static_cast<int>(components_.size()), run.width);
  }

private:
  std::ptrdiff_t offset_of(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return (x - held_.x) + (y - held_.y) * strides_.row + (z - held_.z) * strides_.slice;
  }

  const Stencil& stencil_;
  StencilFormula::Span span_;
  SampleLoops loops_;
  /// The planes of all inputs cover this region, so that one offset finds a pixel in any of them.
  Region held_;
  detail::PlaneStrides strides_;
  std::vector<RgbaPlanes> inputs_;
  PositionPlanes position_;
  std::vector<std::size_t> components_;
  std::array<float*, 4> results_{};
  std::vector<const float*> arguments_;
};

}  // namespace

void run_stencil(const Stencil& stencil, Job& job) {
  if (can_run_interleaved(stencil, job)) return run_interleaved(stencil, job);
  const Floats& out = job.output();
  PlanarStencil planar{stencil, job};
  for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      for (std::int64_t x = out.region.x; x < out.region.right(); x += PlanarStencil::longest_run) {
        planar.compute({x, y, z, std::min(PlanarStencil::longest_run, out.region.right() - x), 1, 1}, out.at(x, y, z));
      }
    }
  }
}

}  // namespace kiln
