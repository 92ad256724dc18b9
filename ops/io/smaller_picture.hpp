#pragma once

#include "ops/resample/stored_picture.hpp"

#include <functional>
#include <vector>

namespace kiln::io {

/// Adds another reader of the same file, with some of the parameters of `load` changed.
using LoadAgain = std::function<Wire(Expansion& node, const std::vector<Setting>& changes)>;

/// The `StoredPicture::smaller` of a file whose stored pixels have these bounds. A format offers a quicker way to a
/// smaller picture by listing `shrink_param` or `thumbnail_param`. Null if it has neither, or the user has used it.
resample::SmallerDecoder smaller_decoder(const FileFormat& format, const Params& load, const Region& stored,
                                         const LoadAgain& again);

}  // namespace kiln::io
