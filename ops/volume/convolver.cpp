#include "ops/volume/convolver.hpp"

#include "ops/volume/convolution.hpp"

namespace kiln::volume {
namespace {

/// The bounds of a pass's result. It changes a constant surround, so it must compute as much of that as the later
/// passes read.
Region bounds_before(std::span<const Kernel> later_passes, Region bounds, Edge edge) {
  if (edge != Edge::black && edge != Edge::white) return bounds;
  for (const Kernel& later : later_passes) {
    bounds = bounds.grown(later.size()[0] / 2, later.size()[1] / 2, later.size()[2] / 2);
  }
  return intersection(bounds, Region::everywhere());
}

}  // namespace

Convolver::Convolver(Expansion& node, const Kernel& kernel, const Region& bounds, Edge edge, Purpose purpose)
    : edge_(edge) {
  const std::vector<Kernel> lines = separated(kernel);
  const std::span<const Kernel> passes = lines.empty() ? std::span{&kernel, 1} : std::span{lines};
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const Region covered = bounds_before(passes.subspan(i + 1), bounds, edge);
    if (!covered.empty() && FftKernel::suits(passes[i])) {
      passes_.emplace_back(FftKernel{node, passes[i], covered, purpose});
    } else {
      passes_.emplace_back(DirectSum{passes[i], covered});
    }
  }
}

Wire Convolver::convolve(Expansion& node, Wire image, const Format& format) const {
  for (const auto& pass : passes_) {
    const Reading input{image, format, edge_};
    const auto* sum = std::get_if<DirectSum>(&pass);
    image = sum != nullptr ? node.add_area<Convolution>(input, sum->kernel, sum->bounds)
                           : std::get<FftKernel>(pass).convolve(node, input);
  }
  return image;
}

}  // namespace kiln::volume
