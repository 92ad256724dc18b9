#pragma once

#include <ImfIO.h>
#include <kiln/formats/byte_stream.hpp>
#include <kiln/support/byte_sink.hpp>

#include <exception>

// OpenEXR reads and writes many short pieces, so both streams have a buffer. They throw OpenEXR's exceptions.

namespace kiln::io {

class ExrInput final : public Imf::IStream {
public:
  explicit ExrInput(std::shared_ptr<ByteSource> source) : IStream(""), stream_(std::move(source)) {}

  bool read(char* bytes, int count) override;
  std::uint64_t tellg() override { return stream_.offset(); }
  void seekg(std::uint64_t offset) override { stream_.seek(offset); }

  /// The next byte, which stays the next; -1 at the end.
  int peek() { return stream_.peek(); }

private:
  ByteStream stream_;
};

class ExrOutput final : public Imf::OStream {
public:
  explicit ExrOutput(std::shared_ptr<ByteSink> sink) : OStream(""), sink_(std::move(sink)) {}

  void write(const char* bytes, int count) override;
  std::uint64_t tellp() override { return offset_ + waiting_.size(); }
  void seekp(std::uint64_t offset) override;

  /// Writes what is left. Throws the Error of any write that failed, which OpenEXR's destructors would swallow.
  void finish();

private:
  void flush();
  void send(std::span<const char> bytes);

  std::shared_ptr<ByteSink> sink_;
  /// The bytes that belong at `offset_`.
  std::vector<char> waiting_;
  std::uint64_t offset_ = 0;
  std::exception_ptr failure_;
};

}  // namespace kiln::io
