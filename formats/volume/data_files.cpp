#include "formats/volume/data_files.hpp"

#include <fmt/format.h>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

/// Empty if none is given.
std::filesystem::path data_folder_of(const Params& load) {
  if (!load.has("data-folder") || load.text("data-folder").empty()) return {};
  const auto folder = local_file(load.text("data-folder"));
  std::error_code ignored;
  if (folder && is_directory(*folder, ignored)) return *folder;
  throw Error(fmt::format("data-folder is {}, which is not a folder", in_quotes(load.text("data-folder"))));
}

bool lies_in(const Sandbox& folder, const std::filesystem::path& file) try {
  folder.check(file);
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

bool reads_unnamed_file(const LoadRequest& request) {
  const Params& load = request.params;
  for (const auto* name : {"uri", "path"}) {
    if (load.has(name) && !load.text(name).empty()) return !local_file(load.text(name));
  }
  return request.path.empty();
}

DataFiles::DataFiles(const LoadRequest& header, std::initializer_list<std::string_view> endings)
    : folder_(data_folder_of(header.params)), sandbox_(header.sandbox) {
  if (!folder_.empty()) allowed_.emplace_back(folder_);
  if (reads_unnamed_file(header)) {
    if (!allowed_.empty()) return;
    throw Error("the header's data is in another file, but it has no folder; give one with `load data-folder=DIR`");
  }
  const std::string name = canonical_name(header.path.filename().string());
  if (std::ranges::none_of(endings, [&](std::string_view ending) { return name.ends_with(ending); })) {
    throw Error(fmt::format("this is a header whose data is in another file, so its name must end in {}",
                            alternatives(endings)));
  }
  folder_ = header.path.parent_path();
  allowed_.emplace_back(folder_.empty() ? "." : folder_);
}

std::filesystem::path DataFiles::find(const std::filesystem::path& name) const {
  std::filesystem::path file = folder_ / name;
  sandbox_.check(file);
  if (std::ranges::any_of(allowed_, [&](const Sandbox& folder) { return lies_in(folder, file); })) return file;
  throw Error(
      fmt::format("the data file {} does not lead into the header's folder; if you trust the header, allow another "
                  "with `load data-folder=DIR` or `--set input.data-folder=DIR`",
                  in_quotes(name.string())));
}

}  // namespace kiln::io
