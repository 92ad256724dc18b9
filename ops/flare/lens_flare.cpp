#include "ops/colour/models.hpp"
#include "ops/flare/spot.hpp"

#include <kiln/engine/point_op.hpp>

#include <cmath>

namespace kiln::flare {
namespace {

/// How a round shape's light varies from its middle to its radius.
enum class Profile : std::uint8_t {
  /// It falls as a square, so it has a bright point and no edge.
  glow,
  /// It falls evenly.
  haze,
  /// It is flat, and has a sharp edge.
  disc,
  /// It rises from nothing to a sharp edge.
  bowl,
  /// It is a thin line at the radius.
  ring
};

struct Shape {
  Profile profile;
  /// On the line from the light, which is at -1, through the middle of the picture, which is at 0.
  float place;
  /// As a share of the picture's width.
  float radius;
  /// The encoded red, green and blue that it has where it is brightest.
  std::array<float, 3> tint;
};

/// The light itself comes first, and then its ghosts in order along the line.
// clang-format off
constexpr Shape shapes[]{
    {Profile::glow, -1,     0.038f, {0.88f, 0.90f, 0.92f}},
    {Profile::glow, -1,     0.078f, {1.00f, 0.98f, 0.96f}},
    {Profile::glow, -1,     0.173f, {1.00f, 0.16f, 0.19f}},
    {Profile::haze, -1,     0.340f, {0.31f, 0.25f, 0.25f}},
    {Profile::ring, -1,     0.084f, {0.30f, 0.05f, 0.02f}},
    {Profile::disc, -1.5f,  0.470f, {0.03f, 0.015f, 0}},
    {Profile::disc, -1.3f,  0.038f, {0.04f, 0.07f, 0.03f}},
    {Profile::disc, -0.51f, 0.016f, {0.02f, 0.02f, 0.06f}},
    {Profile::disc, -0.45f, 0.054f, {0, 0.02f, 0.05f}},
    {Profile::disc, -0.41f, 0.023f, {0, 0.04f, 0.08f}},
    {Profile::disc, -0.2f,  0.021f, {0.16f, 0.07f, 0}},
    {Profile::glow, -0.01f, 0.005f, {0.22f, 0.55f, 0.42f}},
    {Profile::glow, 0.27f,  0.010f, {0.38f, 0.72f, 0.55f}},
    {Profile::disc, 0.41f,  0.035f, {0.07f, 0.04f, 0}},
    {Profile::bowl, 0.45f,  0.071f, {0.13f, 0.075f, 0}},
    {Profile::disc, 0.47f,  0.014f, {0.09f, 0.05f, 0}},
    {Profile::bowl, 0.65f,  0.029f, {0.04f, 0.20f, 0.14f}},
    {Profile::glow, 0.67f,  0.027f, {0.02f, 0.10f, 0.45f}},
    {Profile::bowl, 1,      0.095f, {0.05f, 0.10f, 0}},
    {Profile::ring, 1.3f,   0.199f, {0.07f, 0.01f, 0}},
    {Profile::ring, 1.3f,   0.194f, {0.04f, 0.06f, 0.01f}},
    {Profile::ring, 1.3f,   0.189f, {0.03f, 0.01f, 0.07f}}};
// clang-format on

/// The strength of a shape at a distance from its middle, from 0 to 1.
template <class F>
F strength_of(const Shape& shape, const F& distance) {
  constexpr float edges_per_radius = 10, ring_half_width = 0.007f;
  if (shape.profile == Profile::ring) return max(1 - abs(distance - shape.radius) * (1 / ring_half_width), 0);
  const F radii = distance * (1 / shape.radius);
  F inside = max(1 - radii, 0);
  if (shape.profile == Profile::haze) return inside;
  if (shape.profile == Profile::glow) return inside * inside;
  // The edge is centred on the radius.
  const F body = clamp((1 - radii) * edges_per_radius + 0.5f, 0, 1);
  return shape.profile == Profile::disc ? body : body * min(radii, 1);
}

struct LensFlare {
  static constexpr OpInfo info{
      .name = "lens-flare",
      .summary =
          "Adds a bright light, with the ghosts that a lens makes of it. Their sizes follow the picture's width."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "pos-x", .initial = 0.5, .example = 0.25, .doc = "The light's place, as a share of the width."},
      {.name = "pos-y", .initial = 0.5, .example = 0.3, .doc = "Its place as a share of the height."}};
  // clang-format on

  /// The shapes are screened over the picture: each takes away a share of what is still missing to white.
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at, F light_x, F light_y, F to_middle_x, F to_middle_y, F per_width) {
    const F x = (at.x - light_x) * per_width, y = (at.y - light_y) * per_width;
    std::array<F, 3> left{1, 1, 1};
    for (const Shape& shape : shapes) {
      const F dx = x - to_middle_x * (shape.place + 1), dy = y - to_middle_y * (shape.place + 1);
      const F strength = strength_of(shape, sqrt(dx * dx + dy * dy));
      for (std::size_t c = 0; c < left.size(); ++c) left[c] *= 1 - strength * shape.tint[c];
    }
    const auto lit = [](const F& c, const F& share_left) { return c + max(1 - c, 0) * (1 - share_left); };
    return {lit(in.r, left[0]), lit(in.g, left[1]), lit(in.b, left[2]), in.a};
  }

  static Wire expand(Expansion& node) {
    Format format = colour::colour_input(node, Light::encoded);
    format.colours = 3;
    const Region& bounds = node.input().bounds();
    if (bounds.empty()) return node.input();
    const Spot spot = spot_of(node, "pos-x", "pos-y"), light{std::trunc(spot.x), std::trunc(spot.y)};
    const auto width = static_cast<double>(bounds.width), height = static_cast<double>(bounds.height);
    return node.add_point(
        formula_of<LensFlare>(),
        {{{node.input(), format}},
         format,
         constants_of(static_cast<double>(bounds.x) + light.x, static_cast<double>(bounds.y) + light.y,
                      (width / 2 - light.x) / width, (height / 2 - light.y) / width, 1 / width)});
  }
};

const RegisterOp<LensFlare> lens_flare;

}  // namespace
}  // namespace kiln::flare
