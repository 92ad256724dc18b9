#pragma once

#include <kiln/engine/image_info.hpp>
#include <kiln/engine/view.hpp>

#include <memory>

struct _cl_mem;  // NOLINT(bugprone-reserved-identifier): OpenCL's `cl_mem` points to it

namespace kiln {

/// Packed pixels in host memory. Copies share them, and they may outlive the engine that made them.
class KILN_API Image {
public:
  /// Allocates pixels, and leaves them uninitialised. Throws Error if the bounds have no end.
  explicit Image(ImageInfo info);

  const ImageInfo& info() const { return info_; }
  /// Valid while the image or a copy of it lives.
  Pixels pixels() { return Pixels::packed(data_.get(), info_.bounds, info_.format); }
  ConstPixels pixels() const { return ConstPixels::packed(data_.get(), info_.bounds, info_.format); }

private:
  friend struct ImageAccess;
  Image(ImageInfo info, std::shared_ptr<std::byte> data) : info_(std::move(info)), data_(std::move(data)) {}

  ImageInfo info_;
  std::shared_ptr<std::byte> data_;
};

/// Packed pixels in an OpenCL buffer, for engines that work in the buffer's context. Copies share them.
class KILN_API DeviceImage {
public:
  /// Stands for the start of the application's own `cl_mem`, and retains it. Throws Error if that is too small.
  DeviceImage(ImageInfo info, _cl_mem* buffer);

  const ImageInfo& info() const { return info_; }
  /// The `cl_mem`, which may be larger than the pixels. An engine reuses one that it made as soon as the last copy of
  /// the image is gone, even if the application has retained it.
  _cl_mem* buffer() const { return static_cast<_cl_mem*>(memory_.get()); }

private:
  friend struct ImageAccess;
  DeviceImage(ImageInfo info, std::shared_ptr<void> memory) : info_(std::move(info)), memory_(std::move(memory)) {}

  ImageInfo info_;
  std::shared_ptr<void> memory_;
};

}  // namespace kiln
