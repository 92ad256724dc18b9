#pragma once

#include "formats/texture/block_storage.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::io {

/// Has the render fail, or warn, if an image holds what its blocks would lose: values out of their range, transparency,
/// or channels that they lack. It adds no step if the image's format rules all that out.
void check_values(Expansion& node, const Wire& image, const BlockStorage& storage, const Params& save,
                  const Warn& warn);

}  // namespace kiln::io
