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

/// The part of a name between a pair of brackets, as `fnmatch` pairs them.
struct Brackets {
  std::size_t open = 0;
  std::string_view inside;

  /// A set of one character would be pointless, except to quote a wildcard.
  bool is_set() const { return inside.size() > 1 || inside.find_first_of("*?[]") != std::string_view::npos; }

  /// Whether no ordinary name would hold it, as with `[0-9]`, `[a-fx-z]` and `[!0]`.
  bool is_plainly_set() const {
    if (inside.find_first_of("*?[]!^") == 0) return true;
    std::string_view rest = inside;
    while (rest.size() >= 3 && rest[1] == '-' && rest[0] <= rest[2]) rest.remove_prefix(3);
    return rest.empty();
  }
};

std::vector<Brackets> brackets_in(std::string_view name) {
  std::vector<Brackets> pairs;
  for (std::size_t open = name.find('['); open != std::string_view::npos;) {
    const std::size_t close = name.find(']', open + 2);
    if (close == std::string_view::npos) break;
    pairs.push_back({open, name.substr(open + 1, close - open - 1)});
    open = name.find('[', close);
  }
  return pairs;
}

bool has_wildcard(std::string_view name, bool (Brackets::*counts)() const) {
  return name.find_first_of("*?") != std::string_view::npos || std::ranges::any_of(brackets_in(name), counts);
}

/// The pattern for `fnmatch`, in which brackets that are no set are quoted.
std::string fnmatch_pattern(const std::string& name) {
  std::string pattern = name;
  std::size_t added = 0;
  for (const Brackets& pair : brackets_in(name)) {
    const bool is_quoted = pair.open > 0 && name[pair.open - 1] == '\\';
    if (!pair.is_set() && !is_quoted) pattern.insert(pair.open + added++, "\\");
  }
  return pattern;
}

std::vector<path> expand_glob(const path& glob, const Sandbox& sandbox) {
  if (!is_glob(glob)) return {glob};
  const std::string pattern = fnmatch_pattern(glob.filename());
  std::vector<path> matches;
  for (const auto& folder : expand_glob(glob.parent_path(), sandbox)) {
    const path listed = folder.empty() ? "." : folder;
    sandbox.check(listed);
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator{listed, unreadable}) {
      const auto name = entry.path().filename();
      if (::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD | FNM_CASEFOLD) == 0) {
        matches.push_back(folder / name);
      }
    }
  }
  return matches;
}

}  // namespace

bool is_glob(const path& path) {
  std::error_code missing;
  if (!has_wildcard(path.native(), &Brackets::is_set) || exists(symlink_status(path, missing))) return false;
  return has_wildcard(path.filename().native(), &Brackets::is_set) || is_glob(path.parent_path());
}

std::vector<path> matching_files(const path& glob, const Sandbox& sandbox) {
  std::vector<std::pair<std::string, path>> keyed;
  for (const auto& match : expand_glob(glob, sandbox)) {
    sandbox.check(match);
    std::error_code ignored;
    if (!std::filesystem::is_directory(match, ignored)) keyed.emplace_back(natural_key(match), match);
  }
  if (keyed.empty()) throw Error(glob.string() + ": no file matches");
  if (keyed.size() == 1 && !has_wildcard(glob.native(), &Brackets::is_plainly_set)) {
    throw Error(fmt::format("{}: there is no such file; if you mean {}, give that name", glob.string(),
                            keyed.front().second.string()));
  }
  std::sort(keyed.begin(), keyed.end());
  std::vector<path> files;
  files.reserve(keyed.size());
  for (auto& entry : keyed) files.push_back(std::move(entry.second));
  return files;
}

}  // namespace kiln::io
