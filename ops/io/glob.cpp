#include "ops/io/glob.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <kiln/engine/error.hpp>

#include <algorithm>
#include <cctype>
#include <utility>

namespace kiln::io {
namespace {

using std::filesystem::path;

/// The name in lower case with every number padded to one width, so that it sorts naturally.
std::string natural_key(const path& file) {
  std::string key, digits;
  for (const unsigned char letter : file.string() + '\n') {
    if (std::isdigit(letter) != 0) {
      digits += static_cast<char>(letter);
      continue;
    }
    if (!digits.empty()) key += fmt::format("{:0>40}", std::exchange(digits, {}));
    key += static_cast<char>(std::tolower(letter));
  }
  return key;
}

std::vector<path> expand_glob(const path& glob, const Sandbox& sandbox) {
  if (!is_glob(glob)) return {glob};
  std::vector<path> matches;
  for (const auto& folder : expand_glob(glob.parent_path(), sandbox)) {
    const path listed = folder.empty() ? "." : folder;
    sandbox.check(listed);
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator{listed, unreadable}) {
      const auto name = entry.path().filename();
      if (::fnmatch(glob.filename().c_str(), name.c_str(), FNM_PERIOD | FNM_CASEFOLD) == 0) {
        matches.push_back(folder / name);
      }
    }
  }
  return matches;
}

}  // namespace

bool is_glob(const path& path) {
  std::error_code ignored;
  return path.native().find_first_of("*?[") != std::string::npos && !std::filesystem::exists(path, ignored);
}

std::vector<path> matching_files(const path& glob, const Sandbox& sandbox) {
  std::vector<std::pair<std::string, path>> keyed;
  for (const auto& match : expand_glob(glob, sandbox)) {
    sandbox.check(match);
    std::error_code ignored;
    if (!std::filesystem::is_directory(match, ignored)) keyed.emplace_back(natural_key(match), match);
  }
  if (keyed.empty()) throw Error(glob.string() + ": no file matches");
  std::sort(keyed.begin(), keyed.end());
  std::vector<path> files;
  files.reserve(keyed.size());
  for (auto& entry : keyed) files.push_back(std::move(entry.second));
  return files;
}

}  // namespace kiln::io
