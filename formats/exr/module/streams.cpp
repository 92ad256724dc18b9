#include "formats/exr/module/streams.hpp"

#include <IexBaseExc.h>

namespace kiln::io {

bool ExrInput::read(char* bytes, int count) try {
  const auto size = static_cast<std::size_t>(count);
  if (size > stream_.bytes_left()) throw Iex::InputExc("Early end of file");
  stream_.read(std::as_writable_bytes(std::span{bytes, size}));
  return true;
} catch (const Error& error) {
  throw Iex::IoExc(error.what());
}

void ExrOutput::write(const char* bytes, int count) {
  constexpr std::size_t buffer_bytes = 1 << 18;
  waiting_.insert(waiting_.end(), bytes, bytes + count);
  if (waiting_.size() >= buffer_bytes) flush();
}

void ExrOutput::seekp(std::uint64_t offset) {
  flush();
  offset_ = offset;
}

void ExrOutput::finish() {
  if (failure_) std::rethrow_exception(failure_);
  sink_->write(offset_, std::as_bytes(std::span{waiting_}));
  waiting_ = {};
}

void ExrOutput::flush() try {
  sink_->write(offset_, std::as_bytes(std::span{waiting_}));
  offset_ += waiting_.size();
  waiting_.clear();
} catch (const Error& error) {
  failure_ = std::current_exception();
  throw Iex::IoExc(error.what());
}

}  // namespace kiln::io
