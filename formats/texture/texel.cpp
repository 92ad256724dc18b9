#include "formats/texture/texel.hpp"

#include "formats/integers.hpp"

#include <kiln/support/words.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <limits>

namespace kiln::io {
namespace {

constexpr int half_mantissa_bits = 10, half_exponent_bits = 5;

bool has_sign(Coding coding) { return coding == Coding::snorm || coding == Coding::sint; }
bool is_fraction(Coding coding) { return coding == Coding::unorm || coding == Coding::snorm || coding == Coding::srgb; }

/// The greatest integer that a field holds.
std::int64_t greatest_in(const TexelField& field) {
  return (std::int64_t{1} << (field.bits - (has_sign(field.coding) ? 1 : 0))) - 1;
}

std::int64_t integer_in(std::uint64_t word, const TexelField& field) {
  const std::uint64_t at_top = word << (64 - field.first_bit - field.bits);
  if (has_sign(field.coding)) return static_cast<std::int64_t>(at_top) >> (64 - field.bits);
  return static_cast<std::int64_t>(at_top >> (64 - field.bits));
}

/// Calls `convert(word, field)` for each sample.
template <class Sample, class Convert>
void unpack_fields(const Texel& texel, std::span<const std::byte> stored, std::byte* samples, const Convert& convert) {
  const std::size_t step = texel.bytes();
  for (std::size_t at = 0; at < stored.size(); at += step) {
    std::uint64_t word = 0;
    std::memcpy(&word, &stored[at], step);
    for (const TexelField& field : texel.fields) {
      const auto sample = static_cast<Sample>(convert(word, field));
      std::memcpy(samples, &sample, sizeof sample);
      samples += sizeof sample;
    }
  }
}

template <class Sample>
void unpack_integers(const Texel& texel, std::span<const std::byte> stored, std::byte* samples) {
  unpack_fields<Sample>(texel, stored, samples, [](std::uint64_t word, const TexelField& field) {
    constexpr std::int64_t full = std::numeric_limits<Sample>::max();
    const std::int64_t number = integer_in(word, field), most = greatest_in(field);
    if (most == full || !is_fraction(field.coding)) return number;
    // The two least signed numbers both stand for -1.
    const std::int64_t size = (std::min(std::abs(number), most) * full + most / 2) / most;
    return number < 0 ? -size : size;
  });
}

/// A float of 10 or 11 bits is a half float without its sign and its last digits.
std::int64_t half_of_small_float(std::uint64_t word, const TexelField& field) {
  return integer_in(word, field) << (half_exponent_bits + half_mantissa_bits - field.bits);
}

/// The value is the field times 2^(exponent - 24), which a half float always holds exactly.
std::uint64_t half_of_shared_exponent(std::uint64_t word, const TexelField& field) {
  const auto mantissa = static_cast<std::uint64_t>(integer_in(word, field));
  const std::uint64_t exponent = word >> (32 - half_exponent_bits);
  if (mantissa == 0) return 0;
  const auto shift = std::min<std::uint64_t>(half_mantissa_bits + 1 - std::bit_width(mantissa), exponent);
  // A mantissa whose leading 1 reaches the exponent's bits adds the 1 that a normal number needs there.
  return ((exponent - shift) << half_mantissa_bits) + (mantissa << shift);
}

float float_of_field(std::uint64_t word, const TexelField& field) {
  const std::int64_t number = integer_in(word, field);
  if (field.coding == Coding::sfloat) return std::bit_cast<float>(static_cast<std::uint32_t>(number));
  const double divisor = is_fraction(field.coding) ? static_cast<double>(greatest_in(field)) : 1;
  return static_cast<float>(std::max(static_cast<double>(number) / divisor, -1.0));
}

template <class Sample>
void swizzle_samples(std::string_view swizzle, int channels, Sample one, std::span<const std::byte> from,
                     std::byte* to) {
  constexpr std::string_view sources = "rgba01";
  std::array<std::size_t, 4> picks{};
  std::ranges::transform(swizzle, picks.begin(), [&](char letter) { return sources.find(letter); });
  const std::array<Sample, 2> constants{0, one};
  const std::size_t step = channels * sizeof(Sample);
  // A channel at a time, so that the inner loop has no choice to make.
  for (std::size_t channel = 0; channel < swizzle.size(); ++channel) {
    const bool constant = picks[channel] >= 4;
    const std::byte* source = constant ? reinterpret_cast<const std::byte*>(&constants.at(picks[channel] - 4))
                                       : from.data() + picks[channel] * sizeof(Sample);
    const std::size_t source_step = constant ? 0 : step;
    for (std::size_t pixel = 0, count = from.size() / step; pixel < count; ++pixel) {
      std::memcpy(to + (pixel * swizzle.size() + channel) * sizeof(Sample), source + pixel * source_step,
                  sizeof(Sample));
    }
  }
}

/// For a texel such as BGRA, whose samples are bytes in another order: the swizzle that sorts them. Otherwise empty.
std::string swizzle_of_bytes(const Texel& texel) {
  if (texel.bytes() > 4 || size_of(texel.type()) > 1) return {};
  std::string swizzle;
  for (const TexelField& field : texel.fields) {
    if (field.bits != 8 || field.first_bit % 8 != 0) return {};
    swizzle += plain_swizzle(4)[field.first_bit / 8];
  }
  return swizzle;
}

}  // namespace

Texel Texel::of(std::string_view layout, Coding coding) {
  if (coding == Coding::uscaled) coding = Coding::uint;
  if (coding == Coding::sscaled) coding = Coding::sint;
  constexpr std::string_view order = "RGBAS";
  Texel texel{.fields = std::vector<TexelField>(order.size())};
  for (const std::string_view part : words_of(layout)) {
    const auto bits = static_cast<int>(read_whole_number(part.substr(1)).value_or(0));
    if (const std::size_t channel = order.find(part[0]); channel != std::string_view::npos) {
      texel.fields[channel] = {texel.bits, bits, part[0] == 'S' ? Coding::uint : coding};
    }
    if (part[0] == 'E') texel.shared_exponent = true;
    texel.bits += bits;
  }
  std::erase(texel.fields, TexelField{});
  return texel;
}

Texel Texel::of(SampleType type, int channels, Coding coding) {
  const auto bits = static_cast<int>(8 * size_of(type));
  Texel texel{.bits = bits * channels};
  for (int channel = 0; channel < channels; ++channel) texel.fields.push_back({channel * bits, bits, coding});
  return texel;
}

Texel Texel::of(BlockFormat format, Coding coding) {
  Texel texel = of(SampleType::u8, 4, coding);
  if (format == BlockFormat::bc4) texel = of(SampleType::u8, 1, coding);
  if (format == BlockFormat::bc5) texel = of(SampleType::u8, 2, coding);
  if (format == BlockFormat::bc6h) texel = of(SampleType::f16, 3, coding);
  texel.bits = static_cast<int>(8 * block_bytes(format));
  texel.compression = format;
  return texel;
}

Texel Texel::opaque_bc1(Coding coding) {
  Texel texel = of(BlockFormat::bc1, coding);
  texel.fields.pop_back();
  return texel;
}

Texel Texel::decoded() const {
  if (!compression) return *this;
  return of(type(), channels(), coding() == Coding::ufloat ? Coding::sfloat : coding());
}

SampleType Texel::type() const {
  using enum SampleType;
  const int widest = std::ranges::max(fields, {}, &TexelField::bits).bits;
  const bool alike = std::ranges::count(fields, coding(), &TexelField::coding) == channels();
  if (widest > 32) return f64;
  if (!alike || (is_fraction(coding()) && widest > 16)) return f32;
  if (coding() == Coding::ufloat || coding() == Coding::sfloat) return widest > 16 ? f32 : f16;
  if (widest > 16) return has_sign(coding()) ? i32 : u32;
  if (widest > 8) return has_sign(coding()) ? i16 : u16;
  return has_sign(coding()) ? i8 : u8;
}

bool Texel::is_samples() const {
  return is_integer(type()) != (coding() == Coding::sfloat) && *this == of(type(), channels(), coding());
}

std::uint64_t Texel::unit_sample() const {
  constexpr std::uint64_t half_one = 0x3c00;
  if (type() == SampleType::f16) return half_one;
  if (type() == SampleType::f32) return std::bit_cast<std::uint32_t>(1.0f);
  if (type() == SampleType::f64) return std::bit_cast<std::uint64_t>(1.0);
  return is_plain_integer() ? 1 : greatest_in(of(type(), 1, coding()).fields.front());
}

void unpack_texels(const Texel& texel, std::span<const std::byte> stored, std::byte* samples) {
  if (const std::string swizzle = swizzle_of_bytes(texel); !swizzle.empty()) {
    return swizzle_pixels(texel, swizzle, static_cast<int>(texel.bytes()), stored, samples);
  }
  switch (texel.type()) {
    case SampleType::u8:
      return unpack_integers<std::uint8_t>(texel, stored, samples);
    case SampleType::i8:
      return unpack_integers<std::int8_t>(texel, stored, samples);
    case SampleType::u16:
      return unpack_integers<std::uint16_t>(texel, stored, samples);
    case SampleType::i16:
      return unpack_integers<std::int16_t>(texel, stored, samples);
    case SampleType::u32:
      return unpack_integers<std::uint32_t>(texel, stored, samples);
    case SampleType::i32:
      return unpack_integers<std::int32_t>(texel, stored, samples);
    case SampleType::f16:
      if (texel.shared_exponent) return unpack_fields<std::uint16_t>(texel, stored, samples, half_of_shared_exponent);
      return unpack_fields<std::uint16_t>(texel, stored, samples, half_of_small_float);
    case SampleType::f32:
      return unpack_fields<float>(texel, stored, samples, float_of_field);
    case SampleType::f64:
      std::ranges::copy(stored, samples);
      return widen_to_doubles({samples, stored.size()},
                              has_sign(texel.coding()) ? Widened::from_i64 : Widened::from_u64);
  }
}

void swizzle_pixels(const Texel& texel, std::string_view swizzle, int channels, std::span<const std::byte> from,
                    std::byte* to) {
  const std::uint64_t one = texel.unit_sample();
  switch (size_of(texel.type())) {
    case 1:
      return swizzle_samples(swizzle, channels, static_cast<std::uint8_t>(one), from, to);
    case 2:
      return swizzle_samples(swizzle, channels, static_cast<std::uint16_t>(one), from, to);
    case 4:
      return swizzle_samples(swizzle, channels, static_cast<std::uint32_t>(one), from, to);
    default:
      return swizzle_samples(swizzle, channels, one, from, to);
  }
}

}  // namespace kiln::io
