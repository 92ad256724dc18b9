#pragma once

// The parameters of `load` and `save` that KTX2 and DDS share.

#include <kiln/engine/params.hpp>

namespace kiln::io {

inline constexpr Param signed_param{
    .name = "signed",
    .type = ParamType::boolean,
    .example = "true",
    .doc = "For BC4, BC5 and BC6H: whether they hold negative values. By default the input's type decides."};

/// Whether `save` has been told which blocks to write, or to write none. Zstandard goes with either.
inline bool states_blocks(const Params& save) {
  return save.is_set("compression") && save.text("compression") != "zstd";
}

inline constexpr Param texture_load_params[]{
    {.name = "blocks",
     .type = ParamType::boolean,
     .initial = "false",
     .example = "true",
     .doc = "For a compressed texture: reads its blocks as they are stored, in the form that block-encode makes."}};

}  // namespace kiln::io
