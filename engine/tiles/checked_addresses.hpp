#pragma once

namespace kiln {

/// AddressSanitizer sees an overrun only at the end of a block of the heap, so under it no memory is mapped, and
/// no scratch memory is reused.
#ifdef __SANITIZE_ADDRESS__
inline constexpr bool addresses_are_checked = true;
#else
inline constexpr bool addresses_are_checked = false;
#endif

}  // namespace kiln
