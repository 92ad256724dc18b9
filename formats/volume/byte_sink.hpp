#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace kiln::io {

/// Encodes bytes into a file.
class ByteSink {
public:
  virtual ~ByteSink() = default;

  virtual void append(std::span<const std::byte> bytes) = 0;
  virtual void finish() = 0;
};

/// Writes `preface` as it is, and then the bytes, compressed on all threads if `gzip` is set. The file must exist.
std::unique_ptr<ByteSink> create_sink(const std::filesystem::path& file, bool gzip, std::string_view preface = {});

}  // namespace kiln::io
