#include "ops/colour/models.hpp"

#include <limits>
#include <numbers>

namespace kiln::colour {
namespace {

// Each of these formulas gives up to four components of a model, in the place of red, green, blue and alpha.

/// Hue in turns, the saturations of HSV and HSL, and the value.
struct Hexcone {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F high = greatest_channel(in), low = min(min(in.r, in.g), in.b), range = high - low;
    const F offset = where(in.r == high, in.g - in.b, where(in.g == high, in.b - in.r, in.r - in.g));
    const F sixths = where(in.r == high, where(offset < 0, F{6}, 0), where(in.g == high, F{2}, 4)) + offset / range;
    // 1 - |high + low - 1|, without losing the digits of dark colours.
    const F room = min(high + low, (1 - high) + (1 - low));
    const auto tinted = range > 0 && high > 0;
    return {where(tinted, sixths * (1.0f / 6), 0), where(tinted, range / high, 0),
            where(range > 0 && room != 0, range / room, 0), high};
  }
};

struct HslLightness {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return {(greatest_channel(in) + min(min(in.r, in.g), in.b)) * 0.5f, F{0}, F{0}, F{0}};
  }
};

struct Inks {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F paper = greatest_channel(in), scale = where(paper > 0, 1 / paper, 1);
    return {1 - in.r * scale, 1 - in.g * scale, 1 - in.b * scale, min(1 - paper, 1)};
  }
};

struct LabAndChroma {
  template <class F>
  static Rgba<F> pixel(Rgba<F> xyz) {
    const Lab<F> lab = lab_of(xyz);
    return {lab.lightness, lab.a, lab.b, chroma_of(lab)};
  }
};

/// The direction of (x, y), from 0 up to 1. Two halvings of the angle leave so little that Taylor's series is short.
template <class F>
F turns_to(const F& x, const F& y) {
  const auto tangent_of_half = [](const F& tangent) { return tangent / (1 + sqrt(1 + tangent * tangent)); };
  const F t = tangent_of_half(tangent_of_half(min(abs(x), abs(y)) / max(abs(x), abs(y)))), s = t * t;
  const F in_octant = t * (1 - s * (1.0f / 3 - s * (1.0f / 5 - s * (1.0f / 7)))) * (2 * std::numbers::inv_pi_v<float>);
  const F in_quadrant = where(abs(y) > abs(x), 0.25f - in_octant, in_octant);
  const F in_half = where(x < 0, 0.5f - in_quadrant, in_quadrant);
  return where(y < 0, 1 - in_half, in_half);
}

struct LabHue {
  template <class F>
  static Rgba<F> pixel(Rgba<F> xyz) {
    const Lab<F> lab = lab_of(xyz);
    return {where(chroma_of(lab) < least_chroma, 0, turns_to(lab.a, lab.b)), F{0}, F{0}, F{0}};
  }
};

enum class Axes : std::uint8_t { own_curve, srgb_curve, linear, xyz };

/// A weighted sum of the four channels that a model's formula gives, or else of the input's.
struct Component {
  Axes axes;
  const Formula& (*model)();
  std::array<float, 4> weights;
  float offset = 0;
  bool clamped = false;
};

