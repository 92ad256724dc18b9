#pragma once

#include <memory>
#include <type_traits>

namespace kiln::io {

/// Owns an object of a C library, which the function `Release` frees.
template <class Object, auto Release>
using Owned = std::unique_ptr<Object, std::integral_constant<decltype(Release), Release>>;

}  // namespace kiln::io
