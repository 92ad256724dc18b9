#include "formats/tiff/colour_models.hpp"

#include <kiln/engine/view.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/formats/primaries.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kiln::io {
namespace {

template <class Index>
TiffRowStep palette_step(std::vector<std::byte> palette, const Format& format, int bits) {
  return [palette = std::move(palette), format, bits](const std::byte* from, std::byte* to, std::size_t width) {
    const auto* indices = reinterpret_cast<const Index*>(from);
    const std::size_t entry = 3 * size_of(format.type), step = format.pixel_bytes();
    const std::uint32_t most = (1U << bits) - 1;
    for (std::size_t x = 0; x < width; ++x, to += step) {
      std::copy_n(&palette[(*indices++ & most) * entry], entry, to);
      if (!format.has_alpha()) continue;
      const auto alpha = static_cast<Index>(std::uint32_t{*indices++} * std::numeric_limits<Index>::max() / most);
      std::memcpy(to + entry, &alpha, sizeof alpha);
    }
  };
}

/// Linear floats whose channels are X, Y and Z, each as a share of the white's.
Format xyz_under(double white_x, double white_y) {
  const auto to_xyz = matrix_of_chromaticities({white_x, white_y, 1, 0, 0, 1, 0, 0});
  return {.space = std::make_shared<const ColourSpace>(ColourSpace{.name = "XYZ", .to_xyz = to_xyz})};
}

void convert_pixels(const std::byte* from, const Format& from_format, std::byte* to, const Format& to_format,
                    std::size_t width) {
  const Region row{.width = static_cast<std::int64_t>(width), .height = 1};
  convert(ConstPixels::packed(from, row, from_format), Pixels::packed(to, row, to_format));
}

/// How a sample's code gives its value.
struct SampleCoding {
  float operator()(float code) const {
    return (code >= first_negative ? code - 2 * first_negative : code) * scale + offset;
  }

  float scale = 1, offset = 0;
  /// For a code in two's complement.
  float first_negative = INFINITY;
};

/// Those of L, a, b and alpha.
std::array<SampleCoding, 4> lab_codings(const TiffColourTags& tags) {
  const TiffLayout& layout = tags.layout;
  if (layout.sample_format == SAMPLEFORMAT_IEEEFP) return {};
  const float codes = std::exp2(static_cast<float>(layout.bits)), most = codes - 1, step = 256 / codes;
  const SampleCoding alpha{1 / most};
  if (layout.photometric == PHOTOMETRIC_CIELAB)
    return {{{100 / most}, {step, 0, codes / 2}, {step, 0, codes / 2}, alpha}};
  if (layout.photometric == PHOTOMETRIC_ICCLAB) return {{{100 * step / 255}, {step, -128}, {step, -128}, alpha}};

  // By default, ITU-T T.42 gives a a range of 170 with 0 in its middle, and b one of 200 with 0 at three eighths.
  std::array<SampleCoding, 4> codings{
      {{100 / most}, {170 / most, -170 / most * codes / 2}, {200 / most, -200 / most * codes * 3 / 8}, alpha}};
  for (std::size_t i = 0; i < std::min<std::size_t>(tags.lab_ranges.size() / 2, 3); ++i) {
    const auto least = static_cast<float>(tags.lab_ranges[2 * i]),
               greatest = static_cast<float>(tags.lab_ranges[2 * i + 1]);
    codings.at(i) = {(greatest - least) / most, least};
  }
  return codings;
}

/// The inverse of the function f in the definition of CIELab.
float from_lab_curve(float f) {
  constexpr float knee = 6.0f / 29;
  return f > knee ? f * f * f : 3 * knee * knee * (f - 4.0f / 29);
}

template <class Sample>
TiffRowStep ycbcr_step(const TiffColourTags& tags) {
  const double most = std::exp2(tags.layout.bits) - 1, middle = (most + 1) / 2;
  const auto luma = tags.luma.size() == 3 && tags.luma[1] > 0 ? tags.luma : std::vector{0.299, 0.587, 0.114};
  std::array<SampleCoding, 3> codings{{{}, {1, static_cast<float>(-middle)}, {1, static_cast<float>(-middle)}}};
  for (std::size_t i = 0; i < 3 && tags.reference_codes.size() == 6; ++i) {
    const double black = tags.reference_codes[2 * i], white = tags.reference_codes[2 * i + 1];
    const double scale = (i == 0 ? most : middle - 1) / (white - black);
    if (std::isfinite(scale)) codings.at(i) = {static_cast<float>(scale), static_cast<float>(-black * scale)};
  }
  return [=, samples = tags.layout.samples](const std::byte* from, std::byte* to, std::size_t width) {
    std::memcpy(to, from, width * samples * sizeof(Sample));
    const auto rounded = [&](double value) { return static_cast<Sample>(std::lrint(std::clamp(value, 0.0, most))); };
    for (auto* pixel = reinterpret_cast<Sample*>(to); width-- > 0; pixel += samples) {
      const double y = codings[0](pixel[0]);
      const double blue = y + codings[1](pixel[1]) * (2 - 2 * luma[2]),
                   red = y + codings[2](pixel[2]) * (2 - 2 * luma[0]);
      pixel[0] = rounded(red);
      pixel[1] = rounded((y - luma[0] * red - luma[2] * blue) / luma[1]);
      pixel[2] = rounded(blue);
    }
  };
}

}  // namespace

