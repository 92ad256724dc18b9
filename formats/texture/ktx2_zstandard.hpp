#pragma once

#include "formats/texture/texture.hpp"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace kiln::io::ktx2 {

/// Makes all that comes before the levels, once their places are known. Its size does not depend on them.
using HeaderMaker = std::function<std::string(const std::vector<LevelPlace>& places)>;

/// Writes each level as one Zstandard frame, from the smallest to the largest. The levels arrive interleaved, so they
/// wait in a scratch file until the last is whole.
std::unique_ptr<Writer> create_supercompressed(const SaveRequest& request, const TextureShape& shape,
                                               HeaderMaker make_header);

}  // namespace kiln::io::ktx2
