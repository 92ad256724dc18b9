#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

std::unique_ptr<Reader> open_nrrd(const LoadRequest& request);

}  // namespace kiln::io
