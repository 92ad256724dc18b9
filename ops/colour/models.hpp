#pragma once

#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

#include <vector>

// The ways to describe a colour that ops work in. The engine converts to each, as it does to any colour space.

namespace kiln::colour {

/// The channels of the node's input in this light, with straight alpha. Throws Error if it is data.
Format colour_input(const Expansion& node, Light light);

/// The format with red, green and blue if `tints` holds, so that a grey picture can gain colour.
Format coloured_if(bool tints, Format format);

/// Encoded by sRGB's curve, whatever the image's own is. Data stays as it is.
Format with_srgb_curve(const Format& format);

/// A space whose red, green and blue are X, Y and Z over those of white. Grey stays grey, and stands for all three.
Format relative_xyz(const Format& format);

/// Applies a formula to the node's input, in a format that may have another space than the input's.
/// The result is linear, and in the input's space again.
Wire apply_in(Expansion& node, const Format& format, const Formula& formula, std::vector<float> constants);

/// A colour as a formula's Rgba constant, in the light and space of a format.
std::vector<float> rgba_in(Format format, const Colour& colour);

template <class F>
struct Lab {
  F lightness, a, b;
};

/// Where CIE's cube root gives way to a line, and that line.
inline constexpr float lab_knee = 6.0f / 29, lab_slope = 3 * lab_knee * lab_knee, lab_foot = 4.0f / 29;

/// For a positive, normal number. It is within 1e-7 relative, and faster than `pow`.
template <class F>
F cube_root(const F& x) {
  // A float's bits are roughly its logarithm, so minus a third of them gives the root's reciprocal to within 4%.
  constexpr int offset = 0x54a2fa8c;
  const Int<F> third_of_bits = to_int_in_range(to_float(Int<F>{bits_of(x)}) * (1.0f / 3));
  F reciprocal = from_bits(offset - third_of_bits);
  // Newton's method refines that without a division, and then the root itself.
  const F third = x * (1.0f / 3);
  for (int step = 0; step < 2; ++step) reciprocal *= 4.0f / 3 - (third * reciprocal) * (reciprocal * reciprocal);
  const F square = reciprocal * reciprocal, root = x * square;
  return root - (root * root * root - x) * (square * (1.0f / 3));
}

template <class F>
F lab_curve(const F& t) {
  return where(t > lab_knee * lab_knee * lab_knee, cube_root(t), t * (1 / lab_slope) + lab_foot);
}

/// CIE's lightness, on which white is 100.
template <class F>
F lightness_of(const F& luminance) {
  return 116 * lab_curve(luminance) - 16;
}

/// From a pixel of `relative_xyz`.
template <class F>
Lab<F> lab_of(const Rgba<F>& xyz) {
  const Rgba<F> f = map_rgb(xyz, [](const F& t) { return lab_curve(t); });
  return {116 * f.g - 16, 500 * (f.r - f.g), 200 * (f.g - f.b)};
}

/// A colour as a formula's constant.
Lab<Constant> lab_constant(const Colour& colour);

template <class F>
Rgba<F> xyz_of(const Lab<F>& lab, const F& alpha) {
  const F y = (lab.lightness + 16) * (1.0f / 116);
  return map_rgb(Rgba<F>{y + lab.a * (1.0f / 500), y, y - lab.b * (1.0f / 200), alpha},
                 [](const F& f) { return where(f > lab_knee, f * f * f, (f - lab_foot) * lab_slope); });
}

/// Below this a colour is grey, and its hue is rounding noise.
inline constexpr float least_chroma = 1e-3f;

template <class F>
F chroma_of(const Lab<F>& lab) {
  return sqrt(lab.a * lab.a + lab.b * lab.b);
}

template <class F>
F greatest_channel(const Rgba<F>& in) {
  return max(max(in.r, in.g), in.b);
}

template <class F>
F least_channel(const Rgba<F>& in) {
  return min(min(in.r, in.g), in.b);
}

// The hexagonal models. A hue is in turns from red towards yellow, and that of a grey is 0. Their RGB is usually
// encoded, as `with_srgb_curve` gives it.

template <class F>
struct Hsv {
  F hue, saturation, value;
};

template <class F>
struct Hsl {
  F hue, saturation, lightness;
};

template <class F>
F hue_of(const Rgba<F>& in) {
  const F high = greatest_channel(in), range = high - least_channel(in);
  const F offset = where(in.r == high, in.g - in.b, where(in.g == high, in.b - in.r, in.r - in.g));
  const F sixths = where(in.r == high, where(offset < 0, F{6}, 0), where(in.g == high, F{2}, 4)) + offset / range;
  return where(range > 0, sixths * (1.0f / 6), 0);
}

/// The colour of a hue at full saturation and value. The hue may lie outside 0 to 1.
template <class F>
Rgba<F> pure_colour(const F& hue, const F& alpha) {
  const F sixths = fract(hue) * 6;
  return {clamp(abs(sixths - 3) - 1, 0, 1), clamp(2 - abs(sixths - 2), 0, 1), clamp(2 - abs(sixths - 4), 0, 1), alpha};
}

template <class F>
Hsv<F> hsv_of(const Rgba<F>& in) {
  const F high = greatest_channel(in), range = high - least_channel(in);
  const auto tinted = range > 0 && high > 0;
  return {where(tinted, hue_of(in), 0), where(tinted, range / high, 0), high};
}

template <class F>
Rgba<F> rgb_of(const Hsv<F>& hsv, const F& alpha) {
  return map_rgb(pure_colour(hsv.hue, alpha), [&](const F& c) { return hsv.value * (1 - hsv.saturation * (1 - c)); });
}

template <class F>
Hsl<F> hsl_of(const Rgba<F>& in) {
  const F high = greatest_channel(in), low = least_channel(in), range = high - low;
  // This is 1 - |high + low - 1|, without losing the digits of dark colours.
  const F room = min(high + low, (1 - high) + (1 - low));
  return {hue_of(in), where(range > 0 && room != 0, range / room, 0), (high + low) * 0.5f};
}

template <class F>
Rgba<F> rgb_of(const Hsl<F>& hsl, const F& alpha) {
  const F range = 2 * min(hsl.lightness, 1 - hsl.lightness) * hsl.saturation;
  return map_rgb(pure_colour(hsl.hue, alpha), [&](const F& c) { return hsl.lightness + range * (c - 0.5f); });
}

}  // namespace kiln::colour
