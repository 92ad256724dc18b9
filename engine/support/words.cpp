#include <kiln/support/words.hpp>

#include "engine/support/synonyms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace kiln {
namespace {

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn one word into the other.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  auto above = row, two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

/// How unlikely it is that `meant` was intended, or nothing when it is no candidate. A typing slip ranks before a
/// partial name.
std::optional<std::size_t> unlikeness(const std::string& typed, const std::string& meant) {
  const std::size_t slips = std::min<std::size_t>((typed.size() + 1) / 5, 3);
  if (typed.size() <= meant.size() + slips) {
    if (const auto distance = edit_distance(typed, meant); distance <= slips && distance < typed.size())
      return distance;
  }
  if (typed.size() >= 3 && meant.find(typed) != std::string::npos) return slips + meant.size();
  return std::nullopt;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto first = text.find_first_not_of(white_space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(white_space) - first + 1);
}

std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::string canonical_name(std::string_view name) {
  std::string canonical{trimmed(name)};
  for (char& c : canonical) {
    if (c == '_' || c == ' ') c = '-';
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return canonical;
}

std::optional<double> read_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string in_quotes(std::string_view text) {
  const auto continues_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80; };
  auto length = std::min<std::size_t>(text.size(), 60);
  while (length > 0 && length < text.size() && continues_character(text[length])) --length;
  std::string shown{text.substr(0, length)};
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  return fmt::format("'{}{}'", shown, length < text.size() ? "..." : "");
}

std::string alternatives(const std::vector<std::string_view>& names) {
  if (names.size() < 2) return fmt::format("{}", fmt::join(names, ""));
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& known,
                         std::string_view otherwise) {
  const auto typed = canonical_name(word);
  for (const auto synonym : synonyms_of(typed)) {
    if (std::ranges::count(known, synonym) > 0) return fmt::format("; did you mean '{}'?", synonym);
  }
  std::optional<std::size_t> least;
  std::string_view best;
  for (const auto name : known) {
    if (const auto score = unlikeness(typed, canonical_name(name)); score && (!least || *score < *least)) {
      least = score;
      best = name;
    }
  }
  if (least) return fmt::format("; did you mean '{}'?", best);
  return otherwise.empty() ? "" : fmt::format("; {}", otherwise);
}

}  // namespace kiln
