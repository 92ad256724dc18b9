#include <kiln/support/byte_source.hpp>

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// A range of another source's bytes, which are counted from the start of that range.
class PartOfSource final : public ByteSource {
public:
  PartOfSource(std::shared_ptr<ByteSource> whole, std::uint64_t start, std::uint64_t length)
      : whole_(std::move(whole)), start_(start), length_(length) {}

  bool seekable() const override { return whole_->seekable(); }
  std::uint64_t size() const override { return std::min(std::max(whole_->size(), start_) - start_, length_); }
  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) override {
    if (offset >= length_) return 0;
    return whole_->read_some(start_ + offset, bytes.first(std::min<std::uint64_t>(bytes.size(), length_ - offset)));
  }

private:
  std::shared_ptr<ByteSource> whole_;
  std::uint64_t start_, length_;
};

}  // namespace

void ByteSource::read(std::uint64_t offset, std::span<std::byte> bytes) {
  const std::size_t count = read_some(offset, bytes);
  if (count == bytes.size()) return;
  // A file may have been cut since it was opened.
  const std::uint64_t held = std::min(size(), offset + count);
  throw Error(fmt::format("the file is truncated: it has {} bytes and needs at least {}", held, offset + bytes.size()));
}

std::shared_ptr<ByteSource> part_of(std::shared_ptr<ByteSource> whole, std::uint64_t start, std::uint64_t length) {
  return std::make_shared<PartOfSource>(std::move(whole), start, length);
}

}  // namespace kiln
