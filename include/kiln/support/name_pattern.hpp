#pragma once

#include <kiln/engine/export.hpp>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// A file whose number is up to this much past the last of a numbered set is taken to continue that set.
inline constexpr std::int64_t numbering_gap = 100;

/// An output's name that may hold the fields `{level}` and `{z}`, each with an optional width, as in `{z:04}`.
/// A field in a second pair of braces is text: `{{z}}` stands for `{z}`.
class KILN_API NamePattern {
public:
  explicit NamePattern(const std::filesystem::path& pattern);

  /// The pattern that stands for exactly this text.
  static std::string escaped(std::string_view text);

  bool has(std::string_view field) const;
  bool is_numbered() const { return !fields_.empty(); }
  std::filesystem::path name(std::int64_t level, std::int64_t z) const;

  /// The pattern with this number in place of `{z}`, and any `{level}` left as it is.
  std::string with_z(std::int64_t z) const;

  /// The text before the first field, and that after the last.
  const std::string& prefix() const { return texts_.front(); }
  const std::string& suffix() const { return texts_.back(); }

  /// The same pattern, starting from where its folder really is; see `resolved_path`.
  NamePattern resolved() const;

  /// If the name matches the pattern, the largest of the numbers in its fields.
  std::optional<std::int64_t> number_in(std::string_view name) const { return number_from(0, name); }

private:
  struct Field {  // one `{level}` or `{z}`
    std::string name;
    int width = 0;

    std::string spelled(std::int64_t number) const;
  };

  std::optional<std::int64_t> number_from(std::size_t first_text, std::string_view rest) const;

  /// Each field lies between two of the texts.
  std::vector<std::string> texts_{""};
  std::vector<Field> fields_;
};

}  // namespace kiln
