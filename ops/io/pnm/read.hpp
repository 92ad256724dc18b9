#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// For all of P1 to P7, and PFM.
bool is_pnm(std::span<const std::byte> start);
std::unique_ptr<Reader> open_pnm(const LoadRequest& request);

}  // namespace kiln::io
