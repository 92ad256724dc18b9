#include "ops/colour/components.hpp"

#include <limits>
#include <variant>

namespace kiln::colour {
namespace {

/// Cyan, magenta, yellow and black, in the place of red, green, blue and alpha.
struct Inks {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F paper = greatest_channel(in), scale = where(paper > 0, 1 / paper, 1);
    return {1 - in.r * scale, 1 - in.g * scale, 1 - in.b * scale, min(1 - paper, 1)};
  }
};

enum class Axes : std::uint8_t { own_curve, srgb_curve, inks };

/// A weighted sum of four channels.
struct Component {
  std::variant<Axes, Model> channels;
  std::array<float, 4> weights;
  float offset = 0;
  bool clamped = false;
};

/// In the order of the parameter's choices. Y'CbCr is that of BT.601.
constexpr Component components[]{
    {Axes::own_curve, {1, 0, 0, 0}},
    {Axes::own_curve, {0, 1, 0, 0}},
    {Axes::own_curve, {0, 0, 1, 0}},
    {Model::hsv, {1, 0, 0, 0}},
    {Model::hsv, {0, 1, 0, 0}},
    {Model::hsv, {0, 0, 1, 0}},
    {Model::hsl, {0, 1, 0, 0}},
    {Model::hsl, {0, 0, 1, 0}},
    {Axes::inks, {1, 0, 0, 0}},
    {Axes::inks, {0, 1, 0, 0}},
    {Axes::inks, {0, 0, 1, 0}},
    {Axes::inks, {0, 0, 0, 1}},
    {Axes::srgb_curve, {0.299f, 0.587f, 0.114f, 0}},
    {Axes::srgb_curve, {-0.299f / 1.772f, -0.587f / 1.772f, 0.5f, 0}, 0.5f, true},
    {Axes::srgb_curve, {0.5f, -0.587f / 1.402f, -0.114f / 1.402f, 0}, 0.5f, true},
    {Model::lab, {1.0f / 100, 0, 0, 0}, 0, true},
    {Model::lab, {0, 1.0f / 255, 0, 0}, 0.5f, true},
    {Model::lab, {0, 0, 1.0f / 255, 0}, 0.5f, true},
    {Model::lch, {0, 1.0f / 200, 0, 0}, 0, true},
    {Model::lch, {0, 0, 1.0f / 360, 0}},
    {Axes::own_curve, {0, 0, 0, 1}},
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

  static Reading channels_of(Expansion& node, const Component& component) {
    if (const auto* model = std::get_if<Model>(&component.channels)) return add_components(node, node.input(), *model);
    const Axes axes = std::get<Axes>(component.channels);
    const Format format = colour_input(node, axes == Axes::inks ? Light::linear : Light::encoded);
    Reading rgb{node.input(), axes == Axes::srgb_curve ? with_srgb_curve(format) : format};
    if (axes != Axes::inks) return rgb;
    return {node.add_point(formula_of<Inks>(), {{rgb}, components_format()}), components_format()};
  }

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const Component& component = components[given.choice<std::size_t>("component")];
    const Reading channels = channels_of(node, component);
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
