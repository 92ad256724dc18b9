#pragma once

#include "engine/tiles/tiled_image.hpp"
#include "graph/dag.hpp"

namespace kiln {

/// Pixels that exist outside the render: a source that it reads, or a destination that it fills.
struct ExternalPixels {
  Tile tile;
  bool on_device = false;
  /// For a destination, its index among the render's destinations. In the round of a repeat, a source has the index of
  /// the repeat's input that it stands for.
  std::size_t number = 0;
  /// Set for a source that is held in parts. Its tiles are then read instead of `tile`.
  std::shared_ptr<const ChunkedSource> chunks;
};

ExternalPixels external_pixels(const SourcePixels& source);
const Metadata& metadata_of(const SourcePixels& source);

/// The size of an image's pixels. Throws Error if no memory can hold them.
std::size_t packed_bytes(const ImageInfo& info);

/// Gives the library access to the private parts of Image and DeviceImage.
struct ImageAccess {
  /// Makes an Image or a DeviceImage that shares some memory.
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
