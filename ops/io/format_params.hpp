#pragma once

#include <kiln/engine/file_format.hpp>

// `load` and `save` have the parameters of all formats. These functions hold a node's values to one format's own
// declarations, and so give it its own initial values. They throw an Error that names the parameter if the node asks
// for something that the format cannot do.

namespace kiln::io {

Params load_params_for(const FileFormat& format, const Params& load);
Params save_params_for(const FileFormat& format, const Params& save);

/// What a format declares for `load`, or else has by default.
std::span<const Param> load_params_of(const FileFormat& format);

}  // namespace kiln::io
