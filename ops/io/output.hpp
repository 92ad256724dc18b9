#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// A file name that may hold `{level}` or `{z}`, each with an optional width, as in `{z:04}`.
class NamePattern {
public:
  explicit NamePattern(const std::filesystem::path& pattern) : pattern_(pattern.string()) {}

  bool has(std::string_view field) const { return filled(pattern_, field, 0) != pattern_; }
  std::filesystem::path name(std::int64_t level, std::int64_t z) const {
    return filled(filled(pattern_, "level", level), "z", z);
  }

private:
  static std::string filled(std::string text, std::string_view field, std::int64_t number);

  std::string pattern_;
};

/// What messages call a target.
std::filesystem::path output_name(const std::filesystem::path& target);

/// Writes the levels to `request.target`, or to a file per level or slice if its name is a pattern. `request.path` is
/// not used. No file has its name before `publish()`, and errors and warnings name the file.
std::unique_ptr<Writer> open_output(const FileFormat& format, SaveRequest request);

}  // namespace kiln::io
