#include "formats/bilevel.hpp"
#include "formats/pnm/header.hpp"
#include "formats/pnm/read.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/chunked_writer.hpp>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/notes.hpp>

#include <bit>

namespace kiln::io {
namespace {

/// An extension each. `any` is PGM or PPM, as the image needs.
enum class PnmKind : std::uint8_t { bitmap, grey, colour, any, with_alpha, floats };

/// None of them has a profile, so colour is converted to sRGB.
template <PnmKind Kind>
Format pnm_format(const Format& wanted, const Params& /*save*/) {
  using enum PnmKind;
  const bool narrow = Kind == bitmap || size_of(wanted.type) == 1;
  Format stored{.colours = Kind <= grey ? 1 : (Kind == colour ? 3 : wanted.colours),
                .alpha = Kind == with_alpha && wanted.has_alpha() ? Alpha::straight : Alpha::none,
                .light = Kind == floats ? Light::linear : Light::encoded,
                .type = Kind == floats ? SampleType::f32 : (narrow ? SampleType::u8 : SampleType::u16)};
  if (!wanted.is_data()) return stored;
  if (Kind != with_alpha && (wanted.colours % 2 == 0 || wanted.colours > stored.colours)) {
    throw Error(fmt::format("this kind of PNM cannot hold {} channels of data; save as .pam", wanted.colours));
  }
  stored.light = Light::data;
  return stored;
}

class PnmWriter final : public Writer {
public:
  PnmWriter(const SaveRequest& request, PnmKind kind)
      : file_(request.sink),
        image_(request.levels.front()),
        kind_(kind),
        is_text_(request.params.boolean("ascii")),
        strips_(
            request.levels, strips_of(image_), [this](Chunk& strip) { encode(strip); },
            [this](const Chunk& strip) { store(strip); }) {
    const std::string text = header();
    file_->append(bytes_of(text));
    start_ = text.size();
  }

  void write(std::size_t level, const ConstPixels& band) override { strips_.write(level, band); }
  void finish() override { strips_.finish(); }

private:
  void encode(Chunk& strip) const {
    const std::size_t row_bytes = strip.region.width * image_.format.pixel_bytes(), rows = strip.region.height;
    const auto row = [&](std::size_t y) { return std::span{strip.plain}.subspan(y * row_bytes, row_bytes); };
    const auto append = [&](std::span<const std::byte> bytes) {
      strip.encoded.insert(strip.encoded.end(), bytes.begin(), bytes.end());
    };
    for (std::size_t y = 0; y < rows; ++y) {
      if (kind_ == PnmKind::floats) {
        append(row(rows - 1 - y));
      } else if (is_text_) {
        append(bytes_of(as_text(row(y))));
      } else if (kind_ == PnmKind::bitmap) {
        append(as_bits(row(y)));
      } else {
        if (std::endian::native != std::endian::big) swap_bytes(row(y), size_of(image_.format.type));
        append(row(y));
      }
    }
  }

  /// The rows of PFM run upward.
  void store(const Chunk& strip) const {
    if (kind_ != PnmKind::floats) return file_->append(strip.encoded);
    const std::int64_t pixels_below = (image_.bounds.bottom() - strip.region.bottom()) * strip.region.width;
    file_->write(start_ + pixels_below * image_.format.pixel_bytes(), strip.encoded);
  }

  bool holds_inks() const {
    return image_.format.colours == 4 && image_.metadata.file.colour_model == ColourModel::cmyk;
  }
  bool is_wide() const { return image_.format.type == SampleType::u16; }

  static bool is_black(int sample) { return sample < 128; }

  std::string comments() const {
    if (holds_inks()) return comment_lines(image_.metadata, "");
    if (kind_ != PnmKind::bitmap) return comment_lines(image_.metadata, mark_for(image_, false));
    ImageInfo bits{image_.bounds, image_.format, {.full_scale = 1}};
    bits.format.scale = 1;
    return comment_lines(image_.metadata, mark_for(bits, false));
  }

  std::string_view tuple_type() const {
    constexpr std::array<std::string_view, 4> types{"GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA"};
    return holds_inks() ? "CMYK" : types.at(image_.format.channels() - 1);
  }

