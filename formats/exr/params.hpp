#pragma once

#include <kiln/engine/params.hpp>

namespace kiln::io {

inline constexpr Param tile_param{.name = "tile",
                                  .type = ParamType::integer,
                                  .initial = 0,
                                  .min = 0,
                                  .max = 2048,
                                  .unit = "pixels",
                                  .example = 64,
                                  .doc = "The side of an OpenEXR file's tiles; 0 writes scanlines."};

}  // namespace kiln::io
