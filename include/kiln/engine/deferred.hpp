#pragma once

#include <kiln/engine/op.hpp>

#include <functional>
#include <memory>

namespace kiln {

/// Adds an area op that has no input and is costly to construct. `make` is called at most once, while the graph is
/// planned, when a step first reads the image. So nothing is spent if the image is only described, or if the next op
/// starts from its recipe. `output` is the one output of the op's layout, and `opencl` says whether it has a kernel.
KILN_API Wire add_deferred(Expansion& node, const ImageInfo& output, bool opencl,
                           std::function<std::shared_ptr<const AreaOp>()> make);

}  // namespace kiln
