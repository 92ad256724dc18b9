#pragma once

#include "engine/opencl/codegen.hpp"

#include <memory>
#include <vector>

namespace kiln {

/// The formats and edge rules of a kernel's inputs and outputs. They are all that the code of `area_prelude` depends
/// on.
struct KernelImages {
  /// The format of one image in memory, and the format in which the kernel sees it.
  struct Image {
    Format stored, computed;
    /// It is used only for an input.
    Edge edge = Edge::none;

    friend bool operator==(const Image&, const Image&) = default;
  };
  std::vector<Image> inputs, outputs;

  friend bool operator==(const KernelImages&, const KernelImages&) = default;
};

/// The `area_prelude` for these images. Recent ones are cached, because generating one takes as long as running a small
/// kernel.
std::shared_ptr<const GeneratedCode> prelude_for(const KernelImages& images);

}  // namespace kiln
