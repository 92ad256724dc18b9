#pragma once

#include "ops/gimp/modes.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::gimp {

/// The colour that a mode gives where the layer and the backdrop both cover a pixel, in the format that both are read
/// in. The mode may not be one that `only_covers`. Only `color_erase` gives an alpha, which is the share that remains.
Wire add_blend(Expansion& node, Mode mode, const Reading& backdrop, const Reading& layer);

}  // namespace kiln::gimp
