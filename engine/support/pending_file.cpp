#include <kiln/support/pending_file.hpp>

#include "engine/support/descriptor.hpp"
#include "engine/support/file_attributes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <kiln/support/file_errors.hpp>
#include <kiln/support/file_identity.hpp>

#include <algorithm>
#include <random>

namespace kiln {
namespace {

/// Opens a file without a name, unless descriptors are running short: a stack may have more slices than a process has
/// descriptors.
std::unique_ptr<FileDescriptor> open_unnamed_in(const std::filesystem::path& folder, mode_t mode) {
  FileDescriptor file{::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)};
  const bool can_spare = file.is_open() && file.number() < std::min(::sysconf(_SC_OPEN_MAX) / 4, 256L);
  if (!can_spare || ::access(path_of_descriptor(file.number()).c_str(), F_OK) != 0) return nullptr;
  return std::make_unique<FileDescriptor>(std::move(file));
}

std::filesystem::path hidden_name_in(const std::filesystem::path& folder) {
  std::random_device random;
  return folder / fmt::format(".kiln-{:08x}{:08x}.part", random(), random());
}

FileDescriptor open_existing(const std::filesystem::path& path, int access) {
  FileDescriptor file{::open(path.c_str(), access | O_CLOEXEC)};
  if (!file.is_open()) throw system_failure("write the file");
  return file;
}

/// A file system that cannot sync at all answers EINVAL.
bool sync_to_disk(const FileDescriptor& file) { return ::fsync(file.number()) == 0 || errno == EINVAL; }

bool overwrite_with(const FileDescriptor& to, const FileDescriptor& from, off_t size) {
  for (off_t done = 0; done < size;) {
    const auto count = ::sendfile(to.number(), from.number(), &done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
  }
  return ::ftruncate(to.number(), size) == 0 && sync_to_disk(to);
}

}  // namespace

void require_replaceable(const std::filesystem::path& target) {
  struct stat status {};
  if (::stat(target.c_str(), &status) != 0) {
    if (errno == ENOENT) return;
    throw system_failure("create the file");
  }
  if (!S_ISREG(status.st_mode)) throw Error("something other than a file already has this name");
  // The system lets the superuser write anything, so the permissions are looked at too.
  const bool is_read_only = (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0;
  if (!is_read_only && ::faccessat(AT_FDCWD, target.c_str(), W_OK, AT_EACCESS) == 0) return;
  if (!is_read_only && errno != EACCES) throw system_failure("replace the file");
  throw Error("the file is read-only; make it writable, or choose another name");
}

void sync_folder(const std::filesystem::path& folder) {
  // Each name leads to a whole file, old or new, whether or not this succeeds.
  const FileDescriptor opened{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (opened.is_open()) sync_to_disk(opened);
}

PendingFile::PendingFile(const std::filesystem::path& target) : target_(resolved_path(target)) {
  require_replaceable(target);
  require_replaceable(target_);
  // What replaces a file stays private until it has that file's permissions.
  const mode_t mode = ::access(target_.c_str(), F_OK) == 0 ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  unnamed_ = open_unnamed_in(folder(), mode);
  if (unnamed_) {
    path_ = path_of_descriptor(unnamed_->number());
    return;
  }
  path_ = hidden_name_in(folder());
  const FileDescriptor file{::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)};
  if (!file.is_open()) throw errno == ENOENT ? Error("its folder does not exist") : system_failure("create the file");
}

PendingFile::~PendingFile() {
  if (!unnamed_ && !path_.empty()) ::unlink(path_.c_str());
}

void PendingFile::start_write_back() const {
  ::sync_file_range(open_existing(path_, O_WRONLY).number(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void PendingFile::seal() {
  const FileDescriptor file = open_existing(path_, O_WRONLY);
  const bool can_stand_in = ::access(target_.c_str(), F_OK) != 0 || copy_file_attributes(target_, file.number());
  if (!sync_to_disk(file)) throw system_failure("write the file");
  state_ = can_stand_in ? State::to_be_renamed : State::to_be_copied;
}

void PendingFile::publish() {
  if (state_ == State::unsealed) seal();
  take_hidden_name();
  if (state_ == State::to_be_copied) return copy_into_target();
  if (::rename(path_.c_str(), target_.c_str()) != 0) throw system_failure("create the file");
  path_.clear();
}

/// Linking cannot replace a file, so a file without a name first gets a hidden one, and is then renamed.
void PendingFile::take_hidden_name() {
  if (!unnamed_) return;
  std::filesystem::path hidden = hidden_name_in(folder());
  if (::linkat(AT_FDCWD, path_.c_str(), AT_FDCWD, hidden.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    throw system_failure("create the file");
  }
  path_ = std::move(hidden);
  unnamed_.reset();
}

/// Room is set aside before the target is touched, and the whole new file stays beside it until the copy is on the
/// disk.
void PendingFile::copy_into_target() {
  const FileDescriptor from = open_existing(path_, O_RDONLY), to = open_existing(target_, O_WRONLY);
  const auto size = static_cast<off_t>(file_size(path_));
  if (::fallocate(to.number(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 && (errno == ENOSPC || errno == EDQUOT)) {
    throw system_failure("write the file");
  }
  sync_folder(folder());
  if (overwrite_with(to, from, size)) return;
  const int cause = errno;
  throw system_failure(fmt::format("finish the file, which is whole in {}", std::exchange(path_, {}).string()), cause);
}

}  // namespace kiln
