#include "ops/colour/components.hpp"

#include <cmath>
#include <string>

namespace kiln::recolour {
namespace {

constexpr Param hue_param(const char* name, double initial, double example, const char* doc) {
  return {.name = name, .initial = initial, .min = 0, .max = 360, .unit = "degrees", .example = example, .doc = doc};
}

/// A range of hues in degrees. It runs downwards if it is clockwise, and one end may lie beyond 360.
struct HueArc {
  double from, to;
};

HueArc arc_named(const Params& params, const std::string& prefix) {
  HueArc arc{params.number(prefix + "-from"), params.number(prefix + "-to")};
  const bool clockwise = params.boolean(prefix + "-clockwise");
  if (clockwise && arc.from < arc.to) arc.from += 360;
  if (!clockwise && arc.to < arc.from) arc.to += 360;
  return arc;
}

/// Whether `treat-as` tints greys. GEGL measures the hue back from the end of the source arc, and compares that with
/// the rest of the circle rather than with the arc.
bool treats_greys(const Params& params) {
  const double direction = params.boolean("src-clockwise") ? -1 : 1;
  const auto sweep = [&](const char* from, const char* to) {
    return std::fmod(direction * (params.number(to) - params.number(from)) + 360, 360);
  };
  return sweep("hue", "src-to") <= sweep("src-to", "src-from");
}

struct ColourRotate {
  enum class GreyMode : std::uint8_t { treat_as, change_to };

  static constexpr OpInfo info{.name = "color-rotate",
                               .summary = "Spreads one range of hues over another, and leaves the rest.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "src-clockwise", .type = ParamType::boolean, .initial = false,
       .doc = "The range to replace runs from yellow towards red, not the other way."},
      hue_param("src-from", 0, 20, "The hue at which that range starts. Red is 0, green 120 and blue 240."),
      hue_param("src-to", 90, 250, "The hue at which it ends."),
      {.name = "dest-clockwise", .type = ParamType::boolean, .initial = false, .doc = "The same for the new range."},
      hue_param("dest-from", 0, 300, "The hue that src-from becomes."),
      hue_param("dest-to", 90, 30, "The hue that src-to becomes."),
      {.name = "threshold", .initial = 0, .min = 0, .max = 1, .example = 0.3,
       .doc = "Colours up to this saturation count as grey."},
      {.name = "gray-mode", .type = ParamType::choice, .initial = "change-to", .choices = "treat-as change-to",
       .doc = "Greys get the hue and saturation below, either before the hues are replaced or afterwards."},
      hue_param("hue", 0, 40, "The hue for greys."),
      {.name = "saturation", .initial = 0, .min = 0, .max = 1, .example = 0.2, .doc = "The saturation for greys."}};
  // clang-format on

  template <class F>
  struct Settings {
    /// The ends of the source arc, and the line that maps it, all in degrees.
    F lowest, highest, source_start, new_start, slope;
    F threshold, grey_hue, grey_saturation, tints_greys, turns_greys;
  };

  template <class F>
  static Rgba<F> pixel(Rgba<F> hsv, Settings<F> settings) {
    // Pure colours often lie exactly on an end of the arc, and rounding should not put them outside.
    constexpr float slack = 1e-3f;
    const auto is_in_arc = [&](const F& hue) {
      return hue >= settings.lowest - slack && hue <= settings.highest + slack;
    };
    const auto is_grey = hsv.g <= settings.threshold;
    const auto is_tinted = is_grey && settings.tints_greys > 0;
    const F hue = where(is_tinted, settings.grey_hue, hsv.r * 360);
    const F unwrapped = where(is_in_arc(hue), hue, hue + 360);
    const F turned = settings.new_start + (unwrapped - settings.source_start) * settings.slope;
    const auto turns = is_in_arc(unwrapped) && (!is_grey || settings.turns_greys > 0);
    return {where(turns, turned, hue) * (1.0f / 360), where(is_tinted, settings.grey_saturation, hsv.g), hsv.b, hsv.a};
  }

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const HueArc source = arc_named(given, "src"), target = arc_named(given, "dest");
    const bool treats = given.choice<GreyMode>("gray-mode") == GreyMode::treat_as;
    const bool tints = !treats || treats_greys(given);
    // An arc shorter than this is a single hue, which becomes dest-from.
    constexpr double shortest_arc = 0.01;
    const double sweep = source.to - source.from;
    const Settings<Constant> settings{.lowest = std::min(source.from, source.to),
                                      .highest = std::max(source.from, source.to),
                                      .source_start = source.from,
                                      .new_start = target.from,
                                      .slope = std::abs(sweep) < shortest_arc ? 0 : (target.to - target.from) / sweep,
                                      .threshold = given.number("threshold"),
                                      .grey_hue = given.number("hue"),
                                      .grey_saturation = given.number("saturation"),
                                      .tints_greys = tints,
                                      .turns_greys = treats && tints};
    const Format like = colour::coloured_if(tints && given.number("saturation") > 0, node.input().format());
    return colour::apply_in(node, colour::Model::hsv, like, formula_of<ColourRotate>(),
                            {.constants = constants_of(settings)});
  }
};

const RegisterOp<ColourRotate> colour_rotate;

}  // namespace
}  // namespace kiln::recolour
