#include "ops/blur/lines.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::blur {
namespace {

struct Gblur1d {
  static constexpr OpInfo info{.name = "gblur-1d", .summary = "Blurs with a Gaussian along one axis."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "std-dev", .initial = 1.5, .min = 0, .max = 1500, .unit = "pixels", .example = 6,
       .doc = "The standard deviation."},
      {.name = "orientation", .type = ParamType::choice, .initial = "horizontal", .choices = "horizontal vertical",
       .doc = "The axis to blur along."},
      {.name = "filter", .type = ParamType::choice, .initial = "auto", .choices = "auto fir iir",
       .doc = "Has no effect. GEGL picks an approximation with it."},
      {.name = "abyss-policy", .type = ParamType::choice, .initial = "none", .choices = edge_choices,
       .doc = "What lies outside the input."},
      {.name = "clip-extent", .type = ParamType::boolean, .initial = true,
       .doc = "Keeps the input's bounds, rather than grow them to hold the blur."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const auto along = [&](Axis axis) {
      return params.choice<Axis>("orientation") == axis ? params.number("std-dev") : 0;
    };
    return node.add("gaussian-blur", {node.input()},
                    {{"std-dev-x", along(Axis::x)},
                     {"std-dev-y", along(Axis::y)},
                     {"abyss-policy", params.text("abyss-policy")},
                     {"clip-extent", params.boolean("clip-extent")}});
  }
};

const RegisterOp<Gblur1d> gblur_1d;

}  // namespace
}  // namespace kiln::blur
