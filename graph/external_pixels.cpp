#include "graph/external_pixels.hpp"

namespace kiln {

ExternalPixels external_pixels(const SourcePixels& source) {
  if (const auto* image = std::get_if<DeviceImage>(&source)) return {ImageAccess::tile(*image), true};
  const auto& [pixels, metadata, owner, chunks] = std::get<HostSource>(source);
  // A source's tile is only ever read.
  const Pixels view{const_cast<std::byte*>(pixels.data), pixels.region, pixels.format, pixels.row_stride,
                    pixels.slice_stride};
  return {.tile = {view, owner ? ImageAccess::memory(*owner) : nullptr}, .chunks = chunks};
}

const Metadata& metadata_of(const SourcePixels& source) {
  const auto* image = std::get_if<DeviceImage>(&source);
  return image != nullptr ? image->info().metadata : std::get<HostSource>(source).metadata;
}

}  // namespace kiln
