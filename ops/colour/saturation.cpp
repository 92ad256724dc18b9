#include "ops/colour/components.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln::colour {
namespace {

struct ScaleAboutLuminance {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F scale, F red_weight, F green_weight, F blue_weight) {
    const F y = in.r * red_weight + in.g * green_weight + in.b * blue_weight;
    return map_rgb(in, [&](F c) { return mix(y, c, scale); });
  }
};

struct Saturation {
  enum class Choice : std::uint8_t { native, lab, yuv };

  static constexpr OpInfo info{.name = "saturation", .summary = "Makes colours more or less vivid.", .absorbs = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "scale", .initial = 1, .min = 0, .max = 10, .example = 1.3, .doc = "0 gives grey, and 1 changes nothing."},
      {.name = "colorspace", .type = ParamType::choice, .initial = "native", .choices = "native cie-lab cie-yuv",
       .doc = "The model in which the distance from grey is scaled. The native one is linear RGB, or Lab straight after "
              "an op that works in Lab or LCh."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    require_colour(input);
    const Format format = input.format().working(Light::linear, Alpha::straight);
    const auto scale = static_cast<float>(node.params().number("scale"));
    auto choice = node.params().choice<Choice>("colorspace");
    if (choice == Choice::native && input.recipe<HeldInLab>() != nullptr) choice = Choice::lab;
    if (choice == Choice::native || format.colours == 1) {
      const std::array<float, 9>& to_xyz = format.colour_space().to_xyz;
      return node.add_point(formula_of<ScaleAboutLuminance>(),
                            {{{input, format}}, format, {scale, to_xyz[3], to_xyz[4], to_xyz[5]}});
    }
    const Model model = choice == Choice::lab ? Model::lab : Model::yuv;
    // In Yuv, grey does not lie at the origin.
    const float share_of_neutral = model == Model::yuv ? 1 - scale : 0;
    const Wire scaled =
        add_rescaled(node, add_components(node, input, model), components_format(), {1, scale, scale, 1},
                     {0, neutral_u * share_of_neutral, neutral_v * share_of_neutral, 0});
    return add_picture(node, scaled, model, format);
  }
};

const RegisterOp<Saturation> saturation;

}  // namespace
}  // namespace kiln::colour
