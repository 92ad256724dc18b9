#include "formats/gif/module/contents.hpp"

#include <fmt/format.h>
#include <gif_lib.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/formats/pixel_aspect.hpp>

#include <algorithm>
#include <utility>

namespace kiln::io {
namespace {

/// giflib cannot say where a frame lies, and gives up on the flaws that browsers pass over. So the blocks are walked
/// here, by the grammar of the GIF89a specification.
class GifWalk {
public:
  explicit GifWalk(ByteStream& file) : file_(file) {}

  GifContents run() && {
    read_screen();
    while (read_block()) {
    }
    if (contents_.frames.empty()) throw damaged_gif("it has no picture");
    const Region& first = contents_.frames.front().region;
    contents_.screen = checked_bounds(std::max(contents_.screen.width, first.right()),
                                      std::max(contents_.screen.height, first.bottom()));
    return std::move(contents_);
  }

private:
  void skip(std::uint64_t count) {
    if (count > file_.bytes_left()) throw Error("the file is truncated");
    file_.seek(file_.offset() + count);
  }

  std::string read_text(std::size_t size) {
    std::string text(size, '\0');
    file_.read(std::as_writable_bytes(std::span{text}));
    return text;
  }

  int read_word() {
    const int low = file_.get();
    return low | file_.get() << 8;
  }

  /// `flags` are those of the screen's or a frame's descriptor.
  void skip_colour_table(int flags) {
    constexpr int has_table = 0x80, size_bits = 0x07;
    if ((flags & has_table) != 0) skip(3 * (2 << (flags & size_bits)));
  }

  /// Skips up to and including the empty sub-block. Some files lack it after their last pixels.
  void skip_sub_blocks() {
    while (file_.peek() >= 0) {
      const int size = file_.get();
      if (size == 0) return;
      skip(size);
      cancellation_.after(size);
    }
  }

  std::string join_sub_blocks() {
    std::string joined;
    for (int size = file_.get(); size != 0; size = file_.get()) joined += read_text(size);
    return joined;
  }

  void read_screen() {
    const std::string signature = read_text(GIF_STAMP_LEN);
    if (signature != GIF87_STAMP && signature != GIF89_STAMP) throw damaged_gif("it does not start as a GIF file does");
    contents_.screen.width = read_word();
    contents_.screen.height = read_word();
    const int flags = file_.get();
    // Browsers ignore the background's colour, and show the page.
    skip(1);
    if (const int aspect = file_.get(); aspect != 0)
      set_pixel_aspect(contents_.metadata, (aspect + gif_aspect_offset) / gif_aspect_steps);
    skip_colour_table(flags);
  }

  /// Returns false at the end, which in browsers is whatever starts no block.
  bool read_block() {
    cancellation_.after(1);
    const int introducer = file_.peek() < 0 ? ';' : file_.get();
    if (introducer == ',') read_frame();
    if (introducer == '!') read_extension();
    // Some programs write the empty sub-block twice.
    return introducer == ',' || introducer == '!' || introducer == 0;
  }

  void read_frame() {
    GifFrame& frame = contents_.frames.emplace_back(std::exchange(next_frame_, {}));
    frame.offset = file_.offset();
    Region& region = frame.region;
    for (std::int64_t* field : {&region.x, &region.y, &region.width, &region.height}) *field = read_word();
    skip_colour_table(file_.get());
    const std::uint64_t start = file_.offset();
    // This is the size of the first codes.
    skip(1);
    skip_sub_blocks();

    // At best, a code of 12 bits stands for 4096 pixels.
    constexpr std::uint64_t most_pixels_per_byte = 4096 * 8 / 12 + 1;
    if (region.pixels() / most_pixels_per_byte > file_.offset() - start) {
      throw Error(
          fmt::format("a frame of the GIF claims {}x{} pixels, more than the file holds", region.width, region.height));
    }
  }

  void read_extension() {
    switch (file_.get()) {
      case GRAPHICS_EXT_FUNC_CODE:
        return read_frame_control(join_sub_blocks());
      case COMMENT_EXT_FUNC_CODE:
        return add_note(contents_.metadata, comment_keyword, join_sub_blocks());
      case APPLICATION_EXT_FUNC_CODE:
        return read_application();
      default:
        return skip_sub_blocks();
    }
  }

  void read_frame_control(const std::string& bytes) {
    constexpr std::size_t size = 4;
    // Browsers take this undefined method as "restore to previous", which early programs meant by it.
    constexpr int early_dispose_previous = 4;
    if (bytes.size() < size) throw damaged_gif("a frame is ill formed");
    GraphicsControlBlock control{};
    DGifExtensionToGCB(size, reinterpret_cast<const GifByteType*>(bytes.data()), &control);
    next_frame_ = {};
    if (control.TransparentColor != NO_TRANSPARENT_COLOR) next_frame_.transparent_index = control.TransparentColor;
    if (control.DisposalMode == DISPOSE_BACKGROUND) next_frame_.disposal = GifFrame::Disposal::clear;
    if (control.DisposalMode == DISPOSE_PREVIOUS || control.DisposalMode == early_dispose_previous)
      next_frame_.disposal = GifFrame::Disposal::restore;
  }

  void read_application() {
    const std::string name = read_text(file_.get());
    if (name == gif_profile_name) {
      contents_.profile = join_sub_blocks();
    } else if (name == gif_xmp_name) {
      read_xmp();
    } else if (!name.empty()) {
      skip_sub_blocks();
    }
  }

  void read_xmp() {
    const std::uint64_t start = file_.offset();
    std::string packet = join_sub_blocks();
    const std::uint64_t end = file_.offset();
    file_.seek(start);
    const std::string stored = read_text(end - start), trailer = gif_xmp_trailer();
    if (stored.ends_with(trailer)) packet = stored.substr(0, stored.size() - trailer.size());
    if (!packet.empty()) contents_.metadata.xmp = shared_bytes(bytes_of(packet));
  }

  ByteStream& file_;
  GifContents contents_;
  /// What the last control extension has said of the frame that follows it.
  GifFrame next_frame_;
  CancellationCheck cancellation_;
};

}  // namespace

GifContents walk_gif(ByteStream& file) { return GifWalk{file}.run(); }

Error damaged_gif(std::string_view cause) { return Error{fmt::format("the GIF file is damaged: {}", cause)}; }

std::string gif_xmp_trailer() {
  std::string trailer(1, '\1');
  for (int size = 255; size >= 0; --size) trailer += static_cast<char>(size);
  return trailer + '\0';
}

}  // namespace kiln::io
