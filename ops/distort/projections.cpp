// Flat views of a panorama, and their inverses. The panorama is equirectangular: x is longitude, and y is latitude.

#include "ops/distort/distortion.hpp"

namespace kiln::distort {
namespace {

/// A turn by an angle whose sine and cosine are known.
template <class F>
struct Rotation {
  F sine, cosine;

  std::array<F, 2> of(const F& x, const F& y) const { return {x * cosine - y * sine, x * sine + y * cosine}; }
  Rotation inverse() const { return {-sine, cosine}; }
};

Rotation<Constant> rotation_by(double degrees) { return {std::sin(radians(degrees)), std::cos(radians(degrees))}; }

/// A camera in the middle of the sphere. Its axes point right, down and ahead.
template <class F>
struct Camera {
  /// In turns.
  F pan;
  Rotation<F> tilt, spin;
  /// Where the view meets the camera's axis, and the pixels that a radian spans there.
  Position<F> centre;
  F focal_length;
  /// 1 for the stereographic projection, and 0 for plain perspective.
  F is_stereographic;
  /// The panorama's first pixel, and its size.
  Position<F> corner, size;
};

struct ViewOfSphere {
  /// The panorama is read as a loop. A source keeps `pole_margin` from its top and bottom, so that those do not mix.
  template <class F>
  static Position<F> source(Position<F> to, Camera<F> camera, F pole_margin) {
    const Position<F> offset = (to - camera.centre) * (1 / camera.focal_length);
    const auto [right, down] = camera.spin.of(offset.x, offset.y);
    const F ahead = 1 - camera.is_stereographic * 0.25f * (right * right + down * down);
    const auto [forward, below] = camera.tilt.of(ahead, down);
    const F longitude = atan2(right, forward), latitude = atan2(below, sqrt(right * right + forward * forward));
    return {camera.size.x * fract(camera.pan + longitude * (1 / full_turn)),
            clamp(camera.size.y * (latitude * (2 / full_turn) + 0.5f), pole_margin, camera.size.y - 1 - pole_margin)};
  }
};

struct SphereOfView {
  template <class F>
  static Position<F> source(Position<F> to, Camera<F> camera) {
    const F longitude = full_turn * ((to.x - camera.corner.x) / camera.size.x - camera.pan);
    const F latitude = full_turn / 2 * ((to.y - camera.corner.y) / camera.size.y - 0.5f), level = cos(latitude);
    const auto [ahead, down] = camera.tilt.inverse().of(level * cos(longitude), sin(latitude));
    const auto [x, y] = camera.spin.inverse().of(level * sin(longitude), down);
    // The stereographic projection looks from the far side of the sphere, and plain perspective sees only the front.
    constexpr float least_ahead = 0.01f;
    const F depth = ahead + camera.is_stereographic;
    const F scale = camera.focal_length * (1 + camera.is_stereographic) / depth;
    const auto is_seen = depth > least_ahead * (1 - camera.is_stereographic);
    return where(is_seen, camera.centre + Position<F>{x, y} * scale, nowhere);
  }
};

constexpr Param angle_param(const char* name, double initial, double most, double example, const char* doc) {
  return {
      .name = name, .initial = initial, .min = -most, .max = most, .unit = "degrees", .example = example, .doc = doc};
}

constexpr Param side_param(const char* name, double example, const char* doc) {
  return {.name = name,
          .type = ParamType::integer,
          .initial = -1,
          .min = -1,
          .max = 100000,
          .unit = "pixels",
          .example = example,
          .doc = doc};
}

template <bool IsStereographic>
struct Projection {
  // clang-format off
  static constexpr Param params[]{
      angle_param("pan", 0, 360, 130, "Turns the camera to the right. At 0 it faces the place where the panorama's sides meet."),
      angle_param("tilt", IsStereographic ? 90 : 0, 180, 40, "Turns the camera down."),
      angle_param("spin", 0, 360, -25, "Turns the camera clockwise about its own axis."),
      {.name = "zoom", .initial = 100, .min = 0.01, .max = 1000, .unit = "%", .example = 170, .doc = "Enlarges the view."},
      side_param("width", 48, "The result's width. Unless both it and height are positive, the result has the input's size."),
      side_param("height", 36, "The result's height."),
      {.name = "inverse", .type = ParamType::boolean, .initial = false,
       .doc = "Takes the input for the view, and puts it back in its place in a clear panorama."},
      sampler_param("nearest")};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Region& input = node.input().bounds();
    if (input.empty()) return node.input();
    require_edges(node);
    Region result{0, 0, input.z, params.integer("width"), params.integer("height"), input.depth};
    if (result.empty()) result = input;

    // At a zoom of 100% the focal length is this share of the view's height.
    constexpr double focal_share = IsStereographic ? 0.1 : 1;
    const bool is_inverse = params.boolean("inverse");
    const Region &view = is_inverse ? input : result, &sphere = is_inverse ? result : input;
    const Camera<Constant> camera{
        .pan = params.number("pan") / 360,
        .tilt = rotation_by(params.number("tilt")),
        .spin = rotation_by(params.number("spin")),
        .centre = {static_cast<double>(view.x - input.x) + static_cast<double>(view.width) / 2,
                   static_cast<double>(view.y - input.y) + static_cast<double>(view.height) / 2},
        .focal_length = static_cast<double>(view.height) * focal_share * params.number("zoom") / 100,
        .is_stereographic = IsStereographic,
        .corner = {sphere.x - input.x, sphere.y - input.y},
        .size = {sphere.width, sphere.height}};
    const auto sampler = params.choice<Sampler>("sampler-type");
    const int pole_margin = sampler == Sampler::nearest ? 0 : 2;
    return add_remap(node, is_inverse ? remap_of<SphereOfView>() : remap_of<ViewOfSphere>(),
                     {.image = sampled_input(node, is_inverse ? Edge::none : Edge::loop),
                      .constants = is_inverse ? constants_of(camera) : constants_of(camera, pole_margin),
                      .sampler = sampler,
                      .averages = true,
                      .bounds = result,
                      .has_seam = !is_inverse});
  }
};

struct PanoramaProjection : Projection<false> {
  static constexpr OpInfo info{.name = "panorama-projection",
                               .summary = "Shows what a camera sees from the middle of an equirectangular panorama."};
};

struct StereographicProjection : Projection<true> {
  static constexpr OpInfo info{.name = "stereographic-projection",
                               .aliases = "little-planet",
                               .summary = "Curls an equirectangular panorama into a little planet."};
};

const RegisterOp<PanoramaProjection> panorama_projection;
const RegisterOp<StereographicProjection> stereographic_projection;

}  // namespace
}  // namespace kiln::distort
