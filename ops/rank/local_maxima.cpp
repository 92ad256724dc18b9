#include "ops/label/label_image.hpp"
#include "ops/rank/extremum.hpp"
#include "ops/rank/rank_filter.hpp"

#include <kiln/engine/formula.hpp>

#include <limits>

namespace kiln::rank {
namespace {

struct VisibleLuminance {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return map_rgb(in, [&](F grey) { return grey * in.a; });
  }
};

/// Data as it is, and a picture as one channel: its encoded luminance times its alpha.
Wire as_heights(Expansion& node, const Wire& image) {
  if (image.format().is_data()) return image;
  Format grey = image.format().working(Light::encoded, Alpha::straight);
  grey.colours = 1;
  const Format data{.colours = 1, .light = Light::data};
  const PointLayout layout{{{with_alpha_checked(node, image), grey}}, data};
  return node.add_point(formula_of<VisibleLuminance>(), layout);
}

struct IsPeak {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F in, F greatest, F above) {
    // With the tests joined by &&, GCC 12 would compare lane by lane under AVX-512.
    const F peak = where(in == greatest, in, above);
    return where(peak > above, F{1}, 0);
  }
};

struct LocalMaxima {
  static constexpr OpInfo info{.name = "local-maxima",
                               .summary = "Gives 1 where a voxel is the greatest of those around it, and else 0.",
                               .discontinuous = true};
  static constexpr Param params[]{
      RankFilter::size_param,
      {.name = "above",
       .example = 0.99,
       .doc = "A maximum must be greater than this: in encoded luminance for colour, and in its own units for data. "
              "Without it, a flat background is a maximum too."}};

  static Wire expand(Expansion& node) {
    const Wire heights = as_heights(node, node.input());
    const Format format{.colours = heights.format().colours, .light = Light::data};
    const Reading input{heights, format, Edge::clamp};
    const Extremum filter{.extreme = Extreme::greatest, .size = RankFilter::size_of(node)};
    const Wire greatest = add_extremum(node, input, filter, input.wire.bounds(), format);
    const double above =
        node.params().has("above") ? node.params().number("above") : -std::numeric_limits<double>::infinity();
    const PointLayout layout{{input, {greatest, format}}, format, constants_of(above)};
    const Wire mask = node.add_point(formula_of<IsPeak>(), layout);
    return mask.with_metadata(label::mask_metadata(mask.metadata()));
  }
};

const RegisterOp<LocalMaxima> local_maxima;

}  // namespace
}  // namespace kiln::rank
