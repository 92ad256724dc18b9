#include "ops/defocus/piecewise_blend.hpp"

#include "ops/defocus/params.hpp"

#include <kiln/engine/point_op.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::defocus {
namespace {

/// Goes over from the blend of the earlier levels to the next one, as the mask rises from `start`.
struct NextLevel {
  static constexpr int inputs = 3;

  template <class F>
  static Rgba<F> pixel(Rgba<F> earlier, Rgba<F> next, Rgba<F> mask, F start, F width, F least, F most) {
    const F share = clamp((mask.r - start) / width, least, most);
    // A level that has no share must not count at all, even if it is not finite.
    return where(share == 0, earlier, where(share == 1, next, earlier + (next - earlier) * share));
  }
};

constexpr NamedInput level_input(std::string_view name) { return {.name = name, .optional = true, .doc = "A level."}; }

struct PiecewiseBlend {
  static constexpr OpInfo info{.name = "piecewise-blend",
                               .summary = "Blends along a row of pictures, as a mask goes from black to white."};
  // clang-format off
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The mask, which also gives the bounds."},
      level_input("aux1"), level_input("aux2"), level_input("aux3"), level_input("aux4"),
      level_input("aux5"), level_input("aux6"), level_input("aux7"), level_input("aux8"),
      level_input("aux9"), level_input("aux10"), level_input("aux11"), level_input("aux12"),
      level_input("aux13"), level_input("aux14"), level_input("aux15"), level_input("aux16")};
  static constexpr Param params[]{
      {.name = "levels", .type = ParamType::integer, .initial = 0, .min = 0, .max = 16, .example = 3,
       .doc = "How many of the inputs from aux1 on take part. One that is not connected is transparent."},
      {.name = "gamma", .initial = 1, .min = 0, .example = 1.5,
       .doc = "The power that spaces the levels. Above 1 it crowds them towards black."},
      {.name = "linear-mask", .type = ParamType::boolean, .initial = true, .doc = linear_mask_param.doc}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& mask = node.input();
    const auto given = node.inputs().subspan(1, node.params().integer("levels"));
    Format format{.colours = 1, .alpha = Alpha::premultiplied};
    const Wire nothing = node.add_copy(node.add("color", {}, {{"value", "transparent"}}), format, Region::plane());
    std::vector<Wire> levels;
    for (const std::optional<Wire>& level : given) {
      levels.push_back(level.value_or(nothing));
      require_colour(levels.back());
      if (levels.back().format().colours > format.colours) {
        format.colours = 3;
        format.space = levels.back().format().space;
      }
    }

    const double gamma = levels.size() == 2 ? 1 : node.params().number("gamma");
    // One picture alone is blended with itself, so that it repeats along the mask's slices as any level does.
    if (levels.size() < 2 || gamma == 0) levels = std::vector(2, levels.empty() ? nothing : levels.back());
    return add_piecewise_blend(node, mask_reading(node, mask), levels, gamma, Beyond::extrapolated, format,
                               mask.bounds());
  }
};

const RegisterOp<PiecewiseBlend> piecewise_blend;

}  // namespace

double place_of_level(std::size_t level, std::size_t levels, double gamma) {
  return level == 0 ? 0 : std::pow(static_cast<double>(level) / static_cast<double>(levels - 1), gamma);
}

Wire add_piecewise_blend(Expansion& node, const Reading& mask, std::span<const Wire> levels, double gamma,
                         Beyond beyond, const Format& format, const Region& bounds) {
  constexpr float least_width = 1e-30f;
  const float overshoot = beyond == Beyond::held ? 0 : std::numeric_limits<float>::infinity();
  Wire blend = levels.front();
  for (std::size_t next = 1; next < levels.size(); ++next) {
    const auto start = static_cast<float>(place_of_level(next - 1, levels.size(), gamma));
    const auto end = static_cast<float>(place_of_level(next, levels.size(), gamma));
    blend = node.add_point(formula_of<NextLevel>(),
                           {.inputs = {{blend, format}, {levels[next], format}, mask},
                            .format = format,
                            .constants = {start, std::max(end - start, least_width), next == 1 ? -overshoot : 0,
                                          next + 1 == levels.size() ? 1 + overshoot : 1},
                            .bounds = bounds});
  }
  return blend;
}

}  // namespace kiln::defocus
