#include "formats/jpeg/markers.hpp"
#include "formats/jpeg/mpo.hpp"
#include "formats/jpeg/restarts.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/layout.hpp>

#include <mutex>

namespace kiln::io {
namespace {

/// A decoder on its way down a picture.
struct JpegCursor {
  /// What it reads, which must outlive it.
  std::shared_ptr<ByteSource> file;
  std::unique_ptr<JpegDecoder> jpeg;
  /// The row of the image at which it began.
  std::int64_t first_row = 0;

  std::int64_t next_row() const { return first_row + jpeg->output_scanline; }
};

/// libjpeg then takes each block back from its lowest frequencies only.
void shrink_by(JpegDecoder& jpeg, int divisor) {
  jpeg.scale_num = 1;
  jpeg.scale_denom = divisor;
  jpeg_calc_output_dimensions(&jpeg);
}

void read_jpeg_row(JpegDecoder& jpeg, std::span<std::byte> row) {
  auto* samples = reinterpret_cast<JSAMPROW>(row.data());
  jpeg_read_scanlines(&jpeg, &samples, 1);
  // Files with Adobe's marker, which is nearly all that hold inks, store full ink as 0.
  if (jpeg.out_color_space == JCS_CMYK && jpeg.saw_Adobe_marker != 0) {
    for (auto& ink : row) ink = ~ink;
  }
}

/// A picture with restart markers is read in bands, in any order. Any other is read from top to bottom.
class JpegReader final : public Reader {
public:
  explicit JpegReader(const LoadRequest& request)
      : file_(request.source),
        jpeg_(std::make_unique<JpegDecoder>(*file_, 0, file_->size())),
        divisor_(std::stoi(request.params.text("shrink"))) {
    const std::uint64_t start = choose_picture(request);
    if (jpeg_->out_color_space == JCS_UNKNOWN)
      throw Error(fmt::format("JPEG with {} channels is not supported", jpeg_->num_components));

    info_.bounds = checked_bounds(jpeg_->image_width, jpeg_->image_height);
    info_.format = jpeg_->num_components == 1 ? Format::grey8() : Format::rgb8();
    info_.metadata = jpeg_metadata(*jpeg_);
    // Huffman coding spends at least a bit on each block of 64 pixels; arithmetic coding can spend far less.
    const std::uint64_t most_pixels_per_byte = jpeg_->arith_code != 0 ? 1 << 20 : 8 * 64;
    if (info_.bounds.pixels() / most_pixels_per_byte > file_->size()) {
      throw Error(fmt::format("the JPEG file is truncated: it is too short for {} pixels", to_string(info_.bounds)));
    }
    shrink_by(*jpeg_, divisor_);
    info_.bounds = checked_bounds(jpeg_->output_width, jpeg_->output_height);
    find_entries(start);
    if (jpeg_->out_color_space == JCS_CMYK) {
      describe_inks(request);
    } else {
      describe_colour(request.warn);
    }
  }

  const ImageInfo& info() const override { return info_; }
  FileContents contents() const override {
    return {.unread = is_motion_photo() ? "its video" : its_other(pictures_ - 1, "picture")};
  }

  std::optional<std::array<std::int64_t, 3>> tile_size() const override {
    if (!entries_) return std::nullopt;
    return std::array<std::int64_t, 3>{info_.bounds.width, entries_per_band * entry_rows_, 1};
  }

  void read(const Pixels& band) override {
    JpegCursor cursor = cursor_for(band.region.y);
    JpegDecoder& jpeg = *cursor.jpeg;
    std::vector<std::byte> row(std::size_t{jpeg.output_width} * jpeg.output_components);
    jpeg.read_rows(band.region.bottom() - cursor.next_row(), [&] {
      const std::int64_t y = cursor.next_row();
      if (y < band.region.y) return read_jpeg_row(jpeg, row);
      read_jpeg_row(jpeg, to_rgb_ ? std::span{row} : std::span{band.row(y), band.row_bytes()});
      if (to_rgb_) (*to_rgb_)(row.data(), band.row(y), info_.bounds.width);
    });
    if (band.region.bottom() == info_.bounds.height) {
      jpeg.finish();
    } else {
      const std::scoped_lock lock{mutex_};
      resting_ = std::move(cursor);
    }
  }

private:
  /// A decoder begins one entry above its band, since chroma is interpolated from the rows around. Bands are so high
  /// that this adds little.
  static constexpr std::int64_t entries_per_band = 8;

