#include "ops/io/format_choice.hpp"

#include "formats/subformat.hpp"

#include <fmt/format.h>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <sstream>

namespace kiln::io {
namespace {

bool has_extension_of(const std::filesystem::path& file, const FileFormat& format) {
  const auto name = boost::to_lower_copy(file.filename().string());
  std::istringstream extensions{std::string{format.extensions}};
  for (std::string extension; extensions >> extension;) {
    if (name.ends_with(extension)) return true;
  }
  return false;
}

bool can_load(const FileFormat& format) { return format.open != nullptr || !format.load_op.empty(); }

/// The subformat of `general` that a file has, or else `general` itself.
FileFormat most_specific(const FileFormat& general, const std::vector<FileFormat>& formats, ByteSource& source) {
  for (const Subformat& subformat : all_subformats()) {
    if (subformat.general != general.name) continue;
    const FileFormat& format = *std::ranges::find(formats, subformat.name, &FileFormat::name);
    if (subformat.recognises(source, has_extension_of(source.path(), format))) return format;
  }
  return general;
}

}  // namespace

FileFormat format_for_loading(ByteSource& source) {
  std::array<std::byte, 4096> buffer{};
  const auto start = std::span{buffer}.first(source.read_some(0, buffer));
  if (start.empty()) throw Error("the file is empty");

  auto formats = all_file_formats();
  std::erase_if(formats, std::not_fn(can_load));
  for (const auto& format : formats) {
    if (format.recognises != nullptr && format.recognises(start)) return most_specific(format, formats, source);
  }
  std::vector<std::string_view> names;
  for (const auto& format : formats) {
    if (has_extension_of(source.path(), format)) return format;
    names.push_back(format.name);
  }
  throw Error(fmt::format("not a kind of file that kiln reads, which are {}", fmt::join(names, ", ")));
}

FileFormat format_for_saving(const std::filesystem::path& file) {
  std::vector<std::string_view> extensions;
  for (const auto& format : all_file_formats()) {
    if (format.create == nullptr) continue;
    if (has_extension_of(file, format)) return format;
    extensions.push_back(format.extensions);
  }
  for (const auto& format : all_file_formats()) {
    if (format.open == nullptr || format.purpose != FilePurpose::pictures || !has_extension_of(file, format)) continue;
    throw Error(fmt::format("kiln reads {} files but does not write them; save as AVIF (.avif), JPEG, PNG or TIFF",
                            format.name));
  }
  throw Error(fmt::format("the name must end in an extension that kiln writes, or --format give one: {}",
                          fmt::join(extensions, " ")));
}

std::string named_extension(const Params& save) {
  if (!save.has("format")) return is_standard_stream(save.text("path")) ? ".png" : "";
  const auto name = canonical_name(save.text("format"));
  return name.starts_with('.') ? name : '.' + name;
}

}  // namespace kiln::io
