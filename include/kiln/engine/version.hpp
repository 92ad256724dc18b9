#pragma once

#include <kiln/engine/export.hpp>

#include <string_view>

// The release of these headers, for `#if`. The build reads its version from here.
#define KILN_VERSION_MAJOR 0
#define KILN_VERSION_MINOR 2
#define KILN_VERSION_PATCH 0

/// The N of libkiln.so.N. It rises with each release that changes the layout of a public type, and a plugin or a
/// program that was built for another N must be built again.
#define KILN_ABI_VERSION "2"

namespace kiln {

/// The release of the library that is running, as "0.2.0".
KILN_API std::string_view version();

namespace detail {

/// Whatever includes this header carries the mark, so `load_plugin` can refuse a file before any of its code runs.
[[gnu::used]] KILN_API inline constexpr char abi_mark[] = "built for the kiln ABI <" KILN_ABI_VERSION ">";

}  // namespace detail
}  // namespace kiln
