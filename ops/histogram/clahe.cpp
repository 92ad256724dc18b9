// Contrast-limited adaptive histogram equalisation. One pass counts the samples of each cell, the host makes a curve of
// each histogram, and another pass blends the curves. So no cell need ever be in memory whole.

#include "ops/histogram/cell_curves.hpp"
#include "ops/volume/kernel.hpp"
#include "ops/volume/volume_of_data.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/support/words.hpp>

#include <cmath>

namespace kiln::histogram {
namespace {

/// By default an axis has this many cells, or as many as leave each this many pixels.
constexpr std::int64_t usual_cells = 8, least_usual_side = 8;
/// With more, a kernel could not number their levels in an int.
constexpr std::int64_t most_curves = 1 << 22;

/// How many cells lie along x, y and z.
std::array<std::int64_t, 3> cell_counts(const Params& params, const Wire& image) {
  const Axes axes = axes_of(image.bounds());
  std::array<std::int64_t, 3> counts{};
  bool gives_z = false;
  if (params.has("size")) {
    const std::array<std::int64_t, 3> sides = volume::parse_sides(params.text("size"));
    if (std::ranges::min(sides) < 1) throw Error("each side of size must be at least 1");
    gives_z = words_of(params.text("size"), volume::side_separators).size() == 3;
    std::ranges::transform(axes, sides, counts.begin(), [](const Interval& axis, std::int64_t side) {
      return std::max<std::int64_t>(std::llround(static_cast<double>(axis.length) / static_cast<double>(side)), 1);
    });
  } else {
    std::ranges::transform(axes, counts.begin(), [](const Interval& axis) {
      return std::clamp<std::int64_t>(axis.length / least_usual_side, 1, usual_cells);
    });
  }
  if (!gives_z && !volume::is_volume_of_data(image)) counts[2] = axes[2].length;
  return counts;
}

CellGrid grid_for(const Params& params, const Wire& image, int curves_per_cell) {
  const auto [x, y, z] = cell_counts(params, image);
  if (static_cast<double>(x * y) * static_cast<double>(z * curves_per_cell) > most_curves) {
    throw Error(
        fmt::format("there would be {}x{}x{} cells, and the limit is {}; give a larger size, which is in pixels", x, y,
                    z, most_curves / curves_per_cell));
  }
  const Axes axes = axes_of(image.bounds());
  return {CellAxis::cut(axes[0], x), CellAxis::cut(axes[1], y), CellAxis::cut(axes[2], z)};
}

/// The levels run from black to white, except for data of more than 8 bits, which seldom fills its type.
Binning levels_for(const Wire& image) {
  constexpr float white_of_bytes = 255;
  const auto levels_over = [](const Range& range) { return Bins::levels_over(range, CellCurves::levels); };
  if (!image.format().is_data()) return levels_over({0, 1});
  const bool is_bytes = image.format().type == SampleType::u8 && full_scale_of(image.info()) == white_of_bytes;
  if (is_bytes) return levels_over({0, white_of_bytes});
  return levels_over;
}

struct GreatestChannel {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F value = max(max(in.r, in.g), in.b);
    return {value, value, value, in.a};
  }
};

/// The samples that get a curve.
Reading equalised_samples(Expansion& node, const Reading& image) {
  if (image.format.is_data() || image.format.colours == 1) return image;
  const Format grey{.colours = 1, .alpha = image.format.alpha, .light = Light::encoded};
  return {node.add_point(formula_of<GreatestChannel>(), {{image}, grey}), grey};
}

struct Clahe {
  static constexpr OpInfo info{.name = "clahe",
                               .summary = "Brings out local contrast, by equalising the histogram around each pixel.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "size", .type = ParamType::text, .unit = "pixels", .example = "12x5x3",
       .doc = "The sides of a cell along x, y and z; by default an eighth of the input's. One number is a square, "
              "or in a volume a cube."},
      {.name = "limit", .initial = 3, .min = 0, .example = 40,
       .doc = "About how many times the contrast may grow, as OpenCV's clipLimit."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    if (input.bounds().empty()) return input;
    if (!input.bounds().bounded()) throw Error("the input has no edges; crop it first");
    const Reading image{input, input.format().working(Light::encoded, Alpha::straight)};
    const Reading samples = equalised_samples(node, image);
    const CellGrid grid = grid_for(node.params(), input, samples.format.colours);
    const auto conclude = [limit = node.params().number("limit")](const Histograms& histograms) {
      return equalising_curves(histograms, limit);
    };
    const Summary curves = add_histograms(
        node, {.samples = samples,
               .binning = levels_for(input),
               .grid = grid,
               .conclude = conclude,
               .summary_bytes = grid.size() * samples.format.colours * CellCurves::levels * sizeof(float)});
    return apply_curves(node, image, grid, curves);
  }
};

const RegisterOp<Clahe> clahe;

}  // namespace
}  // namespace kiln::histogram
