#include "formats/gif/module/contents.hpp"
#include "formats/gif/module/decoder.hpp"
#include "formats/gif/module/module.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/icc.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace kiln::io {
namespace {

/// What the frames so far have left on the screen, for the next to be drawn over. It starts transparent.
class GifBackdrop {
public:
  explicit GifBackdrop(const ImageInfo& screen) {
    constexpr std::int64_t most_pixels = 1 << 28;
    if (screen.bounds.pixels() > most_pixels) {
      throw Error(fmt::format("the animation has {} pixels, and only the first frame is read of one with more than {}",
                              to_string(screen.bounds), most_pixels));
    }
    // The system provides these zeros page by page, so small frames on a vast screen take little memory.
    bytes_.reset(static_cast<std::byte*>(std::calloc(screen.bounds.pixels(), screen.format.pixel_bytes())));
    if (!bytes_) throw std::bad_alloc{};
    pixels_ = Pixels::packed(bytes_.get(), screen.bounds, screen.format);
  }

  /// Goes on to the time after a frame. Only one that is kept needs decoding.
  void pass(const GifFrame& frame, GifDecoder& decoder) {
    throw_if_cancelled();
    if (frame.disposal == GifFrame::Disposal::keep) {
      decoder.start(frame);
      decoder.draw(pixels_);
    } else if (frame.disposal == GifFrame::Disposal::clear) {
      const Pixels part = pixels_.part(intersection(frame.region, pixels_.region));
      for (auto y = part.region.y; y < part.region.bottom(); ++y) std::memset(part.row(y), 0, part.row_bytes());
    }
  }

  const std::byte* row(std::int64_t y) const { return pixels_.row(y); }

private:
  std::unique_ptr<std::byte, decltype(&std::free)> bytes_{nullptr, &std::free};
  Pixels pixels_;
};

/// Streams one frame over the backdrop that the frames before it have left.
class GifReader final : public Reader {
public:
  explicit GifReader(const LoadRequest& request) : file_(request.source), contents_(walk_gif(file_)), decoder_(file_) {
    expect_only_frames(request.params);
    frame_ = chosen_frame(request, std::ssize(contents_.frames), "frame");
    info_ = {contents_.screen, may_show_page() ? Format::rgba8() : Format::rgb8(), contents_.metadata};
    if (!contents_.profile.empty()) info_.format.space = space_of_profile(bytes_of(contents_.profile), 3, request.warn);
  }

  const ImageInfo& info() const override { return info_; }
  FileContents contents() const override { return {.unread = its_other(std::ssize(contents_.frames) - 1, "frame")}; }

  void read(const Pixels& band) override {
    if (band.region.y == 0) start_frame();
    const std::size_t size = band.region.height * band.row_bytes();
    if (backdrop_) {
      std::memcpy(band.data, backdrop_->row(band.region.y), size);
    } else {
      std::memset(band.data, 0, size);
    }
    decoder_.draw(band);
  }

private:
  std::span<const GifFrame> earlier_frames() const { return std::span{contents_.frames}.first(frame_); }

  /// Whether any pixel can be transparent. In later frames, the transparent index only shows the frames below.
  bool may_show_page() const {
    const GifFrame& first = contents_.frames.front();
    const auto clears = [](const GifFrame& frame) { return frame.disposal == GifFrame::Disposal::clear; };
    return first.transparent_index || first.region != contents_.screen ||
           (frame_ > 0 && first.disposal != GifFrame::Disposal::keep) || std::ranges::any_of(earlier_frames(), clears);
  }

  void start_frame() {
    if (frame_ > 0) {
      GifBackdrop& backdrop = backdrop_.emplace(info_);
      for (const GifFrame& earlier : earlier_frames()) backdrop.pass(earlier, decoder_);
    }
    decoder_.start(contents_.frames[frame_]);
  }

  ByteStream file_;
  GifContents contents_;
  GifDecoder decoder_;
  std::int64_t frame_ = 0;
  ImageInfo info_;
  std::optional<GifBackdrop> backdrop_;
};

}  // namespace

std::unique_ptr<Reader> open_gif(const LoadRequest& request) { return std::make_unique<GifReader>(request); }

}  // namespace kiln::io
