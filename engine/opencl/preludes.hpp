#pragma once

#include "engine/opencl/codegen.hpp"

#include <memory>
#include <vector>

namespace kiln {

/// All that an area op's prelude depends on.
struct KernelImages {
  struct Image {
    Format stored, computed;
    /// For an input.
    Edge edge = Edge::none;

    friend bool operator==(const Image&, const Image&) = default;
  };
  std::vector<Image> inputs, outputs;

  friend bool operator==(const KernelImages&, const KernelImages&) = default;
};

/// `area_prelude` for these images. The latest are remembered: one takes as long to write as a small kernel to run.
std::shared_ptr<const GeneratedCode> prelude_for(const KernelImages& images);

}  // namespace kiln
