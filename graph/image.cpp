#include <kiln/graph/image.hpp>

#include "engine/opencl/device.hpp"
#include "graph/external_pixels.hpp"

#include <kiln/engine/error.hpp>

namespace kiln {

std::size_t packed_bytes(const ImageInfo& info) {
  if (!info.bounds.bounded()) throw Error("an image in memory cannot be unbounded");
  if (volume_of(info.bounds) > 0x1p56) throw Error("no memory can hold an image of " + to_string(info.bounds));
  return info.bounds.pixels() * info.format.pixel_bytes();
}

Image::Image(ImageInfo info)
    : info_(std::move(info)), data_(std::static_pointer_cast<std::byte>(allocate_host(packed_bytes(info_)))) {}

DeviceImage::DeviceImage(ImageInfo info, _cl_mem* buffer)
    : info_(std::move(info)), memory_(retain_buffer(buffer, packed_bytes(info_))) {
  if (info_.bounds.pixels() > most_device_tile_pixels) throw Error("an image on a device can have 2^32 pixels at most");
}

}  // namespace kiln
