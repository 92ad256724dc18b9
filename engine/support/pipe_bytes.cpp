// Bytes from and to pipes, which pass through a scratch file because formats need to seek.

#include "engine/support/descriptor.hpp"

#include <poll.h>
#include <kiln/support/byte_sink.hpp>
#include <kiln/support/file_errors.hpp>

#include <algorithm>

namespace kiln {
namespace {

constexpr std::size_t pipe_buffer_bytes = 1 << 18;

/// Follows a call that failed. It waits if the pipe does not block and was not ready, and throws on any other failure.
void wait_to_retry(int descriptor, short event, std::string_view action) {
  if (errno != EINTR && errno != EAGAIN) throw system_failure(action);
  pollfd ready{.fd = descriptor, .events = event};
  ::poll(&ready, 1, -1);
}

}  // namespace

std::shared_ptr<ByteSource> pipe_source(int descriptor) {
  std::shared_ptr<ByteSink> copy = scratch_file();
  std::vector<std::byte> buffer(pipe_buffer_bytes);
  while (const auto count = ::read(descriptor, buffer.data(), buffer.size())) {
    if (count < 0) wait_to_retry(descriptor, POLLIN, "read");
    if (count > 0) copy->append(std::span{buffer}.first(count));
  }
  return copy;
}

void copy_to_pipe(ByteSource& source, int descriptor) {
  // If the descriptor was closed, a scratch file may have been given its number.
  if (source.path() == path_of_descriptor(descriptor)) throw system_failure("write", EBADF);
  std::vector<std::byte> buffer(pipe_buffer_bytes);
  for (std::uint64_t offset = 0;;) {
    const std::size_t count = source.read_some(offset, buffer);
    if (count == 0) return;
    offset += count;
    for (std::size_t done = 0; done < count;) {
      const auto written = ::write(descriptor, &buffer[done], count - done);
      if (written < 0) wait_to_retry(descriptor, POLLOUT, "write");
      done += std::max<ssize_t>(written, 0);
    }
  }
}

}  // namespace kiln
