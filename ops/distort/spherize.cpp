#include "ops/distort/distortion.hpp"

#include <algorithm>

namespace kiln::distort {
namespace {

/// The cap of a sphere, as a camera on its axis sees it. The picture is wrapped on the cap, whose rim has a radius
/// of 1. A place is given by its distance from the middle, which is 1 at the rim both in the view and along the
/// surface.
///
/// The terms are arranged to stay precise in floats, even for a cap that is all but flat or a camera at infinity.
template <class F>
struct Cap {
  /// The angle from the axis to the rim at the sphere's centre, with its sine, and 1 less its cosine.
  F angle, sine, versine;
  /// The reciprocal of the camera's distance from the plane of the rim.
  F nearness;
  /// The terms of the root that says where a ray of the camera meets the sphere.
  F gain, root_weight, root_slope;

  F along_surface(const F& in_view) const {
    const F from_axis = in_view * gain / (1 + root_weight * sqrt(max(1 - root_slope * (in_view * in_view), 0)));
    return asin(min(from_axis * sine, 1)) / angle;
  }

  F in_view(const F& along_surface) const {
    const F half_sine = sin(along_surface * angle * 0.5f), squared = half_sine * half_sine;
    return 2 * half_sine * sqrt(1 - squared) / (sine + (2 * squared - versine) * nearness);
  }
};

Cap<Constant> cap_of(double angle_of_view, double curvature) {
  constexpr double flattest = 0.01;
  const double steepest = radians(std::max(180 - angle_of_view, flattest) / 2), angle = curvature * steepest;
  const double to_rim_plane = std::tan(steepest), radius = 1 / std::sin(angle), below_rim = 1 / std::tan(angle);
  const double to_centre = to_rim_plane + below_rim;
  // This is the square of the distance from the camera to the sphere's horizon.
  const double to_horizon = to_rim_plane * (to_centre + below_rim) - 1;
  return {.angle = angle,
          .sine = std::sin(angle),
          .versine = 2 * std::pow(std::sin(angle / 2), 2),
          .nearness = 1 / to_rim_plane,
          .gain = to_horizon / (to_rim_plane * to_centre),
          .root_weight = radius / to_centre,
          .root_slope = to_horizon / std::pow(to_rim_plane * radius, 2)};
}

struct Spherize {
  static constexpr OpInfo info{.name = "spherize", .summary = "Wraps the picture around a ball or a cylinder."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "mode", .type = ParamType::choice, .initial = "radial", .choices = "radial horizontal vertical",
       .doc = "The direction in which pixels move. With radial the shape is a ball, and otherwise a cylinder."},
      {.name = "angle-of-view", .initial = 0, .min = 0, .max = 180, .unit = "degrees", .example = 60,
       .doc = "How wide the shape looks to the camera. At 0 there is no perspective."},
      {.name = "curvature", .initial = 1, .min = 0, .max = 1, .example = 0.7,
       .doc = "At 0 the shape is flat, and at 1 it curves as far as the camera can see."},
      {.name = "amount", .initial = 1, .min = -1, .max = 1, .example = -0.8,
       .doc = "The strength. Below 0 it unwraps the picture instead."},
      sampler_param("linear")};
  // clang-format on

  /// `axes` has 1 for each axis along which pixels move, and otherwise 0.
  template <class F>
  static Position<F> source(Position<F> to, Frame<F> frame, Position<F> axes, Cap<F> cap, F amount) {
    // A pixel that lies on the rim must not come out inside it by a rounding error.
    constexpr float rim = 1 - 1e-7f, middle = 1e-5f;
    const Position<F> offset = (to - frame.middle) * axes;
    const F distance = clamp(length(offset / max(frame.middle, 0.5f)), middle, 1);
    const F moved = where(amount > 0, cap.along_surface(distance), cap.in_view(distance));
    // No cap goes beyond these ratios. Stating them lets the engine read only a part of the input at a time.
    const F ratio = clamp(moved / distance, 0.5f, 2);
    return where(distance < rim, to + offset * (abs(amount) * (ratio - 1)), to);
  }

  static Wire expand(Expansion& node) {
    constexpr double negligible = 1e-10;
    const Params& params = node.params();
    const double curvature = params.number("curvature"), amount = params.number("amount");
    if (curvature < negligible || std::abs(amount) < negligible || node.input().bounds().empty()) return node.input();
    const Position<Constant> axes{params.text("mode") != "vertical", params.text("mode") != "horizontal"};
    return add_remap(node, remap_of<Spherize>(),
                     {.image = sampled_input(node, Edge::clamp),
                      .constants = constants_of(axes, cap_of(params.number("angle-of-view"), curvature), amount),
                      .sampler = params.choice<Sampler>("sampler-type"),
                      .copies_unmoved = true});
  }
};

const RegisterOp<Spherize> spherize;

}  // namespace
}  // namespace kiln::distort
