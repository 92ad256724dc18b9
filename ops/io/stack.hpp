#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// Opens the pictures that match the request's glob as the slices of one volume.
std::unique_ptr<Reader> open_stack(const LoadRequest& request);

}  // namespace kiln::io
