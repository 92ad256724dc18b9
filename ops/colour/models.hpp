#pragma once

#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

#include <vector>

// The ways to describe a colour that ops work in. The engine converts to each, as it does to any colour space.

namespace kiln::colour {

/// The channels of the node's input in this light, with straight alpha. Throws Error if it is data.
Format colour_input(const Expansion& node, Light light);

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

/// From a pixel of `relative_xyz`.
template <class F>
Lab<F> lab_of(const Rgba<F>& xyz) {
  const Rgba<F> f = map_rgb(xyz, [](const F& t) {
    return where(t > lab_knee * lab_knee * lab_knee, pow(t, 1.0f / 3), t * (1 / lab_slope) + lab_foot);
  });
  return {116 * f.g - 16, 500 * (f.r - f.g), 200 * (f.g - f.b)};
}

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

}  // namespace kiln::colour
