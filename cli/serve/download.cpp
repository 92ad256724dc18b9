#include "cli/serve/download.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

namespace kiln::cli::serve {
namespace {

/// Only its owner can enter it.
class ScratchFolder {
public:
  explicit ScratchFolder(const std::filesystem::path& parent) : path_(parent / "kiln-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::system_error(errno, std::generic_category(), path_);
    path_ += '/';
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  /// Ends in a slash.
  const std::string& path() const { return path_; }

private:
  std::string path_;
};

/// A mapping outlives the file's name, and needs no memory of the file's size.
Response mapped_file(const std::string& file) {
  const std::size_t size = std::filesystem::file_size(file);
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int error = errno;
  close(descriptor);
  if (start == MAP_FAILED) throw std::system_error(error, std::generic_category(), file);
  return {.type = "application/octet-stream",
          .bytes = {static_cast<const std::byte*>(start), size},
          .owner = std::shared_ptr<void>{start, [size](void* mapping) { munmap(mapping, size); }}};
}

}  // namespace

Response download_result(const RenderSession& session, std::string_view format, const std::filesystem::path& sandbox) {
  if (std::ranges::find(download_formats, format) == std::end(download_formats)) {
    throw BadRequest(fmt::format("the format must be one of {}", fmt::join(download_formats, " ")));
  }
  const ScratchFolder folder{sandbox.empty() ? std::filesystem::temp_directory_path() : sandbox};
  const std::string file = fmt::format("{}result.{}", folder.path(), format);
  try {
    session.engine.save(session.graph.result(), file, {}, session.options);
  } catch (const Error& error) {
    // The user knows nothing of the file.
    const std::string_view message = error.what();
    const std::size_t named = message.find(file + ": ");
    if (named == std::string_view::npos) throw;
    throw Error(std::string{message.substr(named + file.size() + 2)});
  }
  return mapped_file(file);
}

}  // namespace kiln::cli::serve
