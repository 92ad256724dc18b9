// The blurs of a camera that turns or zooms while its shutter is open. Each pixel is the mean of samples along its
// path.

#include <kiln/engine/remap_op.hpp>

#include <cmath>
#include <numbers>

namespace kiln::gather {
namespace {

/// As in GEGL, a path has about one sample for each pixel of its length, but a long one has fewer.
template <class F>
F samples_along(const F& steps, int most) {
  constexpr float fewest = 3, thinned_from = 100;
  const F wanted = max(ceil(steps), fewest);
  return min(min(wanted, thinned_from) + floor(sqrt(max(wanted - thinned_from, 0))), static_cast<float>(most));
}

/// Only the part of an arc that lies in the picture counts.
struct AlongArc {
  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to, Frame<F> frame, Position<F> centre, F arc) {
    constexpr int most = 1000;
    constexpr float steps_per_pixel = 1.41f;
    const Position<F> offset = to - centre;
    const F count = samples_along(steps_per_pixel * arc * length(offset), most);
    const auto is_inside = [&](const Position<F>& at) {
      return at.x >= 0 && at.y >= 0 && at.x < frame.size.x && at.y < frame.size.y;
    };
    Rgba<F> sum{};
    F counted = 0;
    for (const F i : varying_range(count, most)) {
      const F angle = arc * (0.5f - min(i / count, 1));
      // Rounding must not push a pixel on the border out of the picture.
      const Position<F> at = where(angle == 0, to, centre + rotated(offset, angle));
      const auto counts = i < count && is_inside(at);
      sum = where(counts, sum + in(at), sum);
      counted = where(counts, counted + 1, counted);
    }
    return where(counted > 0, sum * (1 / counted), where(is_inside(to), in(to), 0));
  }
};

struct AlongRay {
  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to, Position<F> centre, F factor) {
    constexpr int most = 200;
    const Position<F> path = (centre - to) * factor;
    const F count = samples_along(length(path) + 1, most), share = 1 / count;
    Rgba<F> sum{};
    for (const F i : varying_range(count, most)) sum = where(i < count, sum + in(to + path * min(i * share, 1)), sum);
    return sum * share;
  }
};

/// The point about which a node blurs.
struct BlurCentre {
  explicit BlurCentre(const Expansion& node) {
    const Region& bounds = node.input().bounds();
    if (!bounds.bounded()) throw Error("its input has no edges, and so no centre: crop that first");
    const auto width = static_cast<double>(bounds.width), height = static_cast<double>(bounds.height);
    x = node.params().number("center-x") * width;
    y = node.params().number("center-y") * height;
    farthest_x = std::max(std::abs(x), std::abs(x - width));
    farthest_y = std::max(std::abs(y), std::abs(y - height));
  }

  /// Counted from the input's first pixel.
  double x, y;
  /// The distances to the further side along each axis.
  double farthest_x, farthest_y;
};

/// As in GEGL, the bounds grow by one pixel more than the margins, and colour gains alpha for them.
Wire add_blur(Expansion& node, const RemapFormula& formula, Edge edge, const BlurCentre& centre, double amount,
              double margin_x, double margin_y) {
  const Wire& input = node.input();
  if (input.bounds().empty()) return input;
  Reading image = working_reading(input, Light::linear, Alpha::premultiplied, Edge::none);
  image.edge = edge;
  const auto whole = [](double margin) { return static_cast<std::int64_t>(std::fmin(margin, 2 * Region::limit)) + 1; };
  return add_remap(
      node, formula,
      {.image = image,
       .constants = constants_of(Position<Constant>{centre.x, centre.y}, amount),
       .bounds = intersection(input.bounds().grown(whole(margin_x), whole(margin_y)), Region::everywhere())});
}

struct MotionBlurCircular {
  static constexpr OpInfo info{.name = "motion-blur-circular",
                               .summary = "Blurs along circles, as if the camera had turned about a point."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "center-x", .initial = 0.5, .example = 0.3, .doc = "The point, as a share of the input's width."},
      {.name = "center-y", .initial = 0.5, .example = 0.6, .doc = "As a share of its height."},
      {.name = "angle", .initial = 5, .min = 0, .max = 360, .unit = "degrees", .example = 12,
       .doc = "How far the camera turns."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const BlurCentre centre{node};
    const double arc = radians(node.params().number("angle")), swing = std::sin(std::min(arc, std::numbers::pi) / 2);
    return add_blur(node, remap_of<AlongArc>(), Edge::clamp, centre, arc, std::ceil(centre.farthest_y * swing),
                    std::ceil(centre.farthest_x * swing));
  }
};

struct MotionBlurZoom {
  static constexpr OpInfo info{.name = "motion-blur-zoom",
                               .summary = "Blurs along rays, as if the camera had zoomed in on a point."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "center-x", .initial = 0.5, .min = -10, .max = 10, .example = 0.3,
       .doc = "The point, as a share of the input's width."},
      {.name = "center-y", .initial = 0.5, .min = -10, .max = 10, .example = 0.6, .doc = "As a share of its height."},
      {.name = "factor", .initial = 0.1, .min = -10, .max = 1, .example = -0.2,
       .doc = "A streak's length, as a share of its distance from the point. Below 0 the streaks run inwards."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const BlurCentre centre{node};
    const double factor = node.params().number("factor");
    return add_blur(node, remap_of<AlongRay>(), Edge::none, centre, factor,
                    std::floor(centre.farthest_x * std::abs(factor)), std::floor(centre.farthest_y * std::abs(factor)));
  }
};

const RegisterOp<MotionBlurCircular> motion_blur_circular;
const RegisterOp<MotionBlurZoom> motion_blur_zoom;

}  // namespace
}  // namespace kiln::gather