/// In the order of the parameter's choices. Y'CbCr is that of BT.601.
constexpr Component components[]{
    {Axes::own_curve, nullptr, {1, 0, 0, 0}},
    {Axes::own_curve, nullptr, {0, 1, 0, 0}},
    {Axes::own_curve, nullptr, {0, 0, 1, 0}},
    {Axes::srgb_curve, formula_of<Hexcone>, {1, 0, 0, 0}},
    {Axes::srgb_curve, formula_of<Hexcone>, {0, 1, 0, 0}},
    {Axes::srgb_curve, formula_of<Hexcone>, {0, 0, 0, 1}},
    {Axes::srgb_curve, formula_of<Hexcone>, {0, 0, 1, 0}},
    {Axes::srgb_curve, formula_of<HslLightness>, {1, 0, 0, 0}},
    {Axes::linear, formula_of<Inks>, {1, 0, 0, 0}},
    {Axes::linear, formula_of<Inks>, {0, 1, 0, 0}},
    {Axes::linear, formula_of<Inks>, {0, 0, 1, 0}},
    {Axes::linear, formula_of<Inks>, {0, 0, 0, 1}},
    {Axes::srgb_curve, nullptr, {0.299f, 0.587f, 0.114f, 0}},
    {Axes::srgb_curve, nullptr, {-0.299f / 1.772f, -0.587f / 1.772f, 0.5f, 0}, 0.5f, true},
    {Axes::srgb_curve, nullptr, {0.5f, -0.587f / 1.402f, -0.114f / 1.402f, 0}, 0.5f, true},
    {Axes::xyz, formula_of<LabAndChroma>, {1.0f / 100, 0, 0, 0}, 0, true},
    {Axes::xyz, formula_of<LabAndChroma>, {0, 1.0f / 255, 0, 0}, 0.5f, true},
    {Axes::xyz, formula_of<LabAndChroma>, {0, 0, 1.0f / 255, 0}, 0.5f, true},
    {Axes::xyz, formula_of<LabAndChroma>, {0, 0, 0, 1.0f / 200}, 0, true},
    {Axes::xyz, formula_of<LabHue>, {1, 0, 0, 0}},
    {Axes::own_curve, nullptr, {0, 0, 0, 1}},
};

struct ComponentExtract {
  static constexpr OpInfo info{.name = "component-extract",
                               .summary = "Shows one component of a colour model as opaque grey.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "component", .type = ParamType::choice, .initial = "rgb-r",
       .choices = "rgb-r rgb-g rgb-b hue hsv-s hsv-v hsl-s hsl-l cmyk-c cmyk-m cmyk-y cmyk-k ycbcr-y ycbcr-cb ycbcr-cr "
                  "lab-l lab-a lab-b lch-c lch-h alpha",
       .example = "hsv-s", .doc = "The component, scaled to run from 0 to 1."},
      {.name = "invert", .type = ParamType::boolean, .initial = false, .doc = "Takes the component from 1."},
      {.name = "linear", .type = ParamType::boolean, .initial = false,
       .doc = "The number stands for linear light, not for an encoded value."}};
  // clang-format on

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> weight, F offset, F low, F high, F inverts) {
    const F value = clamp(in.r * weight.r + in.g * weight.g + in.b * weight.b + in.a * weight.a + offset, low, high);
    const F grey = where(inverts > 0, 1 - value, value);
    return {grey, grey, grey, F{1}};
  }

  static Format format_on(Axes axes, const Expansion& node) {
    const Format format = colour_input(node, axes == Axes::linear ? Light::linear : Light::encoded);
    if (axes == Axes::xyz) return relative_xyz(format);
    return axes == Axes::srgb_curve ? with_srgb_curve(format) : format;
  }

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const Component& component = components[given.choice<std::size_t>("component")];
    Reading channels{node.input(), format_on(component.axes, node)};
    if (component.model != nullptr) {
      const Format numbers{.colours = 4, .light = Light::data};
      channels = {node.add_point(component.model(), {{channels}, numbers}), numbers};
    }
    constexpr float unlimited = std::numeric_limits<float>::infinity();
    std::vector<float> constants(component.weights.begin(), component.weights.end());
    constants.insert(constants.end(), {component.offset, component.clamped ? 0 : -unlimited,
                                       component.clamped ? 1 : unlimited, given.boolean("invert") ? 1.0f : 0.0f});
    const Format grey{.colours = 1,
                      .light = given.boolean("linear") ? Light::linear : Light::encoded,
                      .space = node.input().format().space};
    return node.add_point(formula_of<ComponentExtract>(), {{channels}, grey, std::move(constants)});
  }
};

const RegisterOp<ComponentExtract> component_extract;

}  // namespace
}  // namespace kiln::colour
