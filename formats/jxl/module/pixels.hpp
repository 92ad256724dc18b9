#pragma once

#include <jxl/types.h>
#include <kiln/engine/format.hpp>
#include <kiln/engine/region.hpp>

namespace kiln::io {

/// For packed pixels of u8, u16, f16 or f32.
JxlPixelFormat jxl_pixel_format(const Format& format);

/// libjxl aborts when it cannot get memory, so this throws first if there is too little.
void require_memory_for_jxl(const Region& bounds, double bytes_per_pixel);

}  // namespace kiln::io
