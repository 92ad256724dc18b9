#pragma once

#include "engine/pixels/converter.hpp"

#include <kiln/engine/view.hpp>

namespace kiln {

/// Writes one thread's pixels into an output image, through a small staging buffer if the image is large. An image that
/// is too large for any cache is written with stores that bypass the caches. That avoids reading the memory that is
/// about to be overwritten, which is a third of a point op's traffic.
class OutputWriter {
public:
  OutputWriter(const Pixels& image, Simd simd, Scratch& scratch);
  /// The pixels are sure to be in the image only after this.
  ~OutputWriter();
  OutputWriter(const OutputWriter&) = delete;
  OutputWriter& operator=(const OutputWriter&) = delete;

  bool bypasses_caches() const { return staging_ != nullptr; }

  /// Returns the memory in which to make a part of a row. If the caches are bypassed, the part may have at most
  /// `Interpreter::run_length` pixels, and must be filled before the next call.
  std::byte* place_for(const Region& run);

  /// The start of a later run if it is worth prefetching, or else null.
  std::byte* peek(const Region& later) const {
    return !bypasses_caches() && image_.region.contains(later) ? image_.at(later.x, later.y, later.z) : nullptr;
  }

  /// Converts a part of a row, of any length. It may have been made in its place already.
  void convert(Converter& converter, const std::byte* from, const Region& row);

  /// Writes a part of a row that has the image's format already.
  void copy(const std::byte* from, const Region& row);

private:
  void flush();
  void send(const std::byte* from, std::byte* to, std::size_t bytes) const;

  Pixels image_;
  std::size_t pixel_bytes_;
  SampleLoops loops_;
  /// The staging buffer, or null if pixels are written straight into the image.
  std::byte* staging_ = nullptr;
  /// The part of the image whose bytes wait in the staging buffer. Neighbouring runs are sent together, because a cache
  /// line that is only partly written must be read after all.
  std::span<std::byte> staged_;
};

}  // namespace kiln
