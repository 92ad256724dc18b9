#include "graph/plan/file_version.hpp"

#include "engine/hash.hpp"

#include <sys/stat.h>

namespace kiln {

std::uint64_t file_version(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return 0;
  std::uint64_t key = hashed(hashed(status.st_dev, status.st_ino), status.st_size);
  // A copy may keep the time of its last write, but not that of its last change.
  for (const timespec& time : {status.st_mtim, status.st_ctim}) key = hashed(hashed(key, time.tv_sec), time.tv_nsec);
  return key;
}

}  // namespace kiln
