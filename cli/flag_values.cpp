#include "cli/flag_values.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::cli {

std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto number = read_number(text);
  if (number && *number == std::trunc(*number) && *number >= static_cast<double>(least) &&
      *number <= static_cast<double>(most)) {
    return static_cast<std::int64_t>(*number);
  }
  throw UsageError(fmt::format("{} is not a whole number from {} to {}", in_quotes(text), least, most));
}

double parse_amount(std::string_view text) {
  const auto number = read_number(text);
  if (!number || *number < 0) throw UsageError(in_quotes(text) + " is not a number of 0 or more");
  return *number;
}

std::vector<double> parse_percents(std::string_view text) {
  std::vector<double> percents;
  for (const std::string_view word : words_of(text, ", ")) percents.push_back(read_number(word).value_or(-1));
  if (percents.empty() || std::ranges::min(percents) < 0 || std::ranges::max(percents) > 100) {
    throw UsageError(in_quotes(text) + " is not a list of numbers from 0 to 100, such as 1,50,99");
  }
  return percents;
}

std::string parse_choice(std::string_view text, std::string_view choices) {
  const auto names = words_of(choices);
  auto name = canonical_name(text);
  if (std::ranges::find(names, name) != names.end()) return name;
  throw UsageError(fmt::format("{} is not one of {}", in_quotes(text), alternatives(names)));
}

std::string parse_device(std::string_view text) {
  constexpr std::string_view numbered = "opencl:";
  const auto name = canonical_name(text);
  if (!name.starts_with(numbered)) return parse_choice(text, "auto cpu opencl opencl:N");
  return fmt::format("{}{}", numbered, parse_count(name.substr(numbered.size()), 0, 9999));
}

Region parse_region(std::string_view text) {
  const auto words = words_of(text, ", ");
  if (words.size() != 4 && words.size() != 6) throw UsageError(in_quotes(text) + " is not X,Y,W,H or X,Y,Z,W,H,D");
  const std::size_t axes = words.size() / 2;
  const auto start = [&](std::size_t axis) { return parse_count(words[axis], -Region::limit, Region::limit); };
  const auto extent = [&](std::size_t axis) { return parse_count(words[axes + axis], 1, Region::limit); };
  constexpr Region all = Region::everywhere();
  return {start(0), start(1), axes == 3 ? start(2) : all.z, extent(0), extent(1), axes == 3 ? extent(2) : all.depth};
}

std::uint64_t parse_size(std::string_view text) {
  const auto unit_start = std::min(text.find_first_of("BKMGTbkmgt"), text.size());
  const auto number = read_number(text.substr(0, unit_start));
  const auto unit = canonical_name(text.substr(unit_start));
  double multiple = 1;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    if (number && (unit == prefix || unit == prefix + "b" || unit == prefix + "ib")) {
      const double bytes = *number * multiple;
      if (bytes >= 1 && bytes < 0x1p62) return static_cast<std::uint64_t>(bytes);
    }
    multiple *= 1024;
  }
  throw UsageError(in_quotes(text) + " is not a size such as 256M or 2G");
}

Override parse_override(std::string_view text) {
  const auto equals = text.find('=');
  const auto dot = text.rfind('.', equals);
  if (equals == std::string_view::npos || dot == std::string_view::npos) {
    throw UsageError(in_quotes(text) + " is not ID.PARAM=VALUE");
  }
  return {std::string{trimmed(text.substr(0, dot))},
          {std::string{text.substr(dot + 1, equals - dot - 1)}, text.substr(equals + 1)}};
}

}  // namespace kiln::cli
