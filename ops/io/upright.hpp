#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::io {

/// The image that was just read, turned as its orientation says.
Wire upright(Expansion& node, const Wire& stored);

}  // namespace kiln::io
