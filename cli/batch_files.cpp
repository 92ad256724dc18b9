#include "cli/batch_files.hpp"

#include "cli/call.hpp"
#include "engine/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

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

std::optional<std::string> field_of_input(std::string_view field, const std::filesystem::path& input) {
  std::filesystem::path name = input.stem();
  std::string extension = input.extension();
  if (canonical_name(extension) == ".gz") {
    extension.insert(0, name.extension());
    name = name.stem();
  }
  const std::string known = canonical_name(field);
  if (known == "name") return name;
  if (known == "ext") return extension.erase(0, 1);
  if (known == "folder") return input.has_parent_path() ? input.parent_path() : ".";
  return std::nullopt;
}

/// The same for every name of one file, whether or not it exists yet.
std::string identity_of(const std::filesystem::path& file) {
  std::error_code unreadable;
  const auto absolute = std::filesystem::absolute(file), resolved = weakly_canonical(absolute, unreadable);
  return (unreadable ? absolute : resolved).lexically_normal();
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

bool is_numbered(std::string_view name) {
  bool found = false;
  with_fields(name, [&](std::string_view field) {
    found |= is_number_field(field);
    return std::string{};
  });
  return found;
}

std::filesystem::path output_for(std::string_view pattern, const std::filesystem::path& input) {
  return with_fields(pattern, [&](std::string_view field) {
    return field_of_input(field, input).value_or(fmt::format("{{{}}}", field));
  });
}

void refuse_clashes(std::span<const std::string> inputs, std::span<const std::string> patterns) {
  std::unordered_map<std::string, const std::string*> read_as, written_for;
  for (const std::string& input : inputs) read_as.emplace(identity_of(input), &input);
  for (const std::string& input : inputs) {
    for (const std::string& pattern : patterns) {
      const std::string output = output_for(pattern, input), identity = identity_of(output);
      if (const auto [first, is_first] = written_for.emplace(identity, &input); !is_first) {
        throw UsageError(fmt::format("{} and {} would both write {}; {}", *first->second, input, output,
                                     identity_of(*first->second) == identity_of(input)
                                         ? "give each file once, and each output a name of its own"
                                         : "tell them apart with {name}, {ext} or {folder}"));
      }
      if (const auto reader = read_as.find(identity); reader != read_as.end() && identity != identity_of(input)) {
        throw UsageError(fmt::format("{} would write over another input, {}", input, *reader->second));
      }
    }
  }
}

}  // namespace kiln::cli
