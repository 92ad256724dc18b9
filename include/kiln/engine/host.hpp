#pragma once

#include <kiln/engine/export.hpp>

#include <cstdint>

namespace kiln {

/// The number of cores that this process may use, within its affinity and any container's quota.
KILN_API int available_cores();

/// The bytes of memory that this process may use: the machine's, or a container's limit if that is less.
KILN_API std::uint64_t available_memory();

}  // namespace kiln
