// GEGL's transforms. Each only says what its matrix is.

#include "ops/transform/resampling.hpp"
#include "ops/vector/path/syntax.hpp"

#include <cmath>

namespace kiln::transform {
namespace {

// clang-format off
constexpr Param origin_x{.name = "origin-x", .initial = 0, .unit = "pixels", .example = 12.5,
                         .doc = "The x of the point that is taken as the origin."};
constexpr Param origin_y{.name = "origin-y", .initial = 0, .unit = "pixels", .example = 9,
                         .doc = "The y of the point that is taken as the origin."};
constexpr Param near_z{.name = "near-z", .initial = 0, .min = 0, .max = 1, .example = 0.9,
                       .doc = "Under perspective, leaves out the points whose w is less than this."};
constexpr Param sampler{.name = "sampler", .type = ParamType::choice, .initial = "linear",
                        .choices = sampler_choices, .example = "cubic",
                        .doc = "How to read between pixels."};
constexpr Param abyss_policy{.name = "abyss-policy", .type = ParamType::choice, .initial = "none",
                             .choices = edge_choices, .example = "clamp", .doc = "What lies outside the input."};
// clang-format on

constexpr OpInfo transform_info(std::string_view name, std::string_view summary) {
  return {.name = name, .summary = summary, .tolerance = 1e-4, .absorbs = true};
}

constexpr Param scale_param(std::string_view name, double initial, double example, std::string_view doc) {
  return {.name = name, .initial = initial, .min = -9000, .max = 9000, .example = example, .doc = doc};
}

Resampling resampling_of(const Params& params, Edge edge = Edge::none) {
  return {params.choice<Sampler>("sampler"), edge, params.number("near-z")};
}

/// As in GEGL, the origin plays no part in w.
Wire add_about_origin(Expansion& node, Matrix matrix, Edge edge = Edge::none) {
  const double x = node.params().number("origin-x"), y = node.params().number("origin-y");
  matrix.u.constant = matrix.u(-x, -y) + x;
  matrix.v.constant = matrix.v(-x, -y) + y;
  return add_transform(node, matrix, resampling_of(node.params(), edge));
}

Wire add_scaling(Expansion& node, double x, double y) {
  return add_about_origin(node, Matrix::scaling(x, y), node.params().choice<Edge>("abyss-policy"));
}

/// The width and height of a node's input, and 1 where it is empty.
std::array<double, 2> input_size(const Expansion& node) {
  const Region& bounds = node.input().bounds();
  if (!bounds.bounded()) throw Error("the input is unbounded, so it has no size: crop it first");
  return {std::max(1.0, static_cast<double>(bounds.width)), std::max(1.0, static_cast<double>(bounds.height))};
}

struct Translate {
  static constexpr OpInfo info = transform_info("translate", "Moves the image. Whole pixels are copied as they are.");
  static constexpr Param params[]{
      {.name = "x", .initial = 0, .unit = "pixels", .example = 14, .doc = "How far to the right."},
      {.name = "y", .initial = 0, .unit = "pixels", .example = -6.25, .doc = "How far down."},
      origin_x,
      origin_y,
      near_z,
      sampler};

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    return add_transform(node, Matrix::translation(given.number("x"), given.number("y")), resampling_of(given));
  }
};

struct Rotate {
  static constexpr OpInfo info = transform_info("rotate", "Turns the image about the origin.");
  static constexpr Param params[]{
      {.name = "degrees", .initial = 0, .min = -720, .max = 720, .example = 20, .doc = "The angle, anticlockwise."},
      origin_x,
      origin_y,
      near_z,
      sampler};

  static Wire expand(Expansion& node) {
    return add_about_origin(node, Matrix::rotation(node.params().number("degrees")));
  }
};

struct RotateOnCenter {
  static constexpr OpInfo info =
      transform_info("rotate-on-center", "Turns the image, and moves it so that its bounds again start at 0, 0.");
  static constexpr Param params[]{{.name = "degrees", .initial = 0, .example = -20, .doc = "The angle, anticlockwise."},
                                  {.name = "origin-x", .initial = 0, .example = 5, .doc = "Has no effect, as in GEGL."},
                                  {.name = "origin-y", .initial = 0, .example = 5, .doc = "Has no effect, as in GEGL."},
                                  near_z,
                                  sampler};

  static Wire expand(Expansion& node) {
    Matrix turn = Matrix::rotation(node.params().number("degrees"));
    if (node.input().bounds().bounded()) {
      const auto [width, height] = input_size(node);
      const Rectangle turned = turn.image_of({0, 0, width, height}, 1).value();
      turn = Matrix::translation(-turned.left, -turned.top) * turn;
    }
    return add_transform(node, turn, resampling_of(node.params()));
  }
};

struct Reflect {
  static constexpr OpInfo info = transform_info("reflect", "Mirrors the image in a line through the origin.");
  static constexpr Param params[]{
      {.name = "x", .initial = 0, .example = 1, .doc = "The line's direction along x. Alone, it flips top and bottom."},
      {.name = "y", .initial = 0, .example = 1, .doc = "The line's direction along y. Alone, it flips left and right."},
      origin_x,
      origin_y,
      near_z,
      sampler};

