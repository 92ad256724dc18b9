#include "formats/tiff/calibration.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

using Coefficients = std::array<double, 5>;

struct CalibrationFunction {
  /// The value of the entry `cf`.
  std::int64_t number;
  std::string_view name;
  std::size_t coefficients;
  double (*value)(const Coefficients& c, double x);
};

double polynomial(const Coefficients& c, double x) { return c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * c[4]))); }

/// A sample of 0 counts as a half where its logarithm is needed.
double above_zero(double x) { return std::max(x, 0.5); }

constexpr std::int64_t straight_line = 0, no_function = 20, optical_density = 21, unsaved_table = 22;

constexpr CalibrationFunction calibration_functions[]{
    {straight_line, "straight line", 2, polynomial},
    {1, "2nd degree polynomial", 3, polynomial},
    {2, "3rd degree polynomial", 4, polynomial},
    {3, "4th degree polynomial", 5, polynomial},
    {4, "exponential", 2, [](const Coefficients& c, double x) { return c[0] * std::exp(c[1] * x); }},
    {5, "power", 2, [](const Coefficients& c, double x) { return x == 0 ? 0 : c[0] * std::pow(x, c[1]); }},
    {6, "log", 2, [](const Coefficients& c, double x) { return c[0] * std::log(c[1] * above_zero(x)); }},
    {7, "Rodbard", 4,
     [](const Coefficients& c, double x) {
       return c[3] + (c[0] - c[3]) / (1 + (x == 0 ? 0 : std::pow(x / c[2], c[1])));
     }},
    {8, "gamma variate", 4,
     [](const Coefficients& c, double x) {
       return x <= c[0] ? 0 : c[1] * std::pow(x - c[0], c[2]) * std::exp((c[0] - x) / c[3]);
     }},
    {9, "shifted log", 3, [](const Coefficients& c, double x) { return c[0] + c[1] * std::log(x - c[2]); }},
    {10, "Rodbard (NIH Image)", 4,
     [](const Coefficients& c, double x) {
       return x < c[0] || x >= c[3] ? 0 : c[2] * std::pow((x - c[0]) / (c[3] - x), 1 / c[1]);
     }},
    {11, "exponential with offset", 3,
     [](const Coefficients& c, double x) { return c[0] * std::exp(-c[1] * x) + c[2]; }},
    {12, "Gaussian", 4,
     [](const Coefficients& c, double x) {
       return c[0] + (c[1] - c[0]) * std::exp(-std::pow((x - c[2]) / c[3], 2) / 2);
     }},
    {13, "exponential recovery", 3,
     [](const Coefficients& c, double x) { return c[0] * (1 - std::exp(-c[1] * x)) + c[2]; }},
    {optical_density, "uncalibrated OD", 0,
     [](const Coefficients& /*c*/, double x) { return std::log10(UINT8_MAX / above_zero(x)); }},
};

Coefficients coefficients_of(const CalibrationFunction& function, const ImageJEntries& entries) {
  Coefficients coefficients{};
  for (std::size_t i = 0; i < function.coefficients; ++i) {
    const auto coefficient = entries.number(fmt::format("c{}", i));
    if (!coefficient)
      throw Error(fmt::format("ImageJ's value calibration ({}) lacks its coefficient c{}", function.name, i));
    coefficients.at(i) = *coefficient;
  }
  return coefficients;
}

}  // namespace

std::optional<ValueCalibration> imagej_calibration(const ImageJEntries& entries, SampleType type, bool inverted) {
  using enum SampleType;
  if (!entries.has("cf") || (type != u8 && type != u16 && type != i16)) return std::nullopt;
  const auto number = entries.count("cf").value_or(-1);
  if (number == no_function || number == unsaved_table || (number == optical_density && type != u8))
    return std::nullopt;
  const auto* function = std::ranges::find(calibration_functions, number, &CalibrationFunction::number);
  if (function == std::end(calibration_functions)) {
    throw Error(
        fmt::format("ImageJ's value calibration has the unknown function cf={}; `load data=false` reads the "
                    "samples as a picture",
                    in_quotes(entries.text("cf"))));
  }
  const auto coefficients = coefficients_of(*function, entries);
  const bool clipped = entries.text("zeroclip") == "true";
  // ImageJ holds a signed sample as an unsigned one that is greater by this much, and calibrates that.
  const unsigned bias = type == i16 ? 0x8000 : 0;
  if (number == straight_line && !clipped && coefficients[1] != 0)
    return ValueCalibration{.scale = coefficients[1], .offset = coefficients[0] + coefficients[1] * bias};

  ValueCalibration calibration{.table = std::vector<float>(std::size_t{1} << 8 * size_of(type))};
  for (unsigned bits = 0; bits < calibration.table.size(); ++bits) {
    const unsigned sample = number == optical_density && inverted ? UINT8_MAX - bits : bits ^ bias;
    const double value = function->value(coefficients, sample);
    calibration.table[bits] = static_cast<float>(clipped ? std::max(value, 0.0) : value);
  }
  return calibration;
}

}  // namespace kiln::io
