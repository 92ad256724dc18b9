#pragma once

#include "engine/pixels/converter.hpp"

#include <kiln/engine/view.hpp>

namespace kiln {

/// Writes one thread's pixels into an output image, through a small staging buffer if the image is large. An image that
/// is too large for any cache is written with stores that bypass the caches. That avoids reading the memory that is
/// about to be overwritten, which is a third of a point op's traffic.
class OutputWriter {
public:
  OutputWriter(const Pixels& image, Scratch& scratch);
  /// Other threads are sure to see the pixels only after this.
  ~OutputWriter();
  OutputWriter(const OutputWriter&) = delete;
  OutputWriter& operator=(const OutputWriter&) = delete;

  bool bypasses_caches() const { return staged_ != nullptr; }

  /// Writes a run of at most `Interpreter::run_length` pixels. It calls `fill(address)` to make them.
  template <class Fill>
  void write(std::byte* to, std::size_t pixels, const Fill& fill) const {
    fill(staged_ == nullptr ? to : staged_);
    if (staged_ != nullptr) send(staged_, to, pixels);
  }

  /// Converts a row of any length.
  void convert(Converter& converter, const std::byte* from, std::byte* to, std::size_t pixels) const;

private:
  void send(const std::byte* from, std::byte* to, std::size_t pixels) const;

  std::size_t pixel_bytes_;
  /// The staging buffer, or null if pixels are written straight into the image.
  std::byte* staged_ = nullptr;
};

}  // namespace kiln
