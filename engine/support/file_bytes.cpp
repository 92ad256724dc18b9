// The byte sources and sinks for files.

#include "engine/support/descriptor.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <kiln/support/byte_sink.hpp>
#include <kiln/support/file_errors.hpp>
#include <kiln/support/file_identity.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// The bytes of an open regular file. It serves as a source too, because a ByteSink is a ByteSource.
class FileBytes final : public ByteSink {
public:
  FileBytes(FileDescriptor file, std::filesystem::path path, std::uint64_t size)
      : file_(std::move(file)), path_(std::move(path)), size_(size) {}

  std::uint64_t size() const override { return size_; }
  std::filesystem::path path() const override { return path_; }

  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) override {
    std::size_t done = 0;
    while (done < bytes.size()) {
      const auto count = ::pread(file_.number(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (count == 0) break;
      if (count < 0 && errno != EINTR) throw system_failure("read the file");
      if (count > 0) done += static_cast<std::size_t>(count);
    }
    return done;
  }

  void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    std::size_t done = 0;
    while (done < bytes.size()) {
      const auto count = ::pwrite(file_.number(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
      if (count < 0 && errno != EINTR) throw system_failure("write the file");
      if (count > 0) done += static_cast<std::size_t>(count);
      size_ = std::max(size_, offset + done);
    }
  }

  void reserve(std::uint64_t bytes) override {
    if (::fallocate(file_.number(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes)) != 0 && errno == ENOSPC) {
      throw system_failure("write the file");
    }
  }

  void close() override {
    if (!file_.close()) throw system_failure("write the file");
  }

private:
  FileDescriptor file_;
  std::filesystem::path path_;
  std::uint64_t size_;
};

std::shared_ptr<FileBytes> open_regular_file(const std::filesystem::path& path, int access) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  FileDescriptor file{::open(path.c_str(), access | O_CLOEXEC | O_NONBLOCK)};
  struct stat status {};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) throw system_failure("open the file");
  if (S_ISFIFO(status.st_mode)) throw Error("this is a pipe; send it to standard input, and give - for its name");
  if (S_ISDIR(status.st_mode)) throw Error("this is a folder, not a file");
  if (!S_ISREG(status.st_mode)) throw Error("this is not a regular file");
  return std::make_shared<FileBytes>(std::move(file), path, status.st_size);
}

/// Where the file system cannot make a file without a name, it has one for a moment.
FileDescriptor create_scratch_in(const std::filesystem::path& folder) {
  FileDescriptor unnamed{::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  if (unnamed.is_open()) return unnamed;
  std::string name = folder / ".kiln-XXXXXX";
  FileDescriptor named{::mkostemp(name.data(), O_CLOEXEC)};
  if (named.is_open()) ::unlink(name.c_str());
  return named;
}

}  // namespace

std::shared_ptr<ByteSource> file_source(const std::filesystem::path& file) { return open_regular_file(file, O_RDONLY); }

std::shared_ptr<ByteSink> file_sink(const std::filesystem::path& file) { return open_regular_file(file, O_RDWR); }

std::shared_ptr<ByteSink> scratch_file(const std::filesystem::path& beside) {
  const auto* action = beside.empty() ? "create a temporary file in TMPDIR" : "create a temporary file";
  std::error_code failure;
  const auto folder =
      beside.empty() ? std::filesystem::temp_directory_path(failure) : resolved_path(beside).parent_path();
  if (failure) throw system_failure(action, failure.value());
  FileDescriptor file = create_scratch_in(folder);
  if (!file.is_open()) throw system_failure(action);
  std::filesystem::path path = path_of_descriptor(file.number());
  return std::make_shared<FileBytes>(std::move(file), std::move(path), 0);
}

}  // namespace kiln
