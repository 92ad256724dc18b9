#include <kiln/engine/colour.hpp>
#include <kiln/engine/error.hpp>

#include "engine/colour_names.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <charconv>
#include <cmath>
#include <limits>

namespace kiln {
namespace {

[[noreturn]] void refuse_colour(std::string_view text, std::string_view remedy) {
  throw Error(fmt::format("{} is not a colour{}", in_quotes(text), remedy));
}

/// From 0xRRGGBBAA.
Colour colour_from_srgb(std::uint32_t bytes) {
  const auto byte = [&](int shift) { return (bytes >> shift & 0xffU) / 255.0; };
  const auto decode = [](double v) {
    return static_cast<float>(v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4));
  };
  return {decode(byte(24)), decode(byte(16)), decode(byte(8)), static_cast<float>(byte(0))};
}

Colour colour_from_hex(std::string_view text) {
  const auto hex = text.substr(1);
  std::string digits;
  for (const char digit : hex) digits.append(hex.size() <= 4 ? 2 : 1, digit);
  if (digits.size() == 6) digits += "ff";
  std::uint32_t bytes = 0;
  const char* end = digits.data() + digits.size();
  if (digits.size() != 8 || std::from_chars(digits.data(), end, bytes, 16).ptr != end) {
    refuse_colour(text, "; '#' takes 3, 4, 6 or 8 hexadecimal digits");
  }
  return colour_from_srgb(bytes);
}

Colour colour_from_function(std::string_view text) {
  constexpr std::string_view remedy = "; write rgb(1, 0.5, 0) or rgba(1, 0.5, 0, 1) in linear light, or '#rrggbb'";
  const auto open = text.find('(');
  const auto function = canonical_name(text.substr(0, open));
  std::vector<float> v;
  for (const auto word : words_of(text.substr(open + 1, text.size() - open - 2), " \t\r\n,")) {
    const auto number = read_number(word);
    if (!number || std::abs(*number) > std::numeric_limits<float>::max()) refuse_colour(text, remedy);
    v.push_back(static_cast<float>(*number));
  }
  if (function == "rgb" && v.size() == 3) return {v[0], v[1], v[2]};
  if (function == "rgba" && v.size() == 4) return {v[0], v[1], v[2], v[3]};
  if ((function == "cmyk" && v.size() == 4) || (function == "cmyka" && v.size() == 5)) {
    const auto through = [&](float ink) { return (1 - ink / 100) * (1 - v[3] / 100); };
    const Colour colour{through(v[0]), through(v[1]), through(v[2]), v.size() == 5 ? v[4] : 1};
    if (std::isfinite(colour.r + colour.g + colour.b)) return colour;
  }
  refuse_colour(text, remedy);
}

Colour colour_from_name(std::string_view text) {
  auto name = canonical_name(text);
  std::erase(name, '-');
  if (name == "none" || name == "transparent") return {0, 0, 0, 0};
  std::vector<std::string_view> names{"transparent"};
  for (const auto& known : css_colours) {
    if (known.name == name) return colour_from_srgb(known.srgb << 8U | 0xffU);
    names.push_back(known.name);
  }
  refuse_colour(text, did_you_mean(name, names, "use a CSS name, '#rrggbb' or rgb(1, 0.5, 0)"));
}

}  // namespace

Colour parse_colour(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('#')) return colour_from_hex(text);
  if (text.ends_with(')') && text.find('(') != std::string_view::npos) return colour_from_function(text);
  return colour_from_name(text);
}

}  // namespace kiln
