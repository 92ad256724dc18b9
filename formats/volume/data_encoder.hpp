#pragma once

#include <kiln/support/byte_sink.hpp>

namespace kiln::io {

/// Takes the bytes of a volume in order, and appends them to a sink.
class DataEncoder {
public:
  virtual ~DataEncoder() = default;

  virtual void append(std::span<const std::byte> bytes) = 0;
  virtual void finish() {}
};

/// The bytes stay as they are, or are compressed on all threads if `gzip` is set.
std::unique_ptr<DataEncoder> create_encoder(std::shared_ptr<ByteSink> sink, bool gzip);

}  // namespace kiln::io