TiffConversion conversion_from_palette(const TiffColourTags& tags, Alpha alpha) {
  const int bits = tags.layout.bits;
  const std::size_t stored_entries = tags.palette.size() / 3;
  if (bits > 16 || stored_entries < std::size_t{1} << bits) throw Error("the TIFF file lacks its palette");
  std::vector<std::uint16_t> colours(std::size_t{3} << bits);
  for (std::size_t i = 0; i < colours.size(); ++i) colours[i] = tags.palette[i % 3 * stored_entries + i / 3];

  // Entries have 16 bits, but most hold 8: as they are, in the high byte, or in both bytes.
  const bool unscaled = std::ranges::max(colours) < 256;
  const bool shifted = std::ranges::all_of(colours, [](int value) { return value % 256 == 0 || value % 257 == 0; });
  Format format{.alpha = alpha, .light = Light::encoded, .type = SampleType::u16};
  std::vector<std::byte> palette;
  if (bits <= 8 && (unscaled || shifted || format.has_alpha())) {
    format.type = SampleType::u8;
    for (const auto value : colours) palette.push_back(static_cast<std::byte>(unscaled ? value : value >> 8));
  } else {
    std::ranges::copy(std::as_bytes(std::span{colours}), std::back_inserter(palette));
  }
  const auto step = bits <= 8 ? palette_step<std::uint8_t> : palette_step<std::uint16_t>;
  return {format, step(std::move(palette), format, bits)};
}

TiffConversion conversion_from_lab(const TiffColourTags& tags, int colours, Alpha alpha) {
  using enum SampleType;
  const TiffLayout& layout = tags.layout;
  const bool floats = layout.sample_format == SAMPLEFORMAT_IEEEFP;
  if (!floats && layout.bits != 8 && layout.bits != 16) throw Error("Lab is read only with 8 or 16 bits, or as floats");
  const auto integers = layout.bits == 8 ? u8 : u16;

  constexpr std::array d50{0.3457, 0.3585};
  const auto& white = tags.space.white;
  Format xyz =
      white.size() == 2 && white[0] > 0 && white[1] > 0 ? xyz_under(white[0], white[1]) : xyz_under(d50[0], d50[1]);
  xyz.colours = colours;
  xyz.alpha = alpha == Alpha::none ? Alpha::none : Alpha::straight;
  const Format codes{.colours = xyz.channels(), .light = Light::data, .type = floats ? layout.sample_type() : integers};
  const Format rgb{.colours = colours,
                   .alpha = xyz.alpha,
                   .light = floats ? Light::linear : Light::encoded,
                   .type = floats ? f32 : integers};

  return {rgb, [=, codings = lab_codings(tags), row = std::vector<float>{}](const std::byte* from, std::byte* to,
                                                                            std::size_t width) mutable {
            row.resize(width * xyz.channels());
            auto* bytes = reinterpret_cast<std::byte*>(row.data());
            convert_pixels(from, codes, bytes, as_data(xyz), width);
            for (float* pixel = row.data(); pixel != row.data() + row.size(); pixel += xyz.channels()) {
              const float lightness = (codings[0](pixel[0]) + 16) / 116;
              if (colours == 3) {
                pixel[0] = from_lab_curve(lightness + codings[1](pixel[1]) / 500);
                pixel[2] = from_lab_curve(lightness - codings[2](pixel[2]) / 200);
              }
              pixel[colours / 2] = from_lab_curve(lightness);
              if (xyz.has_alpha()) pixel[colours] = codings[3](pixel[colours]);
            }
            convert_pixels(bytes, xyz, to, rgb, width);
          }};
}

TiffConversion conversion_from_xyz() {
  // LogLuv's white has equal energy.
  return {Format{}, [xyz = xyz_under(1 / 3.0, 1 / 3.0)](const std::byte* from, std::byte* to, std::size_t width) {
            convert_pixels(from, xyz, to, Format{}, width);
          }};
}

TiffRowStep step_from_ycbcr(const TiffColourTags& tags) {
  const auto type = tags.layout.sample_type();
  if (type != SampleType::u8 && type != SampleType::u16) throw Error("YCbCr is read only with up to 16 unsigned bits");
  return type == SampleType::u8 ? ycbcr_step<std::uint8_t>(tags) : ycbcr_step<std::uint16_t>(tags);
}

}  // namespace kiln::io
