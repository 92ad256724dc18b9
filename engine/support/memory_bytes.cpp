// The byte source and sink for memory.

#include <kiln/support/byte_sink.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// Bytes in a buffer that it owns. It serves as a source too, because a ByteSink is a ByteSource.
class MemoryBytes final : public ByteSink {
public:
  explicit MemoryBytes(std::vector<std::byte> bytes = {}) : bytes_(std::move(bytes)) {}

  std::uint64_t size() const override { return bytes_.size(); }

  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) override {
    offset = std::min(offset, size());
    const std::size_t count = std::min<std::size_t>(bytes.size(), size() - offset);
    std::copy_n(bytes_.data() + offset, count, bytes.data());
    return count;
  }

  void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    if (bytes.empty()) return;
    if (offset + bytes.size() > size()) bytes_.resize(offset + bytes.size());
    std::ranges::copy(bytes, &bytes_[offset]);
  }

  void reserve(std::uint64_t bytes) override { bytes_.reserve(bytes); }

private:
  std::vector<std::byte> bytes_;
};

}  // namespace

std::shared_ptr<ByteSource> memory_source(std::vector<std::byte> bytes) {
  return std::make_shared<MemoryBytes>(std::move(bytes));
}

std::shared_ptr<ByteSink> memory_sink() { return std::make_shared<MemoryBytes>(); }

}  // namespace kiln
