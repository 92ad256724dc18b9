#pragma once

#include <kiln/engine/format.hpp>

namespace kiln::blur {

/// The size of a pixel in a kernel, where a float3 takes the room of a float4.
inline std::size_t vector_bytes(const Format& format) {
  return sizeof(float) * (format.channels() == 3 ? 4 : format.channels());
}

}  // namespace kiln::blur
