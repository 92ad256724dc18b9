#include <kiln/formats/byte_stream.hpp>

#include <algorithm>

namespace kiln::io {

void ByteStream::seek(std::uint64_t offset) {
  if (offset < buffer_offset_ || offset > buffer_offset_ + filled_) {
    buffer_offset_ = offset;
    filled_ = 0;
  }
  next_ = offset - buffer_offset_;
}

void ByteStream::read(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    if (next_ == filled_ && bytes.size() >= buffer_.size()) {
      source_->read(offset(), bytes);
      return seek(offset() + bytes.size());
    }
    if (peek() < 0) throw Error("the file is truncated");
    const auto count = std::min(bytes.size(), filled_ - next_);
    std::ranges::copy(std::as_bytes(std::span{&buffer_[next_], count}), bytes.begin());
    next_ += count;
    bytes = bytes.subspan(count);
  }
}

std::string ByteStream::line() {
  constexpr std::size_t longest = 1 << 20;
  std::string text;
  for (auto byte = get(); byte != '\n'; byte = get()) {
    if (text.size() == longest) throw Error("a line of the header is longer than a megabyte");
    text += static_cast<char>(byte);
  }
  if (text.ends_with('\r')) text.pop_back();
  return text;
}

bool ByteStream::refill() {
  buffer_offset_ += filled_;
  next_ = 0;
  filled_ = source_->read_some(buffer_offset_, std::as_writable_bytes(std::span{buffer_}));
  return filled_ > 0;
}

}  // namespace kiln::io
