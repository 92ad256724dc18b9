#include "ops/colour/components.hpp"

#include <kiln/engine/maths.hpp>

#include <numbers>

namespace kiln::colour {
namespace {

struct ToHsv {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const Hsv<F> hsv = hsv_of(in);
    return {hsv.hue, hsv.saturation, hsv.value, in.a};
  }
};

struct FromHsv {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return rgb_of(Hsv<F>{in.r, in.g, in.b}, in.a);
  }
};

struct ToHsl {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const Hsl<F> hsl = hsl_of(in);
    return {hsl.hue, hsl.saturation, hsl.lightness, in.a};
  }
};

struct FromHsl {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return rgb_of(Hsl<F>{in.r, in.g, in.b}, in.a);
  }
};

struct ToLab {
  template <class F>
  static Rgba<F> pixel(Rgba<F> xyz) {
    const Lab<F> lab = lab_of(xyz);
    return {lab.lightness, lab.a, lab.b, xyz.a};
  }
};

struct FromLab {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return xyz_of(Lab<F>{in.r, in.g, in.b}, in.a);
  }
};

struct LabToLch {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const Lab<F> lab{in.r, in.g, in.b};
    const F chroma = chroma_of(lab), hue = atan2(lab.b, lab.a) * (180 * std::numbers::inv_pi_v<float>);
    const auto is_grey = chroma < least_chroma;
    return {lab.lightness, where(is_grey, 0, chroma), where(is_grey, 0, where(hue < 0, hue + 360, hue)), in.a};
  }
};

struct LchToLab {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F chroma = in.g, hue = radians(in.b);
    return {in.r, chroma * cos(hue), chroma * sin(hue), in.a};
  }
};

/// A colour whose divisor is nearer to 0 than this has no chromaticity, and is taken for grey.
constexpr float least_divisor = 1e-10f;

struct ToYuv {
  template <class F>
  static Rgba<F> pixel(Rgba<F> xyz) {
    const F x = xyz.r, y = xyz.g, sum = x + 15 * y + 3 * xyz.b;
    const auto is_grey = abs(sum) < least_divisor;
    return {y, where(is_grey, neutral_u, 4 * x / sum), where(is_grey, neutral_v, 9 * y / sum), xyz.a};
  }
};

struct FromYuv {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F y = in.r, u = in.g, v = in.b, unit = y / (4 * v);
    const auto is_grey = abs(v) < least_divisor;
    return {where(is_grey, y, 9 * u * unit), y, where(is_grey, y, (12 - 3 * u - 20 * v) * unit), in.a};
  }
};

struct Rescale {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> scale, Rgba<F> offset) {
    return in * scale + offset;
  }
};

/// The format that a model starts from, and the formulas that lead there and back.
struct Conversion {
  Format (*base)(const Format&);
  const Formula& (*to)();
  const Formula& (*from)();
};

/// LCh shares Lab's, and has a step of its own beyond that.
Conversion conversion_of(Model model) {
  if (model == Model::hsv) return {with_srgb_curve, formula_of<ToHsv>, formula_of<FromHsv>};
  if (model == Model::hsl) return {with_srgb_curve, formula_of<ToHsl>, formula_of<FromHsl>};
  if (model == Model::yuv) return {relative_xyz, formula_of<ToYuv>, formula_of<FromYuv>};
  return {relative_xyz, formula_of<ToLab>, formula_of<FromLab>};
}

Reading changed_by(Expansion& node, const Formula& formula, const Reading& image) {
  return {node.add_point(formula, {{image}, components_format()}), components_format()};
}

}  // namespace

Reading add_components(Expansion& node, const Wire& picture, Model model) {
  require_colour(picture);
  const Conversion conversion = conversion_of(model);
  const Reading components = changed_by(node, conversion.to(), {picture, conversion.base(picture.format())});
  return model == Model::lch ? changed_by(node, formula_of<LabToLch>(), components) : components;
}

Wire add_picture(Expansion& node, const Wire& components, Model model, const Format& like) {
  Reading given{components, components_format()};
  if (model == Model::lch) given = changed_by(node, formula_of<LchToLab>(), given);
  const Conversion conversion = conversion_of(model);
  const Wire base = node.add_point(conversion.from(), {{given}, conversion.base(like)});
  const Wire picture = node.add_copy(base, like.working(Light::linear, Alpha::straight), base.bounds());
  return model == Model::lab || model == Model::lch ? picture.with_recipe(HeldInLab{}) : picture;
}

Wire apply_in(Expansion& node, Model model, const Format& like, const Formula& formula,
              const FurtherArguments& further) {
  PointLayout layout{.inputs = {add_components(node, node.input(), model)},
                     .format = components_format(),
                     .constants = further.constants,
                     .table = further.table,
                     .bounds = node.input().bounds(),
                     .computed_constants = further.computed_constants};
  layout.inputs.insert(layout.inputs.end(), further.inputs.begin(), further.inputs.end());
  return add_picture(node, node.add_point(formula, std::move(layout)), model, like);
}

Wire add_rescaled(Expansion& node, const Reading& image, const Format& format, const Rgba<Constant>& scale,
                  const Rgba<Constant>& offset) {
  return node.add_point(formula_of<Rescale>(), {{image}, format, constants_of(scale, offset)});
}

}  // namespace kiln::colour
