#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// Takes data as floats and passes it on in an integer format, with a warning if any value does not fit.
std::unique_ptr<Writer> rounding_to(const Format& integers, std::unique_ptr<Writer> writer, Warn warn);

}  // namespace kiln::io
