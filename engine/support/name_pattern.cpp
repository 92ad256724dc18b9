#include <kiln/support/name_pattern.hpp>

#include <fmt/format.h>
#include <kiln/support/file_identity.hpp>

#include <algorithm>
#include <charconv>

namespace kiln {
namespace {

/// Where a field stands in a text, with its braces.
struct FieldInText {
  std::size_t start = 0, end = 0;
  std::string_view name;
  std::uint8_t width = 0;
};

std::optional<FieldInText> first_field_in(std::string_view text) {
  for (auto start = text.find('{'); start != std::string_view::npos; start = text.find('{', start + 1)) {
    for (const std::string_view name : {"level", "z"}) {
      if (!text.substr(start + 1).starts_with(name)) continue;
      std::string_view rest = text.substr(start + 1 + name.size());
      std::uint8_t width = 0;
      if (rest.starts_with(':')) {
        rest.remove_prefix(std::from_chars(rest.data() + 1, rest.data() + rest.size(), width).ptr - rest.data());
      }
      if (width > 0 && rest.starts_with('d')) rest.remove_prefix(1);
      if (rest.starts_with('}')) return FieldInText{start, text.size() - rest.size() + 1, name, width};
    }
  }
  return std::nullopt;
}

}  // namespace

NamePattern::NamePattern(const std::filesystem::path& pattern) {
  std::string_view rest = pattern.native();
  while (const auto field = first_field_in(rest)) {
    const std::string_view before = rest.substr(0, field->start), after = rest.substr(field->end);
    if (before.ends_with('{') && after.starts_with('}')) {
      texts_.back().append(before).append(rest.substr(field->start + 1, field->end - field->start - 1));
      rest = after.substr(1);
    } else {
      texts_.back() += before;
      texts_.emplace_back();
      fields_.push_back({std::string{field->name}, field->width});
      rest = after;
    }
  }
  texts_.back() += rest;
}

std::string NamePattern::escaped(std::string_view text) {
  std::string pattern;
  while (const auto field = first_field_in(text)) {
    pattern +=
        fmt::format("{}{{{}}}", text.substr(0, field->start), text.substr(field->start, field->end - field->start));
    text.remove_prefix(field->end);
  }
  return pattern.append(text);
}

bool NamePattern::has(std::string_view field) const { return std::ranges::count(fields_, field, &Field::name) > 0; }

std::filesystem::path NamePattern::name(std::int64_t level, std::int64_t z) const {
  std::string text = texts_.front();
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    text += fields_[i].spelled(fields_[i].name == "z" ? z : level) + texts_[i + 1];
  }
  return text;
}

std::string NamePattern::with_z(std::int64_t z) const {
  std::string pattern = escaped(texts_.front());
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    pattern += field.name == "z" ? field.spelled(z) : fmt::format("{{{}:{}}}", field.name, field.width);
    pattern += escaped(texts_[i + 1]);
  }
  return pattern;
}

NamePattern NamePattern::resolved() const {
  NamePattern real = *this;
  const std::filesystem::path start = prefix();
  real.texts_.front() = is_numbered() ? resolved_path(start.parent_path()) / start.filename() : resolved_path(start);
  return real;
}

std::string NamePattern::Field::spelled(std::int64_t number) const { return fmt::format("{:0{}}", number, width); }

std::optional<std::int64_t> NamePattern::number_from(std::size_t first_text, std::string_view rest) const {
  if (!rest.starts_with(texts_[first_text])) return std::nullopt;
  rest.remove_prefix(texts_[first_text].size());
  if (first_text == fields_.size()) return rest.empty() ? std::optional<std::int64_t>{0} : std::nullopt;

  // Digits may follow the field, so each length is tried.
  std::optional<std::int64_t> least;
  const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
  for (std::size_t length = 1; length <= digits; ++length) {
    std::int64_t number = 0;
    std::from_chars(rest.data(), rest.data() + length, number);
    if (fields_[first_text].spelled(number) != rest.substr(0, length)) continue;
    if (const auto later = number_from(first_text + 1, rest.substr(length))) {
      number = std::max(number, *later);
      least = std::min(least.value_or(number), number);
    }
  }
  return least;
}

}  // namespace kiln
