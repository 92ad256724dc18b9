#include "graph/given_pixels.hpp"

namespace kiln {

GivenPixels given_pixels(const Resident& source) {
  if (const auto* image = std::get_if<DeviceImage>(&source)) return {ImageAccess::tile(*image), true};
  const auto& [pixels, metadata, owner, patchwork] = std::get<HostSource>(source);
  // A source's tile is only ever read.
  const Pixels view{const_cast<std::byte*>(pixels.data), pixels.region, pixels.format, pixels.row_stride,
                    pixels.slice_stride};
  return {.tile = {view, owner ? ImageAccess::memory(*owner) : nullptr}, .patchwork = patchwork};
}

const Metadata& metadata_of(const Resident& source) {
  const auto* image = std::get_if<DeviceImage>(&source);
  return image != nullptr ? image->info().metadata : std::get<HostSource>(source).metadata;
}

}  // namespace kiln
