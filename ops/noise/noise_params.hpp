#pragma once

#include <kiln/engine/params.hpp>

namespace kiln {

inline constexpr Param seed_param{.name = "seed",
                                  .type = ParamType::integer,
                                  .initial = 0,
                                  .min = 0,
                                  .max = 4294967295.0,
                                  .example = 7,
                                  .doc = "Each seed gives another pattern."};

inline std::uint32_t seed_of(const Params& params) {
  return static_cast<std::uint32_t>(params.integer(seed_param.name));
}

}  // namespace kiln
