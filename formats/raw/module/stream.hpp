#pragma once

#include <libraw.h>
#include <kiln/formats/byte_stream.hpp>

#include <cstdint>
#include <memory>
#include <utility>

namespace kiln::io {

/// A source as LibRaw reads it. Each function does what its namesake in <cstdio> does.
class RawStream final : public LibRaw_abstract_datastream {
public:
  explicit RawStream(std::shared_ptr<ByteSource> source) : bytes_(std::move(source)) {}

  /// Whether LibRaw has asked for data that the file lacks since the last call. Many of its decoders do not notice.
  bool take_overrun();

  int valid() override { return 1; }
  int read(void* items, std::size_t size, std::size_t count) override;
  int seek(INT64 offset, int origin) override;
  INT64 tell() override { return static_cast<INT64>(bytes_.offset()); }
  INT64 size() override { return static_cast<INT64>(bytes_.source().size()); }
  int get_char() override;
  char* gets(char* line, int room) override;
  int scanf_one(const char* format, void* value) override;
  int eof() override { return static_cast<int>(bytes_.bytes_left() == 0); }
  int jpeg_src(void* decompressor) override;
#if !LIBRAW_COMPILE_CHECK_VERSION_NOTLESS(0, 21)
  void* make_jas_stream() override { return nullptr; }
#endif

private:
  /// Counts a read that found nothing at all.
  void miss(std::uint64_t bytes);

  ByteStream bytes_;
  std::uint64_t missed_bytes_ = 0;
};

}  // namespace kiln::io
