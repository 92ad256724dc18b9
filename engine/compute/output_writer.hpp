#pragma once

#include "engine/pixels/converter.hpp"

#include <kiln/engine/view.hpp>

namespace kiln {

/// One thread's way into an output. An image that no cache could keep is written past the caches, which spares reading
/// the memory that is about to be overwritten: a third of a point op's traffic.
class OutputWriter {
public:
  OutputWriter(const Pixels& image, Scratch& scratch);
  /// Only now can other threads see the pixels.
  ~OutputWriter();
  OutputWriter(const OutputWriter&) = delete;
  OutputWriter& operator=(const OutputWriter&) = delete;

  bool bypasses_caches() const { return staged_ != nullptr; }

  /// Has `fill(address)` make the pixels of a run, which is at most `Interpreter::run_length` long.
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
  /// Null when pixels go straight to their place.
  std::byte* staged_ = nullptr;
};

}  // namespace kiln
