#pragma once

#include <kiln/engine/params.hpp>

namespace kiln::io {

/// A `resize` that follows `load` and makes a thumbnail turns it off by itself.
inline constexpr Param verify_param{
    .name = "verify",
    .type = ParamType::boolean,
    .initial = "true",
    .example = "false",
    .doc = "For AVIF: false decodes the same pixels far more quickly, but finds less of the damage in a file.",
    .advisory = true};

}  // namespace kiln::io
