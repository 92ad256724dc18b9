#include "ops/io/tiff/photometric.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kiln::io {

TiffPhotometric::TiffPhotometric(const TiffHandle& tiff, const Choices& choices, const Warn& warn) : layout_(tiff) {
  if (layout_.samples < colour_samples())
    throw Error("the TIFF header has too few samples per pixel for its kind of colour");
  const bool data = choices.sample || choices.data.value_or(looks_like_data(tiff, choices.in_volume));
  if (!data) {
    prepare_colour(tiff, warn);
    return;
  }
  first_ = choices.sample.value_or(0);
  kept_ = choices.sample ? 1 : layout_.samples;
  if (kept_ > 4) {
    throw Error(
        fmt::format("the file has {} channels: choose one with `load channel=N` or `--set input.channel=N`, from "
                    "channel=0 to channel={}",
                    kept_, kept_ - 1));
  }
  format_ = {.colours = kept_, .light = Light::data, .type = layout_.sample_type()};
}

int TiffPhotometric::colour_samples() const {
  if (layout_.photometric == PHOTOMETRIC_SEPARATED) return 4;
  return layout_.photometric == PHOTOMETRIC_RGB ? 3 : 1;
}

Alpha TiffPhotometric::declared_alpha(const TiffHandle& tiff) const {
  const int extras = layout_.samples - colour_samples();
  if (extras == 0) return Alpha::none;
  const auto kinds = tiff.list<std::uint16_t, std::uint16_t>(TIFFTAG_EXTRASAMPLES);
  const int kind = kinds.empty() ? EXTRASAMPLE_UNSPECIFIED : kinds.front();
  if (kind == EXTRASAMPLE_ASSOCALPHA) return Alpha::premultiplied;
  // Many programs leave the fourth sample of RGBA unexplained.
  const bool implied = extras == 1 && layout_.photometric == PHOTOMETRIC_RGB;
  return kind == EXTRASAMPLE_UNASSALPHA || implied ? Alpha::straight : Alpha::none;
}

bool TiffPhotometric::looks_like_data(const TiffHandle& tiff, bool in_volume) const {
  if (layout_.photometric == PHOTOMETRIC_PALETTE) {
    return in_volume &&
           std::string_view{tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION).value_or("")}.starts_with("ImageJ=");
  }
  if (!tiff.bytes(TIFFTAG_ICCPROFILE).empty()) return false;
  const auto type = layout_.sample_type();
  if (layout_.sample_format == SAMPLEFORMAT_INT || type == SampleType::u32) return true;
  if (!is_grey() || declared_alpha(tiff) != Alpha::none) return false;
  return layout_.samples > 1 || type == SampleType::u16 || in_volume;
}

void TiffPhotometric::prepare_colour(const TiffHandle& tiff, const Warn& warn) {
  const auto icc = tiff.bytes(TIFFTAG_ICCPROFILE);
  const auto type = layout_.sample_type();
  format_ = {.colours = is_grey() ? 1 : 3, .alpha = declared_alpha(tiff), .light = Light::encoded, .type = type};
  kept_ = colour_samples() + (format_.has_alpha() ? 1 : 0);
  if (kept_ < layout_.samples) {
    warn(fmt::format("only {} of its {} channels are colour or alpha; `load channel=N` reads any other", kept_,
                     layout_.samples));
  }

  if (layout_.photometric == PHOTOMETRIC_PALETTE) {
    prepare_palette(tiff);
  } else if (layout_.sample_format == SAMPLEFORMAT_UINT) {
    stretched_ = layout_.photometric == PHOTOMETRIC_MINISWHITE || layout_.bits != 8 * size_of(type);
  }

  if (layout_.photometric == PHOTOMETRIC_SEPARATED) {
    if (type != SampleType::u8 && type != SampleType::u16)
      throw Error("CMYK is read only with 8 or 16 bits per sample");
    inks_.emplace(icc, format_, warn);
  } else if (!icc.empty() && !layout_.converted) {
    format_.space = space_of_profile(icc, format_.colours, warn);
  }
  if (!is_integer(type) && (!format_.space || format_.space->curve == ToneCurve::power(1)))
    format_.light = Light::linear;
}

