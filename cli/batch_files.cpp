#include "cli/batch_files.hpp"

#include "cli/call.hpp"

#include <fmt/format.h>
#include <kiln/support/name_pattern.hpp>
#include <kiln/support/words.hpp>

#include <functional>
#include <optional>

namespace kiln::cli {
namespace {

/// Returns the text with each `{field}` replaced by what `fill` makes of the field's name.
std::string with_fields(std::string_view text, const std::function<std::string(std::string_view field)>& fill) {
  std::string filled;
  for (std::size_t close = text.find('}'); close != std::string_view::npos; close = text.find('}')) {
    const std::size_t open = text.rfind('{', close);
    filled += open == std::string_view::npos
                  ? std::string{text.substr(0, close + 1)}
                  : std::string{text.substr(0, open)} + fill(text.substr(open + 1, close - open - 1));
    text.remove_prefix(close + 1);
  }
  return filled.append(text);
}

bool is_number_field(std::string_view field) {
  const std::string_view name = field.substr(0, field.find(':'));
  return name == "z" || name == "level";
}

/// The folder without its root and without any `..`, so that it stays inside whatever it is appended to.
std::filesystem::path downward_part(const std::filesystem::path& folder) {
  std::filesystem::path downward;
  for (const auto& part : folder.lexically_normal().relative_path()) {
    if (part != ".." && !part.empty()) downward /= part;
  }
  return downward;
}

std::optional<std::string> field_of_input(std::string_view field, const std::filesystem::path& input,
                                          bool starts_pattern = false) {
  std::filesystem::path name = input.stem();
  std::string extension = input.extension();
  if (canonical_name(extension) == ".gz") {
    extension.insert(0, name.extension());
    name = name.stem();
  }
  const std::string known = canonical_name(field);
  if (known == "name") return name;
  if (known == "ext") return extension.erase(0, 1);
  if (known != "folder") return std::nullopt;
  const std::filesystem::path folder = starts_pattern ? input.parent_path() : downward_part(input.parent_path());
  return folder.empty() ? "." : folder;
}

}  // namespace

std::vector<std::string> listed_files(std::string_view list) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf", nul{"\0", 1};
  if (list.starts_with(byte_order_mark)) list.remove_prefix(byte_order_mark.size());
  if (list.starts_with("\xff\xfe") || list.starts_with("\xfe\xff")) {
    throw UsageError("the list of files is UTF-16 text; save it as UTF-8");
  }
  std::vector<std::string> files;
  for (std::string_view name : words_of(list, list.find(nul) != std::string_view::npos ? nul : "\r\n")) {
    std::error_code unreadable;
    if (trimmed(name) != name && !std::filesystem::exists(name, unreadable)) name = trimmed(name);
    if (!name.empty()) files.emplace_back(name);
  }
  return files;
}

void check_fields(std::string_view pattern) {
  with_fields(pattern, [](std::string_view field) -> std::string {
    if (is_number_field(field) || field_of_input(field, {})) return {};
    throw UsageError(fmt::format("--output: there is no field {{{}}}; use {{name}}, {{ext}} or {{folder}}", field));
  });
}

bool depends_on_input(std::string_view pattern) {
  bool found = false;
  with_fields(pattern, [&](std::string_view field) {
    found |= field_of_input(field, {}).has_value();
    return std::string{};
  });
  return found;
}

std::filesystem::path output_for(std::string_view pattern, const std::filesystem::path& input) {
  return with_fields(pattern, [&](std::string_view field) {
    const auto value = field_of_input(field, input, field.data() == pattern.data() + 1);
    return value ? NamePattern::escaped(*value) : fmt::format("{{{}}}", field);
  });
}

}  // namespace kiln::cli
