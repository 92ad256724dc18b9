#include "engine/cache_folder.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace kiln {
namespace {

std::optional<std::filesystem::path> cache_entry_path(std::string_view kind, std::string_view key) {
  const std::string name = fmt::format("{}/{:016x}", kind, std::hash<std::string_view>{}(key));
  for (const auto& [variable, below] :
       {std::pair{"KILN_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "kiln"}, {"HOME", ".cache/kiln"}}) {
    const char* folder = std::getenv(variable);
    if (folder == nullptr || *folder == '\0') continue;
    // The XDG specification has a relative path ignored.
    if (*folder == '/' || variable != std::string_view{"XDG_CACHE_HOME"})
      return std::filesystem::path{folder} / below / name;
  }
  return std::nullopt;
}

constexpr std::size_t checksum_length = 8;

std::string checksum_of(std::string_view bytes) {
  return fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

// An entry is its key, a zero byte, its value, and the value's checksum.

std::optional<std::string> read_cached(std::string_view kind, std::string_view key) {
  const auto path = cache_entry_path(kind, key);
  if (!path) return std::nullopt;
  std::ostringstream contents;
  contents << std::ifstream{*path, std::ios::binary}.rdbuf();
  const std::string entry = std::move(contents).str();

  const std::size_t start = key.size() + 1;
  if (entry.size() < start + checksum_length || !entry.starts_with(key) || entry[key.size()] != '\0')
    return std::nullopt;
  std::string value = entry.substr(start, entry.size() - start - checksum_length);
  if (!entry.ends_with(checksum_of(value))) return std::nullopt;
  return value;
}

void write_cached(std::string_view kind, std::string_view key, std::string_view value) {
  const auto path = cache_entry_path(kind, key);
  if (!path) return;
  std::error_code ignored;
  std::filesystem::create_directories(path->parent_path(), ignored);
  const std::string draft = fmt::format("{}.{:08x}", path->string(), std::random_device{}());
  std::ofstream file{draft, std::ios::binary};
  file << key << '\0' << value << checksum_of(value);
  file.close();
  if (file) std::filesystem::rename(draft, *path, ignored);
  std::filesystem::remove(draft, ignored);
}

}  // namespace kiln
