#include "ops/artistic/oil_filter.hpp"
#include "ops/colour/models.hpp"
#include "ops/colour/saturate.hpp"
#include "ops/transform/move.hpp"

#include <kiln/engine/formula.hpp>

namespace kiln::artistic {
namespace {

struct OilBins {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F last_bin) {
    const auto bin_of = [&](const F& value) { return floor(colour::saturate(value) * last_bin); };
    return {bin_of(in.r), bin_of(in.g), bin_of(in.b), bin_of(in.a)};
  }
};

/// A number that may be scaled by a map.
template <class F>
struct Mapped {
  F value, has_map;

  F under(const Rgba<F>& map) const { return where(has_map > 0, value * colour::saturate(map.r), value); }
};

/// The brush that OilFilter takes.
struct OilBrush {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> radius_map, Rgba<F> exponent_map, Mapped<F> radius, Mapped<F> exponent) {
    const F reach = radius.under(radius_map);
    return {floor(reach * reach), floor(exponent.under(exponent_map)), 0, 1};
  }
};

struct Oilify {
  static constexpr OpInfo info{.name = "oilify",
                               .summary = "Paints with dabs of the commonest colour nearby, like an oil painting.",
                               .discontinuous = true};
  // clang-format off
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The picture."},
      {.name = "aux", .optional = true, .doc = "Its linear luminance multiplies mask-radius."},
      {.name = "aux2", .optional = true, .doc = "Its linear luminance multiplies exponent."}};
  static constexpr Param params[]{
      {.name = "mask-radius", .type = ParamType::integer, .initial = 4, .min = 1, .max = 100, .unit = "pixels", .example = 2,
       .doc = "The radius of the brush."},
      {.name = "exponent", .type = ParamType::integer, .initial = 8, .min = 1, .max = 20, .example = 3,
       .doc = "How strongly the commonest colour wins. 1 gives a plain mean."},
      {.name = "intensities", .type = ParamType::integer, .initial = 128, .min = 8, .max = OilFilter::most_bins, .example = 20,
       .doc = "How many levels of linear light are told apart."},
      {.name = "use-inten", .type = ParamType::boolean, .initial = true,
       .doc = "Counts levels of luminance. Otherwise each channel is rounded down to a level, and counted by itself."}};
  // clang-format on

  /// A map whose edge is repeated as far as the input reaches.
  static Wire extended(Expansion& node, const Wire& map) {
    require_colour(map);
    Region under = node.input().bounds();
    under.z = map.bounds().z;
    under.depth = map.bounds().depth;
    if (map.bounds().empty() || map.bounds().contains(under)) return map;
    return transform::add_move(node, map, Edge::clamp, {}, under);
  }

  static Reading brush_of(Expansion& node) {
    const Format luminance{.colours = 1}, brush{.colours = 2, .light = Light::data};
    PointLayout layout{.format = brush, .bounds = node.input().bounds()};
    for (const auto& [input, param] : {std::pair{"aux", "mask-radius"}, {"aux2", "exponent"}}) {
      const std::optional<Wire>& map = node.optional_input(input);
      layout.inputs.push_back({map ? extended(node, *map) : node.input(), luminance});
      const std::vector<float> mapped = constants_of(Mapped<Constant>{node.params().integer(param), map.has_value()});
      layout.constants.insert(layout.constants.end(), mapped.begin(), mapped.end());
    }
    return {node.add_point(formula_of<OilBrush>(), layout), brush};
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire& input = node.input();
    const Format format = colour::colour_input(node, Light::linear);
    if (input.bounds().empty()) return input;
    const auto bin_count = static_cast<int>(params.integer("intensities"));
    const bool by_luminance = params.boolean("use-inten");
    const Format binned = by_luminance ? Format{.colours = 1} : format;
    const Reading bins{node.add_point(formula_of<OilBins>(), {{{input, binned}}, binned, constants_of(bin_count - 1)}),
                       binned, Edge::clamp};
    const OilFilter::Inputs images{by_luminance ? Reading{input, format, Edge::clamp} : bins, bins, brush_of(node)};
    return node.add_area<OilFilter>(images, static_cast<int>(params.integer("mask-radius")), bin_count,
                                    by_luminance ? 1 : 1 / static_cast<float>(bin_count - 1));
  }
};

const RegisterOp<Oilify> oilify;

}  // namespace
}  // namespace kiln::artistic
