#pragma once

#include <kiln/engine/export.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// A colour in linear light with sRGB's primaries and straight alpha.
struct Colour {
  float r = 0, g = 0, b = 0, a = 1;

  bool is_grey() const { return r == g && g == b; }
  friend bool operator==(const Colour&, const Colour&) = default;
};

/// Reads `#rgb`, `#rgba`, `#rrggbb`, `#rrggbbaa` and CSS names, which are sRGB-encoded, and `rgb()`, `rgba()` and
/// `cmyk()`, of which the first two are linear on a scale of 0 to 1. Throws Error on anything else.
KILN_API Colour parse_colour(std::string_view text);

/// Maps an encoded value v to linear light. The default is sRGB's curve.
struct ToneCurve {
  /// ICC's parametric form: (a v + b)^gamma + e from v = d upward, and c v + f below.
  float gamma = 2.4f, a = 1 / 1.055f, b = 0.055f / 1.055f, c = 1 / 12.92f, d = 0.04045f, e = 0, f = 0;
  /// When not empty, replaces the formula: rising samples at even steps of v from 0 to 1.
  std::vector<float> table{};

  /// v^gamma.
  static ToneCurve power(float gamma) { return {gamma, 1, 0, 0, 0, 0, 0, {}}; }
  friend bool operator==(const ToneCurve&, const ToneCurve&) = default;
};

/// What the numbers of a colour image mean. The default is sRGB.
struct ColourSpace {
  /// For people to read.
  std::string name = "sRGB";
  /// From linear RGB to XYZ under D50, row by row. The middle row holds the luminance weights.
  std::array<float, 9> to_xyz{0.43603486f, 0.38511667f, 0.14305137f, 0.22248794f, 0.71690387f,
                              0.06060826f, 0.01391588f, 0.09706051f, 0.71392894f};
  ToneCurve curve{};
  /// The profile that this was read from, to be saved again; empty when there was none.
  std::vector<std::byte> icc{};

  friend bool operator==(const ColourSpace&, const ColourSpace&) = default;
};

/// Whether the space has an RGB profile that its matrix and curve only approximate: one that is made of lookup tables,
/// or that has a curve for each channel.
KILN_API bool needs_table(const ColourSpace& space);

}  // namespace kiln
