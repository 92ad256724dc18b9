#include "ops/distort/distortion.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace kiln::distort {
namespace {

/// Turns a map's grey into a distance or an angle.
template <class F>
struct MapScale {
  F amount;
  /// The greatest magnitude that the map can have. Stating it lets the engine read only a part of the input at a time.
  F limit;

  F operator()(const Rgba<F>& map) const { return amount * clamp((2 * map.r - 1) * map.a, -limit, limit); }
};

template <class F>
struct Displacement {
  MapScale<F> first, second;
  /// Only the polar mode has one.
  Position<F> centre;
};

struct CartesianMaps {
  template <class F>
  static Position<F> source(Rgba<F> x_map, Rgba<F> y_map, Position<F> to, Displacement<F> by) {
    return {to.x + by.first(x_map), to.y + by.second(y_map)};
  }
};

struct PolarMaps {
  template <class F>
  static Position<F> source(Rgba<F> pinch_map, Rgba<F> whirl_map, Position<F> to, Displacement<F> by) {
    const Position<F> offset = to - by.centre;
    const F angle = atan2(offset.x, offset.y) + by.second(whirl_map) * (std::numbers::pi_v<float> / 180);
    return by.centre + Position<F>{sin(angle), cos(angle)} * (length(offset) + by.first(pinch_map));
  }
};

/// One map takes the place of both. The scale of the missing one is 0.
template <class Maps>
struct OneMap {
  template <class F>
  static Position<F> source(Rgba<F> map, Position<F> to, Displacement<F> by) {
    return Maps::source(map, map, to, by);
  }
};

template <class Maps>
const RemapFormula& displacement_by(std::size_t maps) {
  return maps == 1 ? remap_of<OneMap<Maps>>() : remap_of<Maps>();
}

struct Displace {
  static constexpr OpInfo info{.name = "displace",
                               .summary = "Moves each pixel by the grey of one or two maps.",
                               .discontinuous = true};  // a map's rounding error moves the place that is sampled
  // clang-format off
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The picture."},
      {.name = "aux", .optional = true,
       .doc = "The map for x. Under white a pixel comes from amount-x to the right, and under black from as far to the left."},
      {.name = "aux2", .optional = true, .doc = "The map for y."}};
  static constexpr Param params[]{
      {.name = "displace-mode", .type = ParamType::choice, .initial = "cartesian", .choices = "cartesian polar",
       .doc = "With polar, the first map moves away from the centre and the second around it."},
      sampler_param("cubic"),
      abyss_param("clamp"),
      {.name = "amount-x", .initial = 0, .min = -500, .max = 500, .unit = "pixels", .example = 12,
       .doc = "How far black or white in the first map moves a pixel. Values beyond those move it further."},
      {.name = "amount-y", .initial = 0, .min = -500, .max = 500, .unit = "pixels", .example = -7,
       .doc = "The same for the second. With polar it is in degrees."},
      {.name = "center", .type = ParamType::boolean, .initial = false,
       .doc = "Puts the middle of each map, and the centre for polar, at center-x and center-y."},
      {.name = "center-x", .initial = 0.5, .example = 0.3, .doc = "As a share of the input's width."},
      {.name = "center-y", .initial = 0.5, .example = 0.6, .doc = "As a share of its height."}};
  // clang-format on

  /// Counted from the input's top left corner.
  static std::array<double, 2> centre_of(const Expansion& node) {
    const Params& params = node.params();
    const Region& bounds = node.input().bounds();
    if (!bounds.bounded()) throw Error("its input has no edges, and so no centre: crop that first");
    const auto share = [&](const char* name) { return params.boolean("center") ? params.number(name) : 0.5; };
    return {share("center-x") * static_cast<double>(bounds.width),
            share("center-y") * static_cast<double>(bounds.height)};
  }

  static Reading map_reading(Expansion& node, Wire map) {
    require_colour(map);
    if (node.params().boolean("center") && map.bounds().bounded()) {
      const Region &from = map.bounds(), &picture = node.input().bounds();
      const auto [x, y] = centre_of(node);
      map = node.add("translate", {map},
                     {{"x", std::floor(x) + static_cast<double>(picture.x - from.x - (from.width >> 1))},
                      {"y", std::floor(y) + static_cast<double>(picture.y - from.y - (from.height >> 1))}});
    }
    return {map, {.colours = 1, .alpha = Alpha::straight, .light = Light::encoded}};
  }

  static MapScale<Constant> scale_of(const std::optional<Wire>& map, double amount) {
    if (!map || amount == 0) return {0, 0};
    return {amount, is_integer(map->format().type) ? 1 : std::numeric_limits<double>::infinity()};
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const std::optional<Wire>&x_map = node.optional_input("aux"), &y_map = node.optional_input("aux2");
    const double amount_x = params.number("amount-x"), amount_y = params.number("amount-y");
    if ((!x_map && !y_map) || (amount_x == 0 && amount_y == 0) || node.input().bounds().empty()) return node.input();

    RemapLayout layout{.image = sampled_input(node, params.choice<Edge>("abyss-policy")),
                       .sampler = params.choice<Sampler>("sampler-type")};
    if (x_map) layout.maps.push_back(map_reading(node, *x_map));
    if (y_map) layout.maps.push_back(map_reading(node, *y_map));
    Displacement<Constant> by{scale_of(x_map, amount_x), scale_of(y_map, amount_y)};
    const bool is_polar = params.text("displace-mode") == "polar";
    if (is_polar) {
      const auto [x, y] = centre_of(node);
      by.centre = {x - 0.5, y - 0.5};
    }
    layout.constants = constants_of(by);
    const RemapFormula& formula =
        is_polar ? displacement_by<PolarMaps>(layout.maps.size()) : displacement_by<CartesianMaps>(layout.maps.size());
    return add_remap(node, formula, std::move(layout));
  }
};

const RegisterOp<Displace> displace;

}  // namespace
}  // namespace kiln::distort
