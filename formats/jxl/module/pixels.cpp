#include "formats/jxl/module/pixels.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/engine/host.hpp>

#include <new>

namespace kiln::io {
namespace {

JxlDataType jxl_data_type(SampleType type) {
  if (type == SampleType::u8) return JXL_TYPE_UINT8;
  if (type == SampleType::u16) return JXL_TYPE_UINT16;
  return type == SampleType::f16 ? JXL_TYPE_FLOAT16 : JXL_TYPE_FLOAT;
}

}  // namespace

JxlPixelFormat jxl_pixel_format(const Format& format) {
  return {static_cast<std::uint32_t>(format.channels()), jxl_data_type(format.type), JXL_NATIVE_ENDIAN, 0};
}

void require_memory_for_jxl(const Region& bounds, double bytes_per_pixel) {
  const double needed = bytes_per_pixel * bounds.pixels(), available = available_memory();
  if (needed > available) {
    throw Error(
        fmt::format("a JPEG XL image is held in memory whole, and {} pixels need about {:.1f} GB, of {:.1f} here",
                    to_string(bounds), needed / 1e9, available / 1e9));
  }
  // The process may have a lower limit. Memory that is never touched costs nothing to try for.
  void* volatile trial = ::operator new(static_cast<std::size_t>(needed));
  ::operator delete(trial);
}

}  // namespace kiln::io
