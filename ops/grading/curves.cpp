#include "ops/grading/channel_tables.hpp"
#include "ops/grading/monotone_curve.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

namespace kiln::grading {
namespace {

/// The end of the message about points outside 0 to 1. If they look like bytes, it shows them as fractions.
std::string remedy_for(const std::vector<CurvePoint>& points) {
  const auto is_byte = [](double value) { return value >= 0 && value <= 255 && value == std::trunc(value); };
  std::string fractions;
  for (const CurvePoint& point : points) {
    if (!is_byte(point.x) || !is_byte(point.y)) return "";
    fractions += fmt::format(" {:.3g},{:.3g}", point.x / 255, point.y / 255);
  }
  return fmt::format("; if these are values from 0 to 255, write '{}'", trimmed(fractions));
}

std::vector<CurvePoint> points_in(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view word : words_of(text, " \t\r\n,;:/()[]{}")) {
    const auto number = read_number(word);
    if (!number) throw Error(fmt::format("{} is not a number; write points as '0,0 0.5,0.6 1,1'", in_quotes(word)));
    numbers.push_back(*number);
  }
  if (numbers.size() % 2 != 0) {
    throw Error(fmt::format("each point needs an input and an output, but the count of numbers is {}", numbers.size()));
  }
  std::vector<CurvePoint> points;
  for (std::size_t i = 0; i < numbers.size(); i += 2) points.push_back({numbers[i], numbers[i + 1]});
  for (const double number : numbers) {
    if (number < 0 || number > 1) throw Error(fmt::format("{} is outside 0 to 1{}", number, remedy_for(points)));
  }
  return points;
}

/// Points whose inputs are closer than this count as having the same input.
constexpr double least_step = 1e-6;

/// Sorts the points, and drops any that is given twice.
std::vector<CurvePoint> in_order(std::vector<CurvePoint> points) {
  std::ranges::sort(points, {}, &CurvePoint::x);
  std::vector<CurvePoint> distinct;
  for (const CurvePoint& point : points) {
    if (distinct.empty() || point.x - distinct.back().x >= least_step) {
      distinct.push_back(point);
    } else if (point.y != distinct.back().y) {
      throw Error(fmt::format("two points have the input {}; move one of them a little", point.x));
    }
  }
  return distinct;
}

/// Adds the ends that a curve starts with in an editor: 0,0 and 1,1, or 0,1 and 1,0 if it falls. An end is left out if
/// the nearest point has its input or its output, because that point is then the end, moved along a side.
std::vector<CurvePoint> with_ends(std::vector<CurvePoint> points) {
  if (points.empty()) return {{0, 0}, {1, 1}};
  const double start = points.front().y > points.back().y ? 1 : 0, end = 1 - start;
  const bool has_start = points.front().x < least_step || points.front().y == start;
  const bool has_end = points.back().x > 1 - least_step || points.back().y == end;
  if (!has_start) points.insert(points.begin(), CurvePoint{0, start});
  if (!has_end) points.push_back({1, end});
  return points;
}

MonotoneCurve curve_of(const Params& params, std::string_view name) try {
  return MonotoneCurve{with_ends(in_order(points_in(params.text(name))))};
} catch (const Error& error) {
  throw Error(fmt::format("{}: {}", name, error.what()));
}

constexpr Param curve_param(std::string_view name, const char* example, std::string_view doc) {
  return {.name = name, .type = ParamType::text, .initial = "0,0 1,1", .example = example, .doc = doc};
}

struct Curves {
  static constexpr OpInfo info{.name = "curves",
                               .summary = "Maps encoded values through smooth curves, as a photo editor's Curves does.",
                               .unit_range = true};
  static constexpr Param params[]{
      curve_param("rgb", "0,0 0.25,0.2 0.75,0.8 1,1",
                  "The points of the curve for all channels, each an input and an output from 0 to 1."),
      curve_param("red", "0,0 0.5,0.6 1,1", "The curve for red, which is applied before rgb."),
      curve_param("green", "0,0.05 1,0.95", "The same for green."),
      curve_param("blue", "0,0 0.5,0.4 1,1", "The same for blue.")};

  /// A multiple of 255, so that each 8-bit value has a row of its own.
  static constexpr int steps = 16 * 255;

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Table<F> table) {
    // The curves say nothing of values outside 0 to 1. One above 1 is scaled as white is, and one below 0 likewise by
    // its distance from white.
    const auto extended = [](const F& given, const F& mapped) {
      return mapped * max(given, 1) + (1 - mapped) * min(given, 0);
    };
    const Rgba<F> out = look_up_channels(in, F{steps + 1}, table);
    return {extended(in.r, out.r), extended(in.g, out.g), extended(in.b, out.b), in.a};
  }

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const MonotoneCurve all = curve_of(given, "rgb");
    const std::array channels{curve_of(given, "red"), curve_of(given, "green"), curve_of(given, "blue")};
    std::vector<float> table;
    for (int step = 0; step <= steps; ++step) {
      for (const MonotoneCurve& own : channels) table.push_back(static_cast<float>(all(own(1.0 * step / steps))));
    }

    const Format seen = node.input().format().working(Light::encoded, Alpha::straight);
    if (seen.is_data() && seen.colours != 1 && seen.colours != 3) require_colour(node.input());
    Format result = seen;
    if (seen.colours == 1 && !keeps_grey(table)) {
      result.colours = 3;
      result.light = Light::encoded;
    }
    return node.add_point(formula_of<Curves>(),
                          {.inputs = {{node.input(), seen}}, .format = result, .table = std::move(table)});
  }
};

const RegisterOp<Curves> curves;

}  // namespace
}  // namespace kiln::grading
