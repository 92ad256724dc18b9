#pragma once

#include <kiln/engine/colour.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace kiln {

/// How one channel of a pixel is stored, in the machine's byte order. Ops compute in float whatever it is.
enum class SampleType : std::uint8_t { u8, i8, u16, i16, u32, i32, f16, f32, f64 };

/// Colour is proportional to light or bent by its space's curve. Data has no curve, no alpha and its own units.
enum class Light : std::uint8_t { linear, encoded, data };

/// Whether there is an alpha channel, and whether the colours have been multiplied by it.
enum class Alpha : std::uint8_t { none, straight, premultiplied };

/// The order of a pixel's channels in memory. Without alpha the A is left out, and grey has one channel for R, G and B.
enum class ChannelOrder : std::uint8_t { rgba, bgra, argb, abgr };

/// In bytes.
constexpr std::size_t size_of(SampleType type) {
  constexpr std::array<std::size_t, 9> sizes{1, 1, 2, 2, 4, 4, 2, 4, 8};
  return sizes.at(static_cast<std::size_t>(type));
}

/// False for the floating-point types.
constexpr bool is_integer(SampleType type) { return type < SampleType::f16; }

/// The layout and meaning of interleaved pixels.
struct KILN_API Format {
  /// Colour has 1 (grey) or 3 (RGB), and data 1 to 4. Alpha is not counted here.
  int colours = 3;
  Alpha alpha = Alpha::none;
  Light light = Light::linear;
  /// Integer colour spans 0 to 1 over the type's positive range. Integer data counts in ones.
  SampleType type = SampleType::f32;
  /// Null stands for sRGB.
  std::shared_ptr<const ColourSpace> space{};
  /// For data only: a value is its sample times `scale` plus `offset`.
  double scale = 1, offset = 0;
  /// For colour only. It describes stored pixels: an op sees `rgba`, whatever its input is stored in.
  ChannelOrder order = ChannelOrder::rgba;

  /// sRGB in bytes, with straight alpha: what most programs and libraries hold.
  static Format grey8() { return {.colours = 1, .light = Light::encoded, .type = SampleType::u8}; }
  static Format rgb8() { return srgb8(Alpha::none, ChannelOrder::rgba); }
  static Format rgba8() { return srgb8(Alpha::straight, ChannelOrder::rgba); }
  static Format bgr8() { return srgb8(Alpha::none, ChannelOrder::bgra); }
  static Format bgra8() { return srgb8(Alpha::straight, ChannelOrder::bgra); }

  bool is_data() const { return light == Light::data; }
  bool has_alpha() const { return alpha != Alpha::none; }
  /// With alpha.
  int channels() const { return colours + (has_alpha() ? 1 : 0); }
  std::size_t pixel_bytes() const { return size_of(type) * static_cast<std::size_t>(channels()); }
  /// `space`, or sRGB.
  const ColourSpace& colour_space() const;

  /// The same channels as floats to compute on. Data stays data, and an image without alpha gains none.
  Format working(Light wanted_light, Alpha wanted_alpha) const;

  /// Whether the same bytes mean the same in both. Fields that do not apply are ignored.
  friend KILN_API bool operator==(const Format& a, const Format& b);

private:
  static Format srgb8(Alpha alpha, ChannelOrder order) {
    return {.alpha = alpha, .light = Light::encoded, .type = SampleType::u8, .order = order};
  }
};

/// The channels of a pixel of this colour, as floats in the given format; the rest are 0.
KILN_API std::array<float, 4> samples_of(const Colour& colour, const Format& format);

/// As "u8".
KILN_API std::string to_string(SampleType type);
/// As "RGBA u8 encoded" or "1-channel i16 data".
KILN_API std::string to_string(const Format& format);

}  // namespace kiln
