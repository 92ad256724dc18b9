#pragma once

#include "formats/png/chunks.hpp"

#include <kiln/engine/view.hpp>
#include <kiln/support/byte_source.hpp>

namespace kiln::io {

/// The frames of an animated PNG (APNG). A still file has none.
class PngAnimation {
public:
  /// Both must outlive it.
  PngAnimation(ByteSource& file, const PngContents& contents);

  std::int64_t frames() const { return std::ssize(frames_); }

  /// Whether the image that any PNG reader shows is also the first frame.
  bool starts_with_default_image() const { return !frames_.empty() && frames_.front().is_default_image; }

  /// Whether the transparent canvas may show in this frame, even if no pixel of the file has alpha.
  bool uncovers_canvas(std::int64_t frame, const Region& canvas) const;

  /// Draws the frames up to this one on a canvas that holds zeros, in straight 8 or 16 bits.
  void draw(std::int64_t frame, const Pixels& canvas) const;

private:
  struct Frame {
    /// What becomes of the frame's region before the next is drawn.
    enum class Disposal : std::uint8_t { keep, clear, restore };

    Region region;
    Disposal disposal = Disposal::keep;
    bool blends = false, is_default_image = false;
    std::vector<const PngChunk*> pixels{};
  };

  static Frame frame_of(std::string_view control);

  /// The frame as a PNG file of its own.
  std::string as_still(const Frame& frame) const;
  void draw_one(const Frame& frame, const Pixels& canvas) const;

  ByteSource& file_;
  /// IHDR, and then the palette and the transparent colours, which all frames share.
  const PngChunk *header_, *palette_, *transparency_;
  std::vector<Frame> frames_;
};

}  // namespace kiln::io