void TiffPhotometric::prepare_palette(const TiffHandle& tiff) {
  std::array<const std::uint16_t*, 3> maps{};
  if (layout_.bits > 16 || TIFFGetField(tiff, TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) == 0) {
    throw Error("the TIFF file lacks its palette");
  }
  std::vector<std::uint16_t> colours(std::size_t{3} << layout_.bits);
  for (std::size_t i = 0; i < colours.size(); ++i) colours[i] = maps[i % 3][i / 3];

  // Entries have 16 bits, but most hold 8: as they are, in the high byte, or in both bytes.
  const bool unscaled = std::ranges::max(colours) < 256;
  const bool shifted = std::ranges::all_of(colours, [](int value) { return value % 256 == 0 || value % 257 == 0; });
  if (layout_.bits <= 8 && (unscaled || shifted || format_.has_alpha())) {
    format_.type = SampleType::u8;
    for (const auto value : colours) palette_.push_back(static_cast<std::byte>(unscaled ? value : value >> 8));
  } else {
    format_.type = SampleType::u16;
    const auto bytes = std::as_bytes(std::span{colours});
    palette_.assign(bytes.begin(), bytes.end());
  }
}

template <class Sample>
void TiffPhotometric::stretch(Sample* samples, std::size_t width) const {
  const std::uint64_t most = (std::uint64_t{1} << layout_.bits) - 1, full = std::numeric_limits<Sample>::max();
  const std::size_t count = width * kept_;
  if (layout_.photometric == PHOTOMETRIC_MINISWHITE) {
    for (std::size_t i = 0; i < count; i += kept_) samples[i] = static_cast<Sample>(most - samples[i]);
  }
  if (most == full) return;
  const double factor = static_cast<double>(full) / static_cast<double>(most);
  for (std::size_t i = 0; i < count; ++i) samples[i] = static_cast<Sample>(std::llrint(samples[i] * factor));
}

template <class Index>
void TiffPhotometric::look_up(const Index* indices, std::byte* pixels, std::size_t width) const {
  const std::size_t entry = 3 * size_of(format_.type), step = format_.pixel_bytes();
  const std::uint32_t most = (1U << layout_.bits) - 1;
  for (std::size_t x = 0; x < width; ++x, indices += kept_, pixels += step) {
    std::copy_n(&palette_[indices[0] * entry], entry, pixels);
    if (!format_.has_alpha()) continue;
    const auto alpha = static_cast<Index>(std::uint32_t{indices[1]} * std::numeric_limits<Index>::max() / most);
    std::memcpy(pixels + entry, &alpha, sizeof alpha);
  }
}

void TiffPhotometric::convert_row(const std::byte* samples, std::byte* pixels, std::size_t width) {
  const std::size_t size = size_of(layout_.sample_type()), kept_bytes = kept_ * size;
  const bool indirect = inks_ || !palette_.empty();
  if (indirect) row_.resize(width * kept_bytes);
  std::byte* kept = indirect ? row_.data() : pixels;

  if (kept_ == layout_.samples) {
    std::memcpy(kept, samples, width * kept_bytes);
  } else {
    for (std::size_t x = 0; x < width; ++x) {
      std::memcpy(kept + x * kept_bytes, samples + (x * layout_.samples + first_) * size, kept_bytes);
    }
  }
  if (stretched_ && size == 1) stretch(reinterpret_cast<std::uint8_t*>(kept), width);
  if (stretched_ && size == 2) stretch(reinterpret_cast<std::uint16_t*>(kept), width);
  if (stretched_ && size == 4) stretch(reinterpret_cast<std::uint32_t*>(kept), width);
  if (inks_) (*inks_)(kept, pixels, width);
  if (!palette_.empty() && size == 1) look_up(reinterpret_cast<const std::uint8_t*>(kept), pixels, width);
  if (!palette_.empty() && size == 2) look_up(reinterpret_cast<const std::uint16_t*>(kept), pixels, width);
}

}  // namespace kiln::io
