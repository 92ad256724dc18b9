#pragma once

#include <kiln/engine/params.hpp>

namespace kiln::io {

/// Whether `save` is told to lose detail in a JPEG XL file. If it is told nothing, that depends on the image.
inline bool asks_for_lossy_jxl(const Params& save) {
  return save.has("lossless") ? !save.boolean("lossless") : save.is_set("quality") && save.integer("quality") < 100;
}

}  // namespace kiln::io
