#include "formats/bilevel.hpp"
#include "formats/png/animation.hpp"
#include "formats/png/colour.hpp"
#include "formats/png/png.hpp"
#include "formats/png/rows.hpp"
#include "formats/png/text.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/palette.hpp>
#include <kiln/formats/pixel_aspect.hpp>

#include <cstring>

namespace kiln::io {
namespace {

class PngReader final : public Reader {
public:
  explicit PngReader(const LoadRequest& request)
      : file_(request.source),
        contents_(walk_png(*file_)),
        animation_(*file_, contents_),
        decoder_([this](std::uint64_t offset, std::span<std::byte> bytes) { file_->read(offset, bytes); }) {
    info_.bounds = decoder_.read_header(file_->size(), contents_.compressed_bytes);
    choose_frame(request);
    read_metadata(request.warn);
    start_decoding(request.params.has("data") && request.params.boolean("data"));

    Format& format = info_.format;
    format.space = declared_png_space(decoder_, contents_of("cICP"), format.colours, request);
    if (!format.space && format.colours == 3 && info_.metadata.exif) {
      format.space = exif_colour_space(*info_.metadata.exif);
    }
    if (png_reads_as_data(format)) format = as_data(format);
  }

  const ImageInfo& info() const override { return info_; }

  FileContents contents() const override {
    return {.unread = its_other(animation_.frames() - (animation_.starts_with_default_image() ? 1 : 0), "frame")};
  }

  void read(const Pixels& band) override {
    if (plain_rows_) {
      plain_rows_->read(band);
      if (band.region.bottom() == info_.bounds.height) plain_rows_->finish();
    } else if (frame_ || is_interlaced()) {
      read_from_whole(band);
    } else {
      decoder_.read(band);
    }
  }

private:
  bool is_interlaced() const { return png_get_interlace_type(decoder_.png, decoder_.info) != PNG_INTERLACE_NONE; }

  std::string contents_of(std::string_view type) const {
    const PngChunk* chunk = contents_.find(type);
    return chunk != nullptr ? chunk->contents(*file_) : "";
  }

  void choose_frame(const LoadRequest& request) {
    expect_only_frames(request.params);
    const std::int64_t frames = animation_.frames();
    if (frames == 0 || animation_.starts_with_default_image()) {
      if (const auto frame = chosen_frame(request, std::max<std::int64_t>(frames, 1), "frame"); frame > 0)
        frame_ = frame;
    } else if (request.params.has("page")) {
      frame_ = chosen_frame(request, frames, "frame");
    } else {
      request.warn(fmt::format(
          "only the still image that stands in for its animation is read; `load page=N` reads one of its {} frames",
          frames));
    }
  }

  void read_metadata(const Warn& warn) {
    Metadata& metadata = info_.metadata;
    if (std::string exif = contents_of("eXIf"); !exif.empty()) {
      if (exif.starts_with(exif_signature)) exif.erase(0, exif_signature.size());
      metadata.exif = shared_bytes(bytes_of(exif));
    }
    read_png_text(*file_, contents_, metadata, warn);

    png_uint_32 x = 0, y = 0;
    int unit = PNG_RESOLUTION_UNKNOWN;
    if (png_get_pHYs(decoder_.png, decoder_.info, &x, &y, &unit) == 0 || x == 0 || y == 0) {
      take_exif_resolution(metadata);
    } else if (unit == PNG_RESOLUTION_METER) {
      metadata.resolution = {x / inches_per_metre, y / inches_per_metre};
    } else {
      set_pixel_aspect(metadata, static_cast<double>(y) / x);
    }
  }

  /// For a copy to be stored in the same way.
  void note_palette() {
    png_colorp colours = nullptr;
    png_bytep alphas = nullptr;
    int count = 0, alpha_count = 0;
    png_get_PLTE(decoder_.png, decoder_.info, &colours, &count);
    png_get_tRNS(decoder_.png, decoder_.info, &alphas, &alpha_count, nullptr);
    Palette palette;
    for (int i = 0; i < count; ++i)
      palette.push_back(
          {colours[i].red, colours[i].green, colours[i].blue, i < alpha_count ? alphas[i] : png_byte{255}});
    info_.metadata.extra[stored_palette_key] = text_of(std::as_bytes(std::span{palette}));
  }

  void start_decoding(bool wants_data) {
    auto* png = decoder_.png;
    const auto stored_row_bytes = png_get_rowbytes(png, decoder_.info);
    const int bits = png_get_bit_depth(png, decoder_.info);
    const bool adds_alpha = frame_ && animation_.uncovers_canvas(*frame_, info_.bounds);
    const bool is_plain_grey = png_get_color_type(png, decoder_.info) == PNG_COLOR_TYPE_GRAY &&
                               png_get_valid(png, decoder_.info, PNG_INFO_tRNS) == 0;
    if (!frame_ && png_get_color_type(png, decoder_.info) == PNG_COLOR_TYPE_PALETTE) note_palette();
    if (!frame_ && bits == 1 && is_plain_grey) info_.metadata.extra.emplace(stored_bilevel_key, "");
    // A mark speaks of the bytes that kiln wrote, which an optimiser may have packed into fewer bits since.
    if (wants_data && bits < 8 && is_plain_grey && animation_.frames() == 0 && info_.metadata.file.mark.empty()) {
      png_set_packing(png);
      info_.metadata.full_scale = (1 << bits) - 1;
    } else {
      png_set_expand(png);
    }
    info_.format = decoder_.start();
    if (adds_alpha) info_.format.alpha = Alpha::straight;
    if (!frame_ && !is_interlaced() && bits >= 8 && stored_row_bytes == png_get_rowbytes(png, decoder_.info)) {
      plain_rows_ = std::make_unique<PngRows>(*file_, contents_.pixels_offset);
    }
  }

  /// No row is complete before the last pass or the last frame, so the whole image is held.
  void read_from_whole(const Pixels& band) {
    if (whole_.empty()) {
      whole_.resize(info_.bounds.pixels() * info_.format.pixel_bytes());
      const auto whole = Pixels::packed(whole_.data(), info_.bounds, info_.format);
      if (frame_) {
        animation_.draw(*frame_, whole);
      } else {
        decoder_.read(whole);
      }
    }
    std::memcpy(band.data, &whole_[band.region.y * band.row_bytes()], band.region.height * band.row_bytes());
  }

  std::shared_ptr<ByteSource> file_;
  PngContents contents_;
  PngAnimation animation_;
  PngDecoder decoder_;
  /// The frame to draw, unless the file's default image is wanted.
  std::optional<std::int64_t> frame_;
  ImageInfo info_;
  std::unique_ptr<PngRows> plain_rows_;
  std::vector<std::byte> whole_;
};

}  // namespace

std::unique_ptr<Reader> open_png(const LoadRequest& request) { return std::make_unique<PngReader>(request); }

}  // namespace kiln::io
