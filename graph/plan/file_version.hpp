#pragma once

#include <cstdint>
#include <filesystem>

namespace kiln {

/// A key that changes when a file is replaced or written to: its identity, size and times. 0 when there is none.
std::uint64_t file_version(const std::filesystem::path& file);

}  // namespace kiln
