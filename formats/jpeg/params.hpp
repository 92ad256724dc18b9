#pragma once

#include <kiln/engine/params.hpp>

namespace kiln::io {

inline constexpr Param progressive_param{.name = "progressive",
                                         .type = ParamType::boolean,
                                         .initial = "false",
                                         .example = "true",
                                         .doc = "Writes a progressive JPEG, which is held in memory."};

inline constexpr Param optimize_param{.name = "optimize",
                                      .type = ParamType::boolean,
                                      .initial = "false",
                                      .example = "true",
                                      .doc = "Fits JPEG's codes to the image, which is then held in memory.",
                                      .advisory = true};

inline constexpr Param smoothing_param{.name = "smoothing",
                                       .type = ParamType::integer,
                                       .initial = 0,
                                       .min = 0,
                                       .max = 100,
                                       .example = 30,
                                       .doc = "How much JPEG's encoder smooths away dithering.",
                                       .advisory = true};

}  // namespace kiln::io