  static Wire expand(Expansion& node) {
    double x = node.params().number("x"), y = node.params().number("y");
    if (x == 0 && y == 0) return add_about_origin(node, {});
    // A power of two keeps the squares finite, and changes no rounding.
    const int exponent = std::ilogb(std::max(std::abs(x), std::abs(y)));
    x = std::scalbn(x, -exponent);
    y = std::scalbn(y, -exponent);
    // Where a corner lands on a whole number, rounding decides the bounds. This order of operations gives GEGL's.
    const double scale = 2 / (x * x + y * y), across = x * y * scale;
    return add_about_origin(node, {{x * x * scale - 1, across, 0}, {across, y * y * scale - 1, 0}});
  }
};

struct Shear {
  static constexpr OpInfo info = transform_info("shear", "Slants the image.");
  static constexpr Param params[]{
      {.name = "x", .initial = 0, .example = 0.3, .doc = "How far each row lies to the right of the one above."},
      {.name = "y", .initial = 0, .example = -0.15, .doc = "How far each column lies below the one to its left."},
      origin_x,
      origin_y,
      near_z,
      sampler};

  static Wire expand(Expansion& node) {
    return add_about_origin(node, {{1, node.params().number("x"), 0}, {node.params().number("y"), 1, 0}});
  }
};

struct ScaleRatio {
  static constexpr OpInfo info = transform_info("scale-ratio", "Scales the image by a factor along each axis.");
  // At GEGL's default of 0 nothing is left of the image, so a graph has to set both.
  // clang-format off
  static constexpr Param params[]{
      {.name = "x", .initial = 0, .min = -9000, .max = 9000, .required = true, .example = 1.3,
       .doc = "The factor for the width. A negative one also mirrors."},
      {.name = "y", .initial = 0, .min = -9000, .max = 9000, .required = true, .example = 0.45,
       .doc = "The factor for the height."},
      abyss_policy, origin_x, origin_y, near_z, sampler};
  // clang-format on

  static Wire expand(Expansion& node) {
    return add_scaling(node, node.params().number("x"), node.params().number("y"));
  }
};

struct ScaleSize {
  static constexpr OpInfo info = transform_info("scale-size", "Scales the image to a width and a height.");
  static constexpr Param params[]{scale_param("x", 100, 48, "The width in pixels."),
                                  scale_param("y", 100, 64, "The height in pixels."),
                                  abyss_policy,
                                  origin_x,
                                  origin_y,
                                  near_z,
                                  sampler};

  static Wire expand(Expansion& node) {
    const auto [width, height] = input_size(node);
    return add_scaling(node, node.params().number("x") / width, node.params().number("y") / height);
  }
};

struct ScaleSizeKeepAspect {
  static constexpr OpInfo info =
      transform_info("scale-size-keepaspect", "Scales the image to a width or a height, and the other in proportion.");
  static constexpr Param params[]{scale_param("x", -1, 90, "The width in pixels; 0 or less to follow the height."),
                                  scale_param("y", -1, 16, "The height in pixels; 0 or less to follow the width."),
                                  abyss_policy,
                                  origin_x,
                                  origin_y,
                                  near_z,
                                  sampler};

  static Wire expand(Expansion& node) {
    double x = node.params().number("x"), y = node.params().number("y");
    if (x <= 0 && y <= 0) return add_scaling(node, 1, 1);
    const auto [width, height] = input_size(node);
    if (x <= 0) x = y / (height / width);
    if (y <= 0) y = x * (height / width);
    return add_scaling(node, x / width, y / height);
  }
};

struct Transform {
  static constexpr OpInfo info = transform_info("transform", "Takes the image through a matrix, with perspective too.");
  // clang-format off
  static constexpr Param params[]{
      {.name = "transform", .type = ParamType::text, .initial = "",
       .example = "matrix(0.9, 0.1, 0.002, -0.2, 0.8, 0.004, 6, 2, 1)",
       .doc = "An SVG transform list, in which matrix() also takes nine numbers, column by column."},
      origin_x, origin_y, near_z, sampler};
  // clang-format on

  static Wire expand(Expansion& node) {
    Matrix whole;
    for (const auto& [top, last] : contour::parse_transform_list(node.params().text("transform"))) {
      whole = whole * Matrix{{top.a, top.c, top.e}, {top.b, top.d, top.f}, {last[0], last[1], last[2]}};
    }
    return add_about_origin(node, whole);
  }
};

struct ResetOrigin {
  static constexpr OpInfo info = transform_info("reset-origin", "Moves the image so that its bounds start at 0, 0.");
  static constexpr Param params[]{origin_x, origin_y, near_z, sampler};

  static Wire expand(Expansion& node) {
    const Region& bounds = node.input().bounds();
    const Rectangle corner = bounds.bounded() ? rectangle_of(bounds) : Rectangle{};
    return add_transform(node, Matrix::translation(-corner.left, -corner.top), resampling_of(node.params()));
  }
};

const RegisterOp<Translate> translate;
const RegisterOp<Rotate> rotate;
const RegisterOp<RotateOnCenter> rotate_on_center;
const RegisterOp<Reflect> reflect;
const RegisterOp<Shear> shear;
const RegisterOp<ScaleRatio> scale_ratio;
const RegisterOp<ScaleSize> scale_size;
const RegisterOp<ScaleSizeKeepAspect> scale_size_keepaspect;
const RegisterOp<Transform> transform;
const RegisterOp<ResetOrigin> reset_origin;

}  // namespace
}  // namespace kiln::transform
