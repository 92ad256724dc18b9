#include "ops/colour/components.hpp"
#include "ops/colour/saturate.hpp"

namespace kiln::measure {
namespace {

/// From the Lab and alpha of two pictures, it gives their distance where a pixel is wrong and else 0, then 1 for a
/// wrong pixel, and then the first picture's lightness.
struct ColourDifference {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> lab, Rgba<F> other) {
    constexpr float least_wrong = 0.01f, alpha_scale = 100;
    const Rgba<F> apart = lab - other, squares = apart * apart;
    const F distance = max(sqrt(squares.r + squares.g + squares.b + squares.a), alpha_scale * abs(apart.a));
    const auto is_right = distance < least_wrong;
    return {where(is_right, 0, distance), where(is_right, F{0}, 1), lab.r, 0};
  }
};

/// The node's four values, from the sums of a ColourDifference and the range of its distances.
struct DifferenceValues {
  template <class F>
  struct Totals {
    F distance, wrong;
  };

  template <class F>
  static Rgba<F> pixel(Position<F> /*at*/, F pixels, Totals<F> sum, Totals<F> rest, Table<F> distances) {
    const F greatest = max(distances[1], 0), total = sum.distance + rest.distance, wrong = sum.wrong + rest.wrong;
    return {wrong, greatest, total / max(wrong, 1), total / max(pixels, 1)};
  }
};

/// Wrong pixels go from red to green as they get worse, and the others show the lightness.
struct DifferencePicture {
  template <class F>
  static Rgba<F> pixel(Rgba<F> difference, Rgba<F> values) {
    const F lightness = difference.b * 0.01f, share = difference.r * (1 / values.g);
    const Rgba<F> marked{96.0f / 255 - 64.0f / 255 * lightness, share, 0, 1};
    return map_rgb(where(difference.g > 0, marked, lightness), [](const F& c) { return colour::saturate(c); });
  }
};

struct ImageCompare {
  static constexpr OpInfo info{
      .name = "image-compare",
      .summary =
          "Marks the pixels at which two pictures are 0.01 or more apart in CIE Lab, or 0.0001 in alpha. Its "
          "values are wrong-pixels, max-diff, avg-diff-wrong and avg-diff-total.",
      .aux = Pad::required,
      .tolerance = 1e-4,
      .discontinuous = true};

  static Wire expand(Expansion& node) {
    const auto numbers = [](int channels) { return Format{.colours = channels, .light = Light::data}; };
    const Reading lab = colour::add_components(node, node.input(), colour::Model::lab);
    const Reading other = colour::add_components(node, node.aux(), colour::Model::lab);
    const Reading difference{node.add_point(formula_of<ColourDifference>(), {{lab, other}, numbers(3)}), numbers(3)};
    // A reduction takes time for each channel, so it gets only the first ones, which it needs.
    const auto reduced = [&](Reduction::Fold fold, int channels) {
      const Wire first = colour::add_rescaled(node, difference, numbers(channels), {1, 1, 1, 1});
      return node.add_reduction({.fold = fold, .values = Reading{first, numbers(channels)}});
    };
    const Wire sums = reduced(Reduction::Fold::sum, 2), distances = reduced(Reduction::Fold::range, 1);
    const Wire values =
        node.add_point(formula_of<DifferenceValues>(), {.format = numbers(4),
                                                        .constants = constants_of(difference.wire.bounds().pixels()),
                                                        .bounds = Region{.width = 1, .height = 1},
                                                        .computed_constants = sums,
                                                        .computed_table = distances});
    node.add_values(values, {"wrong-pixels", "max-diff", "avg-diff-wrong", "avg-diff-total"});
    const Format encoded{.light = Light::encoded};
    return node.add_point(formula_of<DifferencePicture>(),
                          {.inputs = {difference}, .format = encoded, .computed_constants = values});
  }
};

const RegisterOp<ImageCompare> image_compare;

}  // namespace
}  // namespace kiln::measure
