#pragma once

#include <kiln/engine/format.hpp>
#include <kiln/engine/region.hpp>

// From what a file's header says to the bounds and the format of an image.

namespace kiln::io {

/// The bounds of an image with the sides that a header claims. Throws Error when one is zero or past the limit.
KILN_API Region checked_bounds(std::uint64_t width, std::uint64_t height, std::uint64_t depth = 1);

/// The same samples as plain numbers.
KILN_API Format as_data(const Format& format);

/// The same samples as colour. Of data, a second or fourth channel becomes alpha; integers are sRGB and floats linear.
KILN_API Format as_colour(const Format& format);

}  // namespace kiln::io
