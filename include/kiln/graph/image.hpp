#pragma once

#include <kiln/engine/image_info.hpp>
#include <kiln/engine/view.hpp>

#include <memory>

namespace kiln {

/// Packed pixels in host memory. Copies share them.
class Image {
public:
  /// Allocates pixels, and leaves them uninitialised.
  explicit Image(ImageInfo info);

  const ImageInfo& info() const { return info_; }
  Pixels pixels() { return Pixels::packed(data_.get(), info_.bounds, info_.format); }
  ConstPixels pixels() const { return ConstPixels::packed(data_.get(), info_.bounds, info_.format); }

private:
  friend struct ImageAccess;
  Image(ImageInfo info, std::shared_ptr<std::byte> data) : info_(std::move(info)), data_(std::move(data)) {}

  ImageInfo info_;
  std::shared_ptr<std::byte> data_;
};

/// Pixels that stay on an OpenCL device, as a source for further renders by the engine that made them.
/// Copies share them.
class DeviceImage {
public:
  const ImageInfo& info() const { return info_; }

private:
  friend struct ImageAccess;
  DeviceImage(ImageInfo info, std::shared_ptr<void> memory) : info_(std::move(info)), memory_(std::move(memory)) {}

  ImageInfo info_;
  std::shared_ptr<void> memory_;
};

}  // namespace kiln