  void find_entries(std::uint64_t start) {
    constexpr std::size_t largest_band_bytes = 8 << 20;
    const std::optional<std::int64_t> spacing = JpegEntries::spacing_in(*jpeg_);
    if (!spacing) return;
    entry_rows_ = *spacing / divisor_;
    const std::int64_t band_rows = entries_per_band * entry_rows_;
    const std::size_t band_bytes = band_rows * info_.bounds.width * jpeg_->output_components;
    if (band_rows < info_.bounds.height && band_bytes <= largest_band_bytes)
      entries_ = JpegEntries::find(file_, start, *jpeg_);
  }

  /// A decoder that has reached this row, or else a new one that begins above it.
  JpegCursor cursor_for(std::int64_t y) {
    JpegCursor cursor;
    {
      const std::scoped_lock lock{mutex_};
      if (resting_ && resting_->next_row() == y) return *std::exchange(resting_, std::nullopt);
      if (y == 0) cursor.jpeg = std::move(jpeg_);
    }
    // Only now, since this decodes the whole of a progressive file.
    if (cursor.jpeg) {
      cursor.jpeg->start();
      return cursor;
    }
    const std::int64_t entry = std::max<std::int64_t>(y / entry_rows_ - 1, 0);
    const JpegEntries::Rest rest = entries_.value().rest_from(entry);
    cursor = {rest.file, std::make_unique<JpegDecoder>(*rest.file, 0, rest.file->size()), entry * entry_rows_};
    shrink_by(*cursor.jpeg, divisor_);
    cursor.jpeg->start(rest.first_restart);
    return cursor;
  }

  /// A phone appends the video to the picture, and says so in the XMP.
  bool is_motion_photo() const {
    const std::string_view xmp = info_.metadata.xmp ? text_of(*info_.metadata.xmp) : "";
    const auto is_said = [&](std::string_view words) { return xmp.find(words) != std::string_view::npos; };
    return is_said(R"(:MotionPhoto="1")") || is_said(R"(:MicroVideo="1")") || is_said(":MotionPhoto>1<");
  }

  /// Returns where the picture begins in the file.
  std::uint64_t choose_picture(const LoadRequest& request) {
    expect_only_frames(request.params);
    const auto offsets = picture_offsets(*file_, *jpeg_);
    pictures_ = std::ssize(offsets);
    const std::int64_t picture = chosen_frame(request, pictures_, "picture");
    if (picture == 0) return 0;
    jpeg_ = std::make_unique<JpegDecoder>(*file_, offsets[picture], file_->size());
    return offsets[picture];
  }

  /// A profile outranks EXIF.
  void describe_colour(const Warn& warn) {
    Format& format = info_.format;
    if (const auto icc = jpeg_profile(*jpeg_); !icc.empty()) format.space = space_of_profile(icc, format.colours, warn);
    if (!format.space && format.colours == 3 && info_.metadata.exif) {
      format.space = exif_colour_space(*info_.metadata.exif);
    }
  }

  void describe_inks(const LoadRequest& request) {
    const auto icc = jpeg_profile(*jpeg_);
    info_.metadata.file.colour_model = ColourModel::cmyk;
    info_.metadata.file.model_profile = icc;
    if (request.params.has("data") && request.params.boolean("data")) {
      info_.format = {.colours = 4, .light = Light::data, .type = SampleType::u8};
    } else {
      to_rgb_.emplace(icc, info_.format, request.warn);
    }
  }

  std::shared_ptr<ByteSource> file_;
  /// It reads the header, and then goes on to the first band.
  std::unique_ptr<JpegDecoder> jpeg_;
  int divisor_;
  std::int64_t pictures_ = 1;
  ImageInfo info_;
  std::optional<CmykToRgb> to_rgb_;
  /// The rows at which decoding can begin, and how many rows of the image lie from one to the next.
  std::optional<JpegEntries> entries_;
  std::int64_t entry_rows_ = 1;

  std::mutex mutex_;
  /// The decoder that last finished a band, in case the band below is asked for next.
  std::optional<JpegCursor> resting_;
};

}  // namespace

std::unique_ptr<Reader> open_jpeg(const LoadRequest& request) { return std::make_unique<JpegReader>(request); }

}  // namespace kiln::io