  std::string header() const {
    const auto width = image_.bounds.width, height = image_.bounds.height;
    const int channels = image_.format.channels(), maximum = is_wide() ? 65535 : 255;
    if (kind_ == PnmKind::bitmap) return fmt::format("P{}\n{}{} {}\n", is_text_ ? 1 : 4, comments(), width, height);
    if (kind_ == PnmKind::floats) {
      return fmt::format("P{}\n{} {}\n{}{}\n", channels == 1 ? 'f' : 'F', width, height,
                         std::endian::native == std::endian::little ? "-1.0" : "1.0",
                         image_.format.is_data() ? pfm_data_suffix : "");
    }
    if (kind_ == PnmKind::with_alpha) {
      return fmt::format("P7\n{}WIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\nTUPLTYPE {}\nENDHDR\n", comments(), width,
                         height, channels, maximum, tuple_type());
    }
    return fmt::format("P{}\n{}{} {}\n{}\n", (channels == 1 ? 2 : 3) + (is_text_ ? 0 : 3), comments(), width, height,
                       maximum);
  }

  std::string as_text(std::span<const std::byte> row) const {
    // Keeps lines within the format's 70 characters.
    constexpr std::size_t samples_per_line = 9;
    const std::size_t count = row.size() / size_of(image_.format.type);
    std::string text;
    for (std::size_t i = 0; i < count; ++i) {
      const int sample =
          is_wide() ? reinterpret_cast<const std::uint16_t*>(row.data())[i] : std::to_integer<int>(row[i]);
      text += std::to_string(kind_ == PnmKind::bitmap ? static_cast<int>(is_black(sample)) : sample);
      text += (i + 1) % samples_per_line == 0 || i + 1 == count ? '\n' : ' ';
    }
    return text;
  }

  static std::vector<std::byte> as_bits(std::span<const std::byte> row) {
    std::vector<std::byte> bits((row.size() + 7) / 8);
    for (std::size_t x = 0; x < row.size(); ++x) {
      if (is_black(std::to_integer<int>(row[x]))) bits[x / 8] |= std::byte{0x80} >> x % 8;
    }
    return bits;
  }

  std::shared_ptr<ByteSink> file_;
  ImageInfo image_;
  PnmKind kind_;
  bool is_text_;
  std::uint64_t start_ = 0;
  ChunkedWriter strips_;
};

constexpr Param ascii_param{.name = "ascii",
                            .type = ParamType::boolean,
                            .initial = "false",
                            .example = "true",
                            .doc = "Writes the samples of PBM, PGM and PPM as text."};

/// With this, `save` cuts the image into black and white.
constexpr Param one_bit_param = [] {
  Param bitdepth = bitdepth_param;
  bitdepth.choices = "1";
  return bitdepth;
}();

constexpr Param pbm_params[]{ascii_param, one_bit_param}, pnm_text_params[]{ascii_param};

constexpr std::span<const Param> pnm_params(PnmKind kind) {
  if (kind == PnmKind::bitmap) return pbm_params;
  return kind <= PnmKind::any ? pnm_text_params : no_params;
}

/// One reader serves them all, so only `any` has it.
template <PnmKind Kind>
FileFormat pnm_variant(std::string_view name, std::string_view extension) {
  return {.name = name,
          .extensions = extension,
          .recognises = is_pnm,
          .open = Kind == PnmKind::any ? open_pnm : nullptr,
          .stored_format = pnm_format<Kind>,
          .create = [](const SaveRequest& request) -> std::unique_ptr<Writer> {
            return std::make_unique<PnmWriter>(request, Kind);
          },
          .holds_cmyk = Kind == PnmKind::with_alpha,
          .holds_metadata = {.text = Kind != PnmKind::floats},
          .is_lossy = [](const Params& /*save*/) { return Kind == PnmKind::bitmap; },
          .save_params = pnm_params(Kind)};
}

const RegisterFileFormat pbm{pnm_variant<PnmKind::bitmap>("PBM", ".pbm")};
const RegisterFileFormat pgm{pnm_variant<PnmKind::grey>("PGM", ".pgm")};
const RegisterFileFormat ppm{pnm_variant<PnmKind::colour>("PPM", ".ppm")};
const RegisterFileFormat pnm{pnm_variant<PnmKind::any>("PNM", ".pnm")};
const RegisterFileFormat pam{pnm_variant<PnmKind::with_alpha>("PAM", ".pam")};
const RegisterFileFormat pfm{pnm_variant<PnmKind::floats>("PFM", ".pfm")};

}  // namespace
}  // namespace kiln::io
