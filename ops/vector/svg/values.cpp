#include "ops/vector/svg/values.hpp"

#include "ops/vector/path/scanner.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace kiln::svg {
namespace {

/// Hue in degrees; the rest, and the result, in 0..1.
std::array<double, 3> rgb_from_hsl(double hue, double saturation, double lightness) {
  const auto channel = [&](double shift) {
    const double sector = std::fmod(std::fmod(shift + hue / 30, 12) + 12, 12);
    const double swing = saturation * std::min(lightness, 1 - lightness);
    return lightness - swing * std::clamp(std::min(sector - 3, 9 - sector), -1.0, 1.0);
  };
  return {channel(0), channel(8), channel(4)};
}

Colour read_colour_function(std::string_view function, const std::vector<std::string_view>& arguments) {
  const bool is_rgb = function == "rgb" || function == "rgba", is_hsl = function == "hsl" || function == "hsla";
  if (!(is_rgb || is_hsl) || arguments.size() < 3 || arguments.size() > 4) throw Error("expected rgb() or hsl()");
  const auto part = [&](std::size_t i, double whole) {
    return std::clamp(read_length(arguments[i], whole, 0) / whole, 0.0, 1.0);
  };
  const auto encoded =
      is_rgb ? std::array{part(0, 255), part(1, 255), part(2, 255)}
             : rgb_from_hsl(contour::Scanner{arguments[0], "hue"}.pixels_or_degrees(), part(1, 100), part(2, 100));
  const auto byte = [&](std::size_t i) { return std::lround(encoded.at(i) * 255); };
  Colour colour = parse_colour(fmt::format("#{:02x}{:02x}{:02x}", byte(0), byte(1), byte(2)));
  if (arguments.size() == 4) colour.a = read_opacity(arguments[3]);
  return colour;
}

}  // namespace

double read_length(std::string_view text, double whole, double font_size) {
  contour::Scanner scanner{text, "the length"};
  const double number = scanner.number();
  const std::size_t unit_start = scanner.position();
  const std::string unit = canonical_name(scanner.word());
  const std::pair<std::string_view, double> units[]{
      {"", 1},           {"px", 1},        {"in", 96},         {"pt", 96 / 72.0}, {"pc", 16},  {"cm", 96 / 2.54},
      {"mm", 96 / 25.4}, {"q", 24 / 25.4}, {"%", whole / 100}, {"em", font_size}, {"rem", 16}, {"ex", font_size / 2}};
  for (const auto& [name, size] : units) {
    if (name == unit && scanner.done() && std::isfinite(number * size)) return number * size;
  }
  scanner.fail_at(unit_start, "expected a unit such as px, pt, mm or %");
}

std::vector<double> read_numbers(std::string_view text) {
  std::vector<double> numbers;
  for (contour::Scanner scanner{text, "the list"}; !scanner.done();) numbers.push_back(scanner.number());
  return numbers;
}

float read_opacity(std::string_view text) { return static_cast<float>(std::clamp(read_length(text, 1, 0), 0.0, 1.0)); }

Colour read_css_colour(std::string_view text) {
  // Inkscape may follow a colour with a second one for print.
  text = text.substr(0, text.find("icc-color("));
  const auto open = text.find('(');
  if (open == std::string_view::npos) {
    // A graph may spell a colour more freely than CSS does.
    if (trimmed(text).find_first_of(" _-") != std::string_view::npos || canonical_name(text) == "none") {
      throw Error("expected a colour");
    }
    return parse_colour(text);
  }
  return read_colour_function(canonical_name(text.substr(0, open)), words_of(text.substr(open + 1), " \t\r\n,/)"));
}

contour::Affine fit_view(const contour::Box& view, contour::Point size, std::string_view aspect) {
  static const auto known = words_of(
      "defer none meet slice xMinYMin xMidYMin xMaxYMin xMinYMid xMidYMid xMaxYMid xMinYMax xMidYMax xMaxYMax");
  for (const std::string_view word : words_of(aspect)) {
    if (std::ranges::find(known, word) == known.end()) throw Error(in_quotes(word) + " is unknown");
  }
  const auto says = [&](std::string_view word) { return aspect.find(word) != std::string_view::npos; };
  contour::Point scale{size.x / view.size().x, size.y / view.size().y};
  if (!says("none")) scale.x = scale.y = says("slice") ? std::max(scale.x, scale.y) : std::min(scale.x, scale.y);
  const auto share_before = [&](std::string_view start, std::string_view end) {
    if (says(start)) return 0.0;
    return says(end) ? 1.0 : 0.5;
  };
  const contour::Point spare = size - contour::Affine::scaling(scale)(view.size());
  return contour::Affine::translation(
             {spare.x * share_before("xMin", "xMax"), spare.y * share_before("YMin", "YMax")}) *
         contour::Affine::scaling(scale) * contour::Affine::translation(view.low * -1);
}

}  // namespace kiln::svg
