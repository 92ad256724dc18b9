#include "ops/derivative/eigenvalues.hpp"
#include "ops/derivative/scale.hpp"
#include "ops/volume/input_alpha.hpp"
#include "ops/volume/units.hpp"

#include <fmt/format.h>
#include <kiln/engine/stencil_op.hpp>

namespace kiln::derivative {
namespace {

/// The second differences of a blurred image, negated so that they are positive across a bright ridge. Multiplied by
/// the standard deviations along their two axes, they make a Hessian that compares across scales and spacings.
template <class F>
struct Curvatures {
  using Step = std::array<int, 3>;
  static constexpr Step x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};

  F along(const Step& a) const { return (in(0, 0, 0) - at(a, 1, a, 0)) + (in(0, 0, 0) - at(a, -1, a, 0)); }
  F mixed(const Step& a, const Step& b) const {
    return ((at(a, 1, b, -1) - at(a, 1, b, 1)) + (at(a, -1, b, 1) - at(a, -1, b, -1))) * 0.25f;
  }
  /// The sample that lies `i` steps along `a` and `j` steps along `b`.
  F at(const Step& a, int i, const Step& b, int j) const {
    return in(i * a[0] + j * b[0], i * a[1] + j * b[1], i * a[2] + j * b[2]);
  }

  const Window<F>& in;
};

/// In a picture, a line curves along one direction.
struct LineStrength {
  template <class F>
  static F channel(Window<F> blurred, F sigma_x, F sigma_y) {
    const Curvatures<F> c{blurred};
    const Symmetric2<F> hessian{.xx = c.along(c.x) * (sigma_x * sigma_x),
                                .yy = c.along(c.y) * (sigma_y * sigma_y),
                                .xy = c.mixed(c.x, c.y) * (sigma_x * sigma_y)};
    return max(eigenvalues(hessian)[0], 0);
  }
};

/// In a volume, a tube curves along two. Their geometric mean is zero for a sheet, which curves along only one.
struct TubeStrength {
  template <class F>
  static F channel(Window<F> blurred, F sigma_x, F sigma_y, F sigma_z) {
    const Curvatures<F> c{blurred};
    const Symmetric3<F> hessian{.xx = c.along(c.x) * (sigma_x * sigma_x),
                                .yy = c.along(c.y) * (sigma_y * sigma_y),
                                .zz = c.along(c.z) * (sigma_z * sigma_z),
                                .xy = c.mixed(c.x, c.y) * (sigma_x * sigma_y),
                                .xz = c.mixed(c.x, c.z) * (sigma_x * sigma_z),
                                .yz = c.mixed(c.y, c.z) * (sigma_y * sigma_z)};
    const std::array<F, 3> values = eigenvalues(hessian);
    return sqrt(max(values[0], 0) * max(values[1], 0));
  }
};

struct Stronger {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F a, F b) {
    return max(where(isnan(b), b, a), b);
  }
};

Wire strength_at(Expansion& node, const Scale& scale, const Format& format) {
  // The blur reaches beyond the input's bounds, so that the differences at the edge see no kink.
  const auto [x, y, z] = scale.sigmas;
  const Wire blurred = node.add("gaussian-blur", {node.input()},
                                {{"std-dev-x", x}, {"std-dev-y", y}, {"std-dev-z", z}, {"clip-extent", false}});
  return add_stencil(node, scale.dimensions == 3 ? stencil_of<TubeStrength>() : stencil_of<LineStrength>(),
                     {.inputs = {{blurred, format, Edge::clamp}},
                      .format = format,
                      .constants = {scale.sigmas.begin(), scale.sigmas.begin() + scale.dimensions},
                      .bounds = node.input().bounds()});
}

struct Ridges {
  static constexpr OpInfo info{.name = "ridges",
                               .summary = "Finds bright lines and tubes, such as vessels and fibres.",
                               .tolerance = 1e-3};  // the root magnifies the rounding of an eigenvalue near zero
  static constexpr Param params[]{
      {.name = "std-devs",
       .type = ParamType::numbers,
       .initial = "1 2 3",
       .example = "1.5",
       .doc = "The scales to try. A tube is strongest at a standard deviation of about 0.7 times its radius."},
      volume::units_param("With physical, std-devs are in the unit of the input's spacing.")};

  static Wire expand(Expansion& node) {
    constexpr std::size_t most_scales = 64;
    const std::vector<double>& std_devs = node.params().numbers("std-devs");
    if (std_devs.empty() || std_devs.size() > most_scales) {
      throw Error(fmt::format("std-devs must have from 1 to {} numbers, not {}", most_scales, std_devs.size()));
    }
    if (node.input().bounds().empty()) return node.input();

    const Format format = node.input().format().working(Light::linear, Alpha::premultiplied);
    const auto strength = [&](double std_dev) { return strength_at(node, {node, "one of std-devs", std_dev}, format); };
    Wire strongest = strength(std_devs.front());
    for (const double std_dev : std::span{std_devs}.subspan(1)) {
      strongest = node.add_point(formula_of<Stronger>(), {{{strongest, format}, {strength(std_dev), format}}, format});
    }
    return volume::with_input_alpha(node, strongest);
  }
};

const RegisterOp<Ridges> ridges;

}  // namespace
}  // namespace kiln::derivative
