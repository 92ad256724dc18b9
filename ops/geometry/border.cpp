#include "ops/geometry/border.hpp"

#include "ops/transform/move.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

namespace kiln {
namespace {

/// The constants of all three formulas. `has_alpha` is 0 or 1.
template <class F>
struct BorderRule {
  F flat, compressed, noisy, has_alpha;

  /// The pixel as it shows, so that the colour under a transparent one does not count.
  Rgba<F> visible(const Rgba<F>& in) const {
    const F cover = where(has_alpha > 0, in.a, 1);
    return map_rgb(in, [&](const F& c) { return where(cover == 0, 0, c * cover); });
  }

  auto is_clear(const Rgba<F>& in) const { return has_alpha > 0 && in.a <= flat; }

  /// The greatest difference in any channel. NaN, which marks missing data, equals only itself.
  static F difference(const Rgba<F>& a, const Rgba<F>& b) {
    const auto of = [](const F& p, const F& q) {
      const F gap = abs(p - q);
      return where(p == q || (isnan(p) && isnan(q)), 0, where(isnan(gap), std::numeric_limits<float>::max(), gap));
    };
    return max(max(of(a.r, b.r), of(a.g, b.g)), max(of(a.b, b.b), of(a.a, b.a)));
  }

  F count_matching(const std::array<Rgba<F>, 4>& corners, const Rgba<F>& colour, const F& tolerance) const {
    F count = 0;
    for (const Rgba<F>& corner : corners) count += where(difference(visible(corner), colour) <= tolerance, F{1}, 0);
    return count;
  }
};

/// Picks the border's colour from the four corners. A tie goes to the earlier one.
struct BorderColour {
  static constexpr int inputs = 4;

  template <class F>
  static Rgba<F> pixel(Rgba<F> a, Rgba<F> b, Rgba<F> c, Rgba<F> d, BorderRule<F> rule) {
    const std::array corners{a, b, c, d};
    Rgba<F> best = rule.visible(a);
    F most_votes = 0;
    for (const Rgba<F>& corner : corners) {
      const Rgba<F> colour = rule.visible(corner);
      const F votes =
          rule.count_matching(corners, colour, rule.flat) + rule.count_matching(corners, colour, rule.noisy);
      best = where(votes > most_votes, colour, best);
      most_votes = max(votes, most_votes);
    }
    return where(rule.is_clear(a) || rule.is_clear(b) || rule.is_clear(c) || rule.is_clear(d), Rgba<F>{0, 0, 0, 0},
                 best);
  }
};

/// Gives the tolerance for noise if the border may be the margin of a scan, and else the next smaller one. A margin
/// takes in at least three corners, which the sky of a photo does not.
struct NoiseTolerance {
  static constexpr int inputs = 4;

  template <class F>
  static Rgba<F> pixel(Rgba<F> a, Rgba<F> b, Rgba<F> c, Rgba<F> d, BorderRule<F> rule, Rgba<F> border) {
    const auto may_be_noisy = rule.count_matching({a, b, c, d}, border, rule.noisy) >= 3 && !rule.is_clear(border);
    const F tolerance = where(may_be_noisy, rule.noisy, rule.compressed);
    return {tolerance, tolerance, tolerance, 1};
  }
};

/// Gives a pixel's bin, x and y. The bin is that of the largest tolerance that it exceeds, and -1 if there is none.
struct PositionInBin {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at, BorderRule<F> rule, Rgba<F> border, Table<F> noise_tolerance) {
    const F difference = rule.difference(rule.visible(in), border);
    F bin = -1;
    for (const F& tolerance : {rule.flat, rule.compressed, noise_tolerance[0]})
      bin += where(difference > tolerance, F{1}, 0);
    return {bin, at.x, at.y, 1};
  }
};

/// A pixel of that formula's result.
struct BinAndPosition {
  float bin, x, y;
};

/// The corners of the first slice, each as a picture of one pixel, starting at the top left.
std::vector<Reading> corners_of(Expansion& node, const Reading& image) {
  const Region& bounds = image.wire.bounds();
  std::vector<Reading> corners;
  for (const std::int64_t y : {std::int64_t{0}, bounds.height - 1}) {
    for (const std::int64_t x : {std::int64_t{0}, bounds.width - 1}) {
      const auto to_corner = transform::Matrix::translation(static_cast<double>(x), static_cast<double>(y));
      corners.push_back(
          {transform::add_move(node, image.wire, Edge::none, to_corner, {0, 0, bounds.z, 1, 1, 1}), image.format});
    }
  }
  return corners;
}

}  // namespace

ContentBoxes find_content(Expansion& node, const Wire& image, const BorderTolerances& tolerances) {
  // A formula's positions are floats, which count exactly only so far.
  constexpr std::int64_t longest_side = 1 << 24;
  const Region& bounds = image.bounds();
  if (std::max(bounds.width, bounds.height) > longest_side) {
    throw Error(fmt::format("the input is {}, and the limit is {} pixels a side", to_string(bounds), longest_side));
  }

  const Reading seen{with_alpha_checked(node, image), image.format().working(Light::encoded, Alpha::straight)};
  const std::vector<Reading> corners = corners_of(node, seen);
  const std::vector<float> rule = constants_of(
      BorderRule<Constant>{tolerances.flat, tolerances.compressed, tolerances.noisy, seen.format.has_alpha()});
  const auto numbers = [](int count) { return Format{.colours = count, .light = Light::data}; };

  const Wire border =
      node.add_point(formula_of<BorderColour>(), {.inputs = corners, .format = numbers(4), .constants = rule});
  const Wire noise_tolerance =
      node.add_point(formula_of<NoiseTolerance>(),
                     {.inputs = corners, .format = numbers(1), .constants = rule, .computed_constants = border});
  const Wire positions = node.add_point(formula_of<PositionInBin>(), {.inputs = {seen},
                                                                      .format = numbers(3),
                                                                      .constants = rule,
                                                                      .computed_constants = border,
                                                                      .computed_table = noise_tolerance});
  constexpr std::int64_t bins = 3;
  const Reading binned{positions, positions.format()};
  const Wire ranges =
      node.add_reduction({.fold = Reduction::Fold::range, .values = binned, .bins = binned, .bin_count = bins});

  // The result has a column for each bin. Its first row holds the least positions, and its second the greatest.
  std::array<std::array<BinAndPosition, bins>, 2> ends{};
  const Pixels all = Pixels::packed(reinterpret_cast<std::byte*>(ends.data()), ranges.bounds(), ranges.format());
  node.scan(ranges, ranges.format(),
            [&](std::size_t /*level*/, const ConstPixels& band) { convert(band, all.part(band.region)); });
  const auto box_of = [&](std::size_t bin) {
    const BinAndPosition &least = ends[0].at(bin), &greatest = ends[1].at(bin);
    if (least.x > greatest.x) return Region{};
    const std::int64_t x = std::llround(least.x), y = std::llround(least.y);
    return Region{x, y, bounds.z, std::llround(greatest.x) - x + 1, std::llround(greatest.y) - y + 1, bounds.depth};
  };
  const Region strong = box_of(2);
  const Region faint = enclosing(strong, box_of(1));
  return {enclosing(faint, box_of(0)), faint, strong};
}

}  // namespace kiln
