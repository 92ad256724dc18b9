#include "formats/pnm/read.hpp"

#include "formats/pnm/header.hpp"

#include <fmt/format.h>
#include <kiln/formats/byte_stream.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/support/words.hpp>

#include <cstring>
#include <limits>
#include <utility>

namespace kiln::io {
namespace {

constexpr int most_pnm_channels = 4;

std::int64_t count_pnm_images(const std::shared_ptr<ByteSource>& file) {
  ByteStream stream{file};
  std::int64_t count = 1;
  while (skip_to_next_pnm(stream, read_pnm_header(stream))) ++count;
  return count;
}

/// How many samples of a tuple its type gives a meaning, or 0 if it is no type of picture. Any others are not alpha.
int picture_samples(std::string_view tuple_type) {
  constexpr std::string_view alpha = "_ALPHA";
  const int alphas = tuple_type.ends_with(alpha) ? 1 : 0;
  tuple_type.remove_suffix(alphas * alpha.size());
  if (tuple_type == "BLACKANDWHITE" || tuple_type == "GRAYSCALE") return 1 + alphas;
  if (tuple_type == "RGB") return 3 + alphas;
  return tuple_type == "CMYK" ? 4 + alphas : 0;
}

class PnmReader final : public Reader {
public:
  explicit PnmReader(const LoadRequest& request) : stream_(request.source), images_(count_pnm_images(request.source)) {
    for (const auto* name : {"time", "level"}) chosen_index(request.params, name, 1);
    for (auto before = chosen_frame(request, images_, "image"); before > 0; --before) {
      skip_to_next_pnm(stream_, read_pnm_header(stream_));
    }
    header_ = read_pnm_header(stream_);
    start_ = stream_.offset();
    info_.bounds = checked_bounds(header_.width, header_.height);
    info_.metadata = header_.metadata;
    choose_samples(request);
    heed_mark(request.params);
    if (info_.format.is_data() && !header_.is_float()) info_.metadata.full_scale = header_.maximum;
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return !header_.is_text(); }

  FileContents contents() const override {
    std::vector<std::string> unread{its_other(images_ - 1, "image"), its_other(header_.samples - samples_, "channel")};
    std::erase(unread, "");
    return {.unread = fmt::format("{}", fmt::join(unread, " and "))};
  }

  void read(const Pixels& band) override {
    const bool is_direct = !inks_ && samples_ == header_.samples;
    if (!is_direct) tuples_.resize(header_.width * header_.samples * size_of(header_.type()));
    for (auto y = band.region.y; y < band.region.bottom(); ++y) {
      read_tuples(y, is_direct ? band.row(y) : tuples_.data());
      if (is_direct) continue;
      pick_samples(inks_ ? tuples_.data() : band.row(y));
      if (inks_) (*inks_)(tuples_.data(), band.row(y), header_.width);
    }
  }

private:
  /// The channel that `load` asks for; or else the picture, if the tuples hold one; or else all samples, as data.
  void choose_samples(const LoadRequest& request) {
    const Params& load = request.params;
    const auto depth = static_cast<int>(header_.samples);
    const int picture = picture_samples(header_.tuple_type);
    if (picture > depth) {
      throw Error(fmt::format("the PAM file has a DEPTH of {}, too few for {}", depth, in_quotes(header_.tuple_type)));
    }
    const bool is_data = picture == 0 || (load.has("data") ? load.boolean("data") : header_.is_float_data);
    const bool is_cmyk = picture > 0 && header_.tuple_type.starts_with("CMYK");
    const bool has_choice = depth > most_pnm_channels || picture != depth;
    const bool picks_one = has_choice && (load.has("channel") || (is_data && depth > most_pnm_channels));
    first_sample_ = picks_one || load.has("channel") ? chosen_index(load, "channel", has_choice ? depth : 1) : 0;
    samples_ = picks_one ? 1 : (is_data ? depth : picture);
    info_.format = {.colours = static_cast<int>(samples_), .light = Light::data, .type = header_.type()};
    // Inks on another scale than their type's could not be copied as they are.
    const bool has_plain_inks = is_cmyk && depth == 4 && !picks_one && header_.spans_its_type();
    if (has_plain_inks) info_.metadata.file.colour_model = ColourModel::cmyk;
    // Under data=false, integers are stretched to their type's range even if they are no picture.
    if ((is_data || picks_one) && (!load.has("data") || load.boolean("data"))) return;

    const bool has_inks = is_cmyk && !picks_one;
    if (has_inks) --info_.format.colours;
    info_.format = as_colour(info_.format);
    if (has_inks) inks_.emplace(std::span<const std::byte>{}, info_.format, request.warn);
    if (!picks_one && samples_ < header_.samples) {
      request.warn(fmt::format("`load channel=N` reads the channels from {} on, which {} leaves out", samples_,
                               in_quotes(header_.tuple_type)));
    }
  }

