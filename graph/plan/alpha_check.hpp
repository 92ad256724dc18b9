#pragma once

#include <kiln/engine/area_op.hpp>

#include <memory>

namespace kiln {

/// An op for the CPU that copies an image with straight alpha, and throws Error on a value that cannot be an alpha.
std::shared_ptr<const AreaOp> alpha_check(const Wire& image);

}  // namespace kiln
