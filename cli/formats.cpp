#include "cli/formats.hpp"

#include "cli/commands.hpp"
#include "cli/json.hpp"

#include <fmt/format.h>
#include <kiln/engine/module.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::cli {
namespace {

struct Support {
  bool reads = false, writes = false;
  std::optional<std::string_view> missing_package{};
};

/// Formats that recognise the same files may share one reader, as PPM and PGM do.
bool is_readable(const FileFormat& format) {
  const auto reads_it = [&](const FileFormat& other) {
    return other.open != nullptr && other.recognises != nullptr && other.recognises == format.recognises;
  };
  return format.open != nullptr || !format.load_op.empty() || std::ranges::any_of(all_file_formats(), reads_it);
}

Support find_support(const FileFormat& format) {
  try {
    if (format.codec != nullptr) format.codec();
  } catch (const MissingModule& missing) {
    return {.missing_package = missing.package};
  }
  return {.reads = is_readable(format), .writes = format.create != nullptr};
}

Json format_json(const FileFormat& format) {
  const Support support = find_support(format);
  return {{"name", format.name},
          {"extensions", words_of(format.extensions)},
          {"reads", support.reads},
          {"writes", support.writes},
          {"missing_package", json_or_null(support.missing_package)}};
}

}  // namespace

std::string support_for(const FileFormat& format) {
  const Support support = find_support(format);
  if (support.missing_package) return fmt::format("needs {}", *support.missing_package);
  if (support.reads && support.writes) return "read and write";
  return support.reads ? "read" : "write";
}

void list_formats(const Call& call) {
  const std::vector<FileFormat> formats = all_file_formats();
  if (call.json) {
    auto list = Json::array();
    for (const FileFormat& format : formats) list.push_back(format_json(format));
    return fmt::print("{}", json_text(list));
  }
  std::size_t width = 0;
  for (const FileFormat& format : formats) width = std::max(width, format.name.size());
  for (const FileFormat& format : formats) {
    fmt::print("{:<{}}  {:<14}  {}\n", format.name, width, support_for(format), format.extensions);
  }
}

}  // namespace kiln::cli
