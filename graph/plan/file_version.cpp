#include "graph/plan/file_version.hpp"

#include "engine/hash.hpp"

#include <tuple>
#include <utility>

namespace kiln {

std::uint64_t file_version(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return 0;
  std::uint64_t key = hashed(hashed(status.st_dev, status.st_ino), status.st_size);
  // A tool that copies over the file may preserve its modification time, but cannot preserve its status change time.
  for (const timespec& time : {status.st_mtim, status.st_ctim}) key = hashed(hashed(key, time.tv_sec), time.tv_nsec);
  return key;
}

FileStamp::FileStamp(std::filesystem::path file) : file_(std::move(file)) {
  if (stat(file_.c_str(), &status_) != 0) status_ = {};
}

bool FileStamp::content_has_changed() const {
  const auto content = [](const struct stat& of) {
    return std::tuple{of.st_dev, of.st_ino, of.st_size, of.st_mtim.tv_sec, of.st_mtim.tv_nsec};
  };
  const auto attributes = [](const struct stat& of) {
    return std::tuple{of.st_mode, of.st_uid, of.st_gid, of.st_nlink};
  };
  const auto change_time = [](const struct stat& of) { return std::pair{of.st_ctim.tv_sec, of.st_ctim.tv_nsec}; };
  const struct stat now = FileStamp{file_}.status_;
  if (content(now) != content(status_)) return true;
  // A program may set the modification time back after it writes. The status change time then moves, although no
  // attribute has changed.
  return change_time(now) != change_time(status_) && attributes(now) == attributes(status_);
}

}  // namespace kiln
