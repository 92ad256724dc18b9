#include "formats/gif/module/contents.hpp"
#include "formats/gif/module/module.hpp"

#include <fmt/format.h>
#include <gif_lib.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/formats/palette.hpp>
#include <kiln/formats/pixel_aspect.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <new>

namespace kiln::io {
namespace {

/// Writes the blocks of a file, in the order of the calls.
class GifEncoder {
public:
  explicit GifEncoder(std::shared_ptr<ByteSink> file) : file_(std::move(file)) {
    const auto collect = [](GifFileType* gif, const GifByteType* bytes, int count) {
      static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), count);
      return count;
    };
    gif_.reset(EGifOpen(&unsent_, collect, nullptr));
    if (!gif_) throw std::bad_alloc{};
    EGifSetGifVersion(gif_.get(), true);
  }

  void write_screen(const ImageInfo& image, const Palette& palette) {
    std::array<GifColorType, most_palette_colours> colours{};
    std::ranges::transform(palette, colours.begin(), [](PaletteColour c) {
      return GifColorType{c.red, c.green, c.blue};
    });
    const int bits = GifBitSize(static_cast<int>(palette.size()));
    const ColorMapObject table{.ColorCount = 1 << bits, .BitsPerPixel = bits, .Colors = colours.data()};
    gif_->AspectByte = aspect_byte(pixel_aspect_of(image.metadata));
    constexpr int bits_per_sample = 8;
    check(EGifPutScreenDesc(gif_.get(), static_cast<int>(image.bounds.width), static_cast<int>(image.bounds.height),
                            bits_per_sample, 0, &table));
  }

  void write_metadata(const ImageInfo& image) {
    for (const auto& [keyword, text] : image.metadata.text) write_comment(as_comment(keyword, as_utf8(text)));
    write_comment(mark_for(image, false));
    if (needs_profile(image.format)) write_profile(profile_of(image.format));
    if (image.metadata.xmp) write_xmp(*image.metadata.xmp);
  }

  /// Writes a frame that fills the screen, and has the screen's palette.
  void write_frame(const Palette& palette, Quantiser& pixels) {
    if (const auto transparent = std::ranges::find(palette, PaletteColour{}); transparent != palette.end()) {
      const GraphicsControlBlock control{.TransparentColor = static_cast<int>(transparent - palette.begin())};
      std::array<GifByteType, 4> bytes{};
      const auto size = static_cast<int>(EGifGCBToExtension(&control, bytes.data()));
      check(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, size, bytes.data()));
    }
    check(EGifPutImageDesc(gif_.get(), 0, 0, gif_->SWidth, gif_->SHeight, false, nullptr));
    pixels.write_strips({}, [this](Chunk& strip) {
      auto* indices = reinterpret_cast<GifPixelType*>(strip.plain.data());
      check(EGifPutLine(gif_.get(), indices, static_cast<int>(strip.plain.size())));
      send();
    });
  }

  void write_trailer() {
    gif_.reset();
    send();
  }

private:
  struct Closer {
    void operator()(GifFileType* gif) const { EGifCloseFile(gif, nullptr); }
  };

  /// It is 0, for nothing stated, if the pixels are square or have a shape that the byte cannot hold.
  static GifByteType aspect_byte(double width_over_height) {
    const double steps = std::round(width_over_height * gif_aspect_steps), byte = steps - gif_aspect_offset;
    return steps != gif_aspect_steps && byte >= 1 && byte <= 255 ? static_cast<GifByteType>(byte) : 0;
  }

  void check(int status) const {
    if (status != GIF_OK) throw Error(fmt::format("giflib cannot write the image (error {})", gif_->Error));
  }

  void write_comment(const std::string& text) const {
    if (!text.empty()) check(EGifPutComment(gif_.get(), text.c_str()));
  }

  void write_block(std::span<const std::byte> bytes) const {
    check(EGifPutExtensionBlock(gif_.get(), static_cast<int>(bytes.size()), bytes.data()));
  }

  void start_application(std::string_view name) const {
    check(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
    write_block(bytes_of(name));
  }

  void write_profile(std::span<const std::byte> icc) const {
    constexpr std::size_t longest_block = 255;
    start_application(gif_profile_name);
    for (std::size_t at = 0; at < icc.size(); at += longest_block)
      write_block(icc.subspan(at, std::min(longest_block, icc.size() - at)));
    check(EGifPutExtensionTrailer(gif_.get()));
  }

  void write_xmp(std::span<const std::byte> packet) {
    start_application(gif_xmp_name);
    // A zero byte would end the extension.
    std::ranges::remove_copy(text_of(packet), std::back_inserter(unsent_), '\0');
    unsent_ += gif_xmp_trailer();
  }

  void send() {
    file_->append(bytes_of(unsent_));
    unsent_.clear();
  }

  std::shared_ptr<ByteSink> file_;
  /// giflib writes a few bytes at a time, and a sink has no buffer.
  std::string unsent_;
  std::unique_ptr<GifFileType, Closer> gif_;
};

class GifWriter final : public Writer {
public:
  explicit GifWriter(const SaveRequest& request) : file_(request.sink), image_(request.levels.front()) {
    constexpr std::int64_t longest_side = 65535;
    if (std::max(image_.bounds.width, image_.bounds.height) > longest_side) {
      throw Error(fmt::format("GIF holds at most {} pixels a side, and the image is {}", longest_side,
                              to_string(image_.bounds)));
    }
    pixels_ = std::make_unique<Quantiser>(request, PaletteAlpha::one_transparent);
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override { pixels_->add(band); }

  void finish() override {
    // A writer lives until all others are done, as when each slice has a file, so it lets go of the pixels here.
    const std::unique_ptr<Quantiser> pixels = std::move(pixels_);
    const Palette& palette = pixels->choose_palette();
    GifEncoder encoder{file_};
    encoder.write_screen(image_, palette);
    encoder.write_metadata(image_);
    encoder.write_frame(palette, *pixels);
    encoder.write_trailer();
  }

private:
  std::shared_ptr<ByteSink> file_;
  ImageInfo image_;
  std::unique_ptr<Quantiser> pixels_;
};

}  // namespace

std::unique_ptr<Writer> create_gif(const SaveRequest& request) { return std::make_unique<GifWriter>(request); }

}  // namespace kiln::io