  /// kiln writes bits or a type's whole range, so a mark beside another maximum was copied by some other program.
  /// Whether the samples are stretched depends on the mark, so it cannot wait for `load`.
  void heed_mark(const Params& load) {
    std::string& mark = info_.metadata.file.mark;
    const bool is_ours = header_.is_bitmap() || header_.spans_its_type();
    if (!is_ours || inks_ || (load.has("data") && !load.boolean("data"))) mark.clear();
    if (!header_.is_bitmap()) return;
    apply_mark(std::exchange(mark, {}), info_);
    info_.format.scale = 1;
  }

  void read_tuples(std::int64_t y, std::byte* row) {
    if (header_.is_bitmap()) {
      read_bits(y, row);
    } else if (header_.is_float()) {
      read_binary(info_.bounds.height - 1 - y, row);
    } else if (header_.type() == SampleType::u8) {
      read_integers(y, reinterpret_cast<std::uint8_t*>(row));
    } else {
      read_integers(y, reinterpret_cast<std::uint16_t*>(row));
    }
  }

  /// `row` may be where the tuples are.
  void pick_samples(std::byte* row) const {
    const std::size_t size = size_of(header_.type());
    for (std::size_t x = 0; x < header_.width; ++x) {
      std::memmove(row + x * samples_ * size, &tuples_[(x * header_.samples + first_sample_) * size], samples_ * size);
    }
  }

  void read_binary(std::int64_t y, std::byte* row) const {
    const std::span bytes{row, header_.row_bytes()};
    stream_.source().read(start_ + y * bytes.size(), bytes);
    if (header_.order != std::endian::native) swap_bytes(bytes, size_of(header_.type()));
  }

  /// A set bit is black.
  void read_bits(std::int64_t y, std::byte* row) {
    const std::byte white = info_.format.is_data() ? std::byte{1} : std::byte{255};
    bits_.resize(header_.row_bytes());
    if (!header_.is_text()) read_binary(y, bits_.data());
    for (std::size_t x = 0; x < header_.width; ++x) {
      const bool set =
          header_.is_text() ? next_pnm_bit(stream_) : (std::to_integer<int>(bits_[x / 8]) & 0x80 >> x % 8) != 0;
      row[x] = set ? std::byte{0} : white;
    }
  }

  /// Data keeps its numbers, while colour is stretched to the range of its type.
  template <class Sample>
  void read_integers(std::int64_t y, Sample* row) {
    constexpr std::uint32_t full = std::numeric_limits<Sample>::max();
    const auto maximum = static_cast<std::uint32_t>(header_.maximum);
    const bool is_data = info_.format.is_data();
    if (!header_.is_text()) read_binary(y, reinterpret_cast<std::byte*>(row));
    if (!header_.is_text() && maximum == full) return;
    for (Sample& sample : std::span{row, header_.width * header_.samples}) {
      const std::uint64_t value = header_.is_text() ? next_pnm_number(stream_) : sample;
      if (value > maximum) throw Error(fmt::format("the PNM file has a sample of {}, above its maximum", value));
      sample =
          static_cast<Sample>(is_data ? value : (static_cast<std::uint32_t>(value) * full + maximum / 2) / maximum);
    }
  }

  ByteStream stream_;
  std::int64_t images_;
  PnmHeader header_;
  std::uint64_t start_ = 0;
  /// Which samples of each tuple are read.
  std::uint64_t first_sample_ = 0, samples_ = 0;
  ImageInfo info_;
  std::optional<CmykToRgb> inks_;
  std::vector<std::byte> tuples_, bits_;
};

}  // namespace

std::unique_ptr<Reader> open_pnm(const LoadRequest& request) { return std::make_unique<PnmReader>(request); }

}  // namespace kiln::io
