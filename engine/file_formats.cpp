#include <kiln/engine/file_format.hpp>

#include <algorithm>
#include <mutex>

namespace kiln {
namespace {

struct FileFormatRegistry {
  std::mutex mutex;
  std::vector<FileFormat> formats;
};

FileFormatRegistry& file_format_registry() {
  static FileFormatRegistry registry;
  return registry;
}

}  // namespace

RegisterFileFormat::RegisterFileFormat(const FileFormat& format) noexcept {
  auto& [mutex, formats] = file_format_registry();
  const std::scoped_lock lock{mutex};
  formats.insert(std::ranges::upper_bound(formats, format.name, {}, &FileFormat::name), format);
}

std::vector<FileFormat> all_file_formats() {
  auto& [mutex, formats] = file_format_registry();
  const std::scoped_lock lock{mutex};
  return formats;
}

}  // namespace kiln
