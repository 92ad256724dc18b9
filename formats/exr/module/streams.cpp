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
  constexpr std::size_t buffer_bytes = 1 << 17;
  const std::span piece{bytes, static_cast<std::size_t>(count)};
  if (waiting_.size() + piece.size() > buffer_bytes) flush();
  if (piece.size() > buffer_bytes) return send(piece);
  waiting_.insert(waiting_.end(), piece.begin(), piece.end());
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

void ExrOutput::flush() {
  send(waiting_);
  waiting_.clear();
}

void ExrOutput::send(std::span<const char> bytes) try {
  sink_->write(offset_, std::as_bytes(bytes));
  offset_ += bytes.size();
} catch (const Error& error) {
  failure_ = std::current_exception();
  throw Iex::IoExc(error.what());
}

}  // namespace kiln::io
