#pragma once

#include "formats/gif/module/contents.hpp"

#include <gif_lib.h>
#include <kiln/engine/view.hpp>
#include <kiln/formats/palette.hpp>

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace kiln::io {

/// Decodes any frame of a file that `walk_gif` has accepted, from top to bottom.
class GifDecoder {
public:
  /// The file must outlive it.
  explicit GifDecoder(ByteStream& file);

  void start(const GifFrame& frame);

  /// Lays the frame over the next whole rows of the screen, which are RGB or RGBA in bytes.
  void draw(const Pixels& rows);

private:
  struct Closer {
    void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
  };

  void check(int status) const;
  void read_colours();
  void read_interlaced();
  /// The indices of the frame's next row, which is row `y` of the screen.
  std::span<const GifPixelType> next_row(std::int64_t y);

  ByteStream& file_;
  std::unique_ptr<GifFileType, Closer> gif_;
  GifFrame frame_;
  std::array<PaletteColour, most_palette_colours> colours_;
  /// One row, or all of an interlaced frame.
  std::vector<GifPixelType> indices_;
};

}  // namespace kiln::io
