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

enum class Alpha : std::uint8_t { none, straight, premultiplied };

constexpr std::size_t size_of(SampleType type) {
  constexpr std::array<std::size_t, 9> sizes{1, 1, 2, 2, 4, 4, 2, 4, 8};
  return sizes.at(static_cast<std::size_t>(type));
}

constexpr bool is_integer(SampleType type) { return type < SampleType::f16; }

/// The layout and meaning of interleaved pixels.
struct Format {
  /// Colour has 1 (grey) or 3 (RGB), and data 1 to 4. Alpha is not counted here, and is stored last.
  int colours = 3;
  Alpha alpha = Alpha::none;
  Light light = Light::linear;
  /// Integer colour spans 0 to 1 over the type's positive range. Integer data counts in ones.
  SampleType type = SampleType::f32;
  /// Null stands for sRGB.
  std::shared_ptr<const ColourSpace> space;
  /// For data only: a value is its sample times `scale` plus `offset`.
  double scale = 1, offset = 0;

  bool is_data() const { return light == Light::data; }
  bool has_alpha() const { return alpha != Alpha::none; }
  int channels() const { return colours + (has_alpha() ? 1 : 0); }
  std::size_t pixel_bytes() const { return size_of(type) * static_cast<std::size_t>(channels()); }
  const ColourSpace& colour_space() const;

  /// The same channels as floats to compute on. Data stays data, and an image without alpha gains none.
  Format working(Light wanted_light, Alpha wanted_alpha) const;

  friend bool operator==(const Format& a, const Format& b);
};

/// The channels of a pixel of this colour, as floats in the given format; the rest are 0.
std::array<float, 4> samples_of(const Colour& colour, const Format& format);

/// As "u8".
std::string to_string(SampleType type);
/// As "RGBA u8 encoded" or "1-channel i16 data".
std::string to_string(const Format& format);

}  // namespace kiln
