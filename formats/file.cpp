#include "formats/file.hpp"

#include "engine/descriptor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>
#include <vector>

namespace kiln::io {
namespace {

namespace fs = std::filesystem;

template <class Word>
void swap_words(std::span<std::byte> samples, Word (*swapped)(Word)) {
  for (std::size_t at = 0; at + sizeof(Word) <= samples.size(); at += sizeof(Word)) {
    Word word{};
    std::memcpy(&word, &samples[at], sizeof word);
    word = swapped(word);
    std::memcpy(&samples[at], &word, sizeof word);
  }
}

/// Either end may be a pipe, even one that does not block.
void copy_to_end(int from, int to) {
  const auto retry = [](int descriptor, short event, std::string_view action) {
    if (errno != EINTR && errno != EAGAIN) throw system_failure(action);
    pollfd ready{.fd = descriptor, .events = event};
    ::poll(&ready, 1, -1);
  };
  std::vector<char> buffer(1 << 18);
  while (const auto count = ::read(from, buffer.data(), buffer.size())) {
    if (count < 0) retry(from, POLLIN, "read");
    for (ssize_t done = 0; done < count;) {
      const auto written = ::write(to, &buffer[done], count - done);
      if (written < 0) retry(to, POLLOUT, "write");
      done += std::max<ssize_t>(written, 0);
    }
  }
}

}  // namespace

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
File::File(const fs::path& path, Mode mode)
    : descriptor_(::open(path.c_str(), (mode == Mode::read ? O_RDONLY : O_RDWR) | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) throw system_failure("open the file");
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    ::close(descriptor_);
    if (S_ISFIFO(status.st_mode)) throw Error("this is a pipe; send it to standard input, and give - for its name");
    throw Error(S_ISDIR(status.st_mode) ? "this is a folder, not a file" : "this is not a regular file");
  }
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t File::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) throw system_failure("read the file");
  return static_cast<std::uint64_t>(status.st_size);
}

std::size_t File::read_some(std::uint64_t offset, std::span<std::byte> bytes) const {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const auto count = ::pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw system_failure("read the file");
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return done;
}

void File::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  if (read_some(offset, bytes) < bytes.size()) {
    throw Error(
        fmt::format("the file is truncated: it has {} bytes and needs at least {}", size(), offset + bytes.size()));
  }
}

void File::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  std::size_t done = 0;
  while (done < bytes.size()) {
    const auto count = ::pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) throw system_failure("write the file");
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  end_ = std::max(end_, offset + bytes.size());
}

void File::reserve(std::uint64_t bytes) const {
  if (::fallocate(descriptor_, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes)) != 0 && errno == ENOSPC) {
    throw system_failure("write the file");
  }
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw system_failure("write the file");
}

UnnamedFile::UnnamedFile() {
  std::error_code failure;
  std::string name = fs::temp_directory_path(failure) / "kiln-XXXXXX";
  descriptor_ = failure ? -1 : ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) throw system_failure("create a temporary file in TMPDIR", failure ? failure.value() : errno);
  ::unlink(name.c_str());
}

UnnamedFile::~UnnamedFile() { ::close(descriptor_); }

fs::path UnnamedFile::path() const { return path_of_descriptor(descriptor_); }

void UnnamedFile::fill_from_standard_input() const {
  if (::isatty(STDIN_FILENO) != 0) throw Error("it is a terminal; pipe an image in, or name a file");
  copy_to_end(STDIN_FILENO, descriptor_);
}

void UnnamedFile::copy_to_standard_output() const {
  // A closed standard output has left its number free for this very file.
  if (descriptor_ == STDOUT_FILENO) throw system_failure("write", EBADF);
  copy_to_end(descriptor_, STDOUT_FILENO);
}

void swap_bytes(std::span<std::byte> samples, std::size_t size) {
  if (size == 2) swap_words<std::uint16_t>(samples, [](std::uint16_t word) { return __builtin_bswap16(word); });
  if (size == 4) swap_words<std::uint32_t>(samples, [](std::uint32_t word) { return __builtin_bswap32(word); });
  if (size == 8) swap_words<std::uint64_t>(samples, [](std::uint64_t word) { return __builtin_bswap64(word); });
}

Warn warn_naming(const fs::path& file, const Warn& warn) {
  return [name = file.string(), warn](const std::string& message) {
    if (warn) warn(name + ": " + message);
  };
}

}  // namespace kiln::io
