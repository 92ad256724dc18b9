#include "ops/geometry/border.hpp"

#include "ops/transform/move.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

namespace kiln {
namespace {

/// The constants of all three formulas. `has_alpha` is 0 or 1.
template <class F>
struct BorderRule {
  F strict, loose, has_alpha;

  /// The pixel as it shows, so that the colour under a transparent one does not count.
  Rgba<F> visible(const Rgba<F>& in) const {
    const F cover = where(has_alpha > 0, in.a, 1);
    return map_rgb(in, [&](const F& c) { return where(cover == 0, 0, c * cover); });
  }

  auto is_clear(const Rgba<F>& in) const { return has_alpha > 0 && in.a <= strict; }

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
          rule.count_matching(corners, colour, rule.strict) + rule.count_matching(corners, colour, rule.loose);
      best = where(votes > most_votes, colour, best);
      most_votes = max(votes, most_votes);
    }
    return where(rule.is_clear(a) || rule.is_clear(b) || rule.is_clear(c) || rule.is_clear(d), Rgba<F>{0, 0, 0, 0},
                 best);
  }
};

/// Gives the loose tolerance if the border may be a noisy margin, and else the strict one. A margin takes in at least
/// three corners, which the sky of a photo does not.
struct NoiseTolerance {
  static constexpr int inputs = 4;

  template <class F>
  static Rgba<F> pixel(Rgba<F> a, Rgba<F> b, Rgba<F> c, Rgba<F> d, BorderRule<F> rule, Rgba<F> border) {
    const auto may_be_noisy = rule.count_matching({a, b, c, d}, border, rule.loose) >= 3 && !rule.is_clear(border);
    const F tolerance = where(may_be_noisy, rule.loose, rule.strict);
    return {tolerance, tolerance, tolerance, 1};
  }
};

/// Gives a pixel's x and y once for each tolerance, or NaN, which a reduction leaves out, if it counts as border.
struct ContentPosition {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at, BorderRule<F> rule, Rgba<F> border, Table<F> noise_tolerance) {
    const F difference = rule.difference(rule.visible(in), border), none = std::numeric_limits<float>::quiet_NaN();
    const auto differs = difference > rule.strict, stands_out = difference > noise_tolerance[0];
    return {where(differs, at.x, none), where(differs, at.y, none), where(stands_out, at.x, none),
            where(stands_out, at.y, none)};
  }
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
  const std::vector<float> rule =
      constants_of(BorderRule<Constant>{tolerances.strict, tolerances.loose, seen.format.has_alpha()});
  const Format one_number{.colours = 1, .light = Light::data}, four_numbers{.colours = 4, .light = Light::data};

  const Wire border =
      node.add_point(formula_of<BorderColour>(), {.inputs = corners, .format = four_numbers, .constants = rule});
  const Wire noise_tolerance =
      node.add_point(formula_of<NoiseTolerance>(),
                     {.inputs = corners, .format = one_number, .constants = rule, .computed_constants = border});
  const Wire positions = node.add_point(formula_of<ContentPosition>(), {.inputs = {seen},
                                                                        .format = four_numbers,
                                                                        .constants = rule,
                                                                        .computed_constants = border,
                                                                        .computed_table = noise_tolerance});
  const Wire ranges = node.add_reduction({.fold = Reduction::Fold::range, .values = Reading{positions, four_numbers}});

  // The first row has the least positions, and the second the greatest.
  std::array<std::array<float, 4>, 2> ends{};
  node.scan(ranges, four_numbers, [&](std::size_t /*level*/, const ConstPixels& band) {
    for (std::int64_t y = band.region.y; y < band.region.bottom(); ++y) {
      std::copy_n(reinterpret_cast<const float*>(band.row(y)), 4, ends.at(y).begin());
    }
  });
  const auto box_at = [&](std::size_t channel) {
    if (ends[0].at(channel) > ends[1].at(channel)) return Region{};
    const auto end = [&](std::size_t row, std::size_t axis) {
      return static_cast<std::int64_t>(ends.at(row).at(channel + axis));
    };
    return Region{end(0, 0), end(0, 1), bounds.z, end(1, 0) - end(0, 0) + 1, end(1, 1) - end(0, 1) + 1, bounds.depth};
  };
  return {box_at(0), box_at(2)};
}

}  // namespace kiln
