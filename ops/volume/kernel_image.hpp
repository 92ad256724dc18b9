#pragma once

#include "ops/volume/kernel.hpp"

#include <kiln/engine/op.hpp>

#include <string_view>

namespace kiln::volume {

/// Computes an image of one channel now, and returns its samples as weights. `name` is what an Error calls the image.
Kernel read_kernel(Expansion& node, const Wire& image, std::string_view name);

}  // namespace kiln::volume
