// The ops whose second input says, in numbers, where each pixel comes from.

#include "ops/distort/distortion.hpp"

#include <tuple>

namespace kiln::distort {
namespace {

/// Finds a pixel's source from the two numbers of a map.
struct CoordinateMap {
  template <class F>
  struct Terms {
    /// The source is the pixel's own place times `own_share`, plus the numbers times `scale`, plus `offset`.
    F own_share, scale;
    Position<F> offset;
    /// The map is grey with alpha, which is then its second number.
    F second_is_alpha;
    /// The greatest magnitude that the map can have. Stating it lets the engine read only a part of the input at a
    /// time.
    F limit;
  };

  template <class F>
  static Position<F> source(Rgba<F> map, Position<F> to, Terms<F> terms) {
    const Position<F> numbers{map.r, where(terms.second_is_alpha > 0, map.a, map.g)};
    return to * terms.own_share + min(max(numbers, -terms.limit), terms.limit) * terms.scale + terms.offset;
  }
};

/// `terms` comes without those that describe the map.
Wire add_mapping(Expansion& node, CoordinateMap::Terms<Constant> terms) {
  const Region& picture = node.input().bounds();
  if (!node.optional_aux() || picture.empty()) return node.input();
  const Wire& map = node.aux();
  const Format& stored = map.format();
  terms.second_is_alpha = stored.colours == 1 && stored.has_alpha();
  terms.limit = is_integer(stored.type) && !stored.is_data() ? 1 : std::numeric_limits<double>::infinity();

  const auto with_slices_of = [](Region region, const Region& other) {
    std::tie(region.z, region.depth) = std::tie(other.z, other.depth);
    return region;
  };
  const Region bounds = enclosing(picture, with_slices_of(map.bounds(), picture));
  // The map is zero outside. Only beyond the result is its edge repeated, so that the footprints there stay true.
  const Wire padded = node.add_copy(map, stored, with_slices_of(bounds, map.bounds().empty() ? picture : map.bounds()));
  return add_remap(node, remap_of<CoordinateMap>(),
                   {.image = sampled_input(node, node.params().choice<Edge>("abyss-policy")),
                    .maps = {{padded, stored.working(stored.light, stored.alpha), Edge::clamp}},
                    .constants = constants_of(terms),
                    .sampler = node.params().choice<Sampler>("sampler-type"),
                    .averages = true,
                    .bounds = bounds,
                    .copies_unmoved = true});
}

struct MapAbsolute {
  static constexpr OpInfo info{.name = "map-absolute",
                               .summary = "Takes each pixel from the place that a map names.",
                               .discontinuous = true};  // a map's rounding error moves the place that is sampled
  // clang-format off
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The picture."},
      {.name = "aux", .optional = true,
       .doc = "The map. Its first two channels are x and y as they are stored, and the middle of pixel 0 is at 0.5."}};
  // clang-format on
  static constexpr Param params[]{sampler_param("cubic"), abyss_param("none")};

  static Wire expand(Expansion& node) {
    const auto [x, y] = remap_origin(node.input().bounds());
    return add_mapping(node, {.own_share = 0, .scale = 1, .offset = {-x - 0.5, -y - 0.5}});
  }
};

struct MapRelative {
  static constexpr OpInfo info{.name = "map-relative",
                               .summary = "Takes each pixel from as far away as a map says.",
                               .discontinuous = true};  // a map's rounding error moves the place that is sampled
  // clang-format off
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The picture."},
      {.name = "aux", .optional = true,
       .doc = "The map. Its first two channels, as they are stored, are the distances to the right and down."}};
  static constexpr Param params[]{
      {.name = "scaling", .initial = 1, .min = 0, .max = 5000, .unit = "pixels", .example = 6,
       .doc = "The distance for which 1 in the map stands."},
      sampler_param("cubic"), abyss_param("none")};
  // clang-format on

  static Wire expand(Expansion& node) {
    constexpr double negligible = 1e-6;
    const double scaling = node.params().number("scaling");
    return scaling <= negligible ? node.input() : add_mapping(node, {.own_share = 1, .scale = scaling});
  }
};

const RegisterOp<MapAbsolute> map_absolute;
const RegisterOp<MapRelative> map_relative;

}  // namespace
}  // namespace kiln::distort
