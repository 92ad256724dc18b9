#pragma once

#include <kiln/engine/stream.hpp>

#include <cstddef>
#include <vector>

// For formats whose libraries work on whole images, so that both ways the pixels are held in memory.

namespace kiln::io {

/// The base of readers that decode a whole picture when its first band is asked for, and then serve any band.
/// The constructor of a derived class reads only headers, and sets `info_`.
class KILN_API WholeImageReader : public Reader {
public:
  const ImageInfo& info() const final { return info_; }
  bool seekable() const final { return true; }
  void read(const Pixels& band) final;

protected:
  /// Returns pixels with the bounds and the format of `info_`, whose memory lasts as long as the reader, or throws.
  /// Their rows may have gaps. It is not called again once it has returned.
  virtual ConstPixels decode() = 0;

  ImageInfo info_;

private:
  ConstPixels pixels_;
};

/// The base of writers that collect the bands of one picture, and encode it when they are finished.
class KILN_API WholeImageWriter : public Writer {
public:
  explicit WholeImageWriter(ImageInfo image);

  void write(std::size_t level, const ConstPixels& band) final;
  void finish() final;

protected:
  const ImageInfo& image() const { return image_; }

  /// Writes the file. The pixels have the format of `image()`, with no gaps. They may be changed, or freed early.
  virtual void encode(std::vector<std::byte> pixels) = 0;

private:
  ImageInfo image_;
  std::vector<std::byte> pixels_;
};

}  // namespace kiln::io
