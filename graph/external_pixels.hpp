#pragma once

#include "engine/tiles/tiled_image.hpp"
#include "graph/dag.hpp"

namespace kiln {

/// Pixels that exist outside the render: a source that it reads, or a destination that it fills.
struct ExternalPixels {
  Tile tile;
  bool on_device = false;
  /// Which of the render's destinations it is.
  std::size_t number = 0;
  /// For a source in parts, whose tiles stand in place of `tile`.
  std::shared_ptr<const ChunkedSource> chunks;
};

ExternalPixels external_pixels(const SourcePixels& source);
const Metadata& metadata_of(const SourcePixels& source);

/// The library's way behind the public images.
struct ImageAccess {
  /// An Image or a DeviceImage.
  template <class Result>
  static Result sharing(ImageInfo info, const std::shared_ptr<void>& memory) {
    return {std::move(info), std::static_pointer_cast<std::byte>(memory)};
  }
  static std::shared_ptr<void> memory(const Image& image) { return image.data_; }
  static Tile tile(const DeviceImage& image) {
    return {Pixels::packed(nullptr, image.info_.bounds, image.info_.format), image.memory_};
  }
};

}  // namespace kiln
