#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

#include <algorithm>
#include <limits>

namespace kiln::colour {
namespace {

struct Knot {
  double x, y;
};

/// The natural cubic spline through some points. Its first and last pieces carry on beyond them.
class Spline {
public:
  /// A polynomial in the distance from a knot, lowest power first.
  using Cubic = std::array<double, 4>;

  /// At least two knots, with x rising.
  explicit Spline(std::vector<Knot> knots) : knots_(std::move(knots)), bends_(knots_.size()) {
    // The equations for the second derivatives are tridiagonal: eliminate forwards, then substitute backwards.
    std::vector<double> share_of_next(knots_.size());
    for (std::size_t i = 1; i + 1 < knots_.size(); ++i) {
      const double pivot = 2 * (width(i - 1) + width(i)) - width(i - 1) * share_of_next[i - 1];
      share_of_next[i] = width(i) / pivot;
      bends_[i] = (6 * (slope(i) - slope(i - 1)) - width(i - 1) * bends_[i - 1]) / pivot;
    }
    for (std::size_t i = knots_.size() - 2; i > 0; --i) bends_[i] -= share_of_next[i] * bends_[i + 1];
  }

  double first_x() const { return knots_.front().x; }
  double last_x() const { return knots_.back().x; }
  Cubic about_first() const { return piece(0); }

  Cubic about_last() const {
    const std::size_t i = knots_.size() - 2;
    return {knots_.back().y, slope(i) + width(i) * bends_[i] / 6, 0, piece(i)[3]};
  }

  /// The values at even steps from the first knot to the last.
  std::vector<float> sampled(std::size_t steps) const {
    std::vector<float> values;
    for (std::size_t step = 0, i = 0; step <= steps; ++step) {
      const double x = first_x() + (last_x() - first_x()) * static_cast<double>(step) / static_cast<double>(steps);
      while (i + 2 < knots_.size() && x > knots_[i + 1].x) ++i;
      const Cubic c = piece(i);
      const double t = x - knots_[i].x;
      values.push_back(static_cast<float>(c[0] + t * (c[1] + t * (c[2] + t * c[3]))));
    }
    return values;
  }

private:
  double width(std::size_t i) const { return knots_[i + 1].x - knots_[i].x; }
  double slope(std::size_t i) const { return (knots_[i + 1].y - knots_[i].y) / width(i); }

  Cubic piece(std::size_t i) const {
    return {knots_[i].y, slope(i) - width(i) * (2 * bends_[i] + bends_[i + 1]) / 6, bends_[i] / 2,
            (bends_[i + 1] - bends_[i]) / (6 * width(i))};
  }

  std::vector<Knot> knots_;
  std::vector<double> bends_;
};

/// One point gives a level line, and none gives the line at `lowest`.
Spline spline_through(const std::vector<double>& numbers, double lowest) {
  if (numbers.size() % 2 != 0) {
    throw Error(fmt::format("'curve' has {} numbers, but it takes an x and a y for each point", numbers.size()));
  }
  if (numbers.size() <= 2) {
    const double level = numbers.empty() ? lowest : numbers[1];
    return Spline{{{0, level}, {1, level}}};
  }
  std::vector<Knot> knots;
  for (std::size_t i = 0; i < numbers.size(); i += 2) knots.push_back({numbers[i], numbers[i + 1]});
  std::ranges::sort(knots, {}, &Knot::x);
  if (const auto twin = std::ranges::adjacent_find(knots, {}, &Knot::x); twin != knots.end()) {
    throw Error(fmt::format("'curve' has two points at x = {}; move one of them a little", twin->x));
  }
  return Spline{std::move(knots)};
}

struct ContrastCurve {
  static constexpr OpInfo info{.name = "contrast-curve",
                               .summary = "Maps luminance, or each channel of data, through a smooth curve.",
                               .discontinuous = true,
                               .unit_range = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "sampling-points", .type = ParamType::integer, .initial = 0, .min = 0, .max = 65536, .example = 30,
       .doc = "Unless 0, values are first rounded to this many, evenly spread from 0 to 1."},
      {.name = "curve", .type = ParamType::numbers, .initial = "0 0 1 1", .example = "0 0 0.2 0.1 0.5 0.7 1 1",
       .doc = "The x and y of each point that the natural cubic spline passes through, in linear light."},
      {.name = "curve-ymin", .initial = 0, .example = 0.02, .doc = "The least value of the curve."},
      {.name = "curve-ymax", .initial = 1, .example = 0.95, .doc = "The greatest value of the curve."}};
  // clang-format on

  /// Chords this short are within 1e-5 of a curve whose second derivative is up to 1000.
  static constexpr std::size_t chords = 4096;

  template <class F>
  static F cubic(const Rgba<F>& terms, const F& t) {
    return terms.r + t * (terms.g + t * (terms.b + t * terms.a));
  }

  template <class F>
  static F channel(F given, F white, F levels, F low, F high, F first_x, F last_x, Rgba<F> before, Rgba<F> after,
                   Table<F> inside) {
    const F in = where(given > white, white, given), highlight = where(given > white, given, 1);
    const F x = where(levels > 0, clamp(floor(in * levels), 0, levels - 1) / max(levels - 1, 1), in);
    const F place = (x - first_x) * (F{chords} / (last_x - first_x)), chord = floor(place);
    const F between = mix(inside[chord], inside[chord + 1], place - chord);
    const F y = where(x < first_x, cubic(before, x - first_x), where(x > last_x, cubic(after, x - last_x), between));
    return clamp(y, low, high) * highlight;
  }

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const double low = given.number("curve-ymin"), high = given.number("curve-ymax");
    if (low > high) throw Error(fmt::format("the curve's ymin, {}, is above its ymax, {}", low, high));
    const Spline spline = spline_through(given.numbers("curve"), low);

    // A curve that ends at white says nothing of brighter light, which is therefore scaled as white is.
    const bool ends_at_white = !node.input().format().is_data() && high == 1 && spline.last_x() <= 1;
    const double white = ends_at_white ? 1 : std::numeric_limits<double>::infinity();
    std::vector<double> constants{white, given.number("sampling-points"), low, high, spline.first_x(), spline.last_x()};
    for (const Spline::Cubic& end : {spline.about_first(), spline.about_last()}) {
      constants.insert(constants.end(), end.begin(), end.end());
    }
    Format format = node.input().format().working(Light::linear, Alpha::straight);
    if (!format.is_data()) format.colours = 1;
    return node.add_point(
        formula_of<ContrastCurve>(),
        {{{node.input(), format}}, format, {constants.begin(), constants.end()}, spline.sampled(chords)});
  }
};

const RegisterOp<ContrastCurve> contrast_curve;

}  // namespace
}  // namespace kiln::colour
