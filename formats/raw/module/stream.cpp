#include "formats/raw/module/stream.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

// This header needs <cstdio> before it.
#include <jpeglib.h>

namespace kiln::io {

bool RawStream::take_overrun() {
  // A decoder of bits fetches a word or two more than it uses.
  constexpr std::uint64_t look_ahead_bytes = 16;
  return std::exchange(missed_bytes_, 0) > look_ahead_bytes;
}

void RawStream::miss(std::uint64_t bytes) {
  const auto gap = static_cast<std::uint64_t>(tell() - size());
  missed_bytes_ += gap + bytes;
}

int RawStream::read(void* items, std::size_t size, std::size_t count) {
  if (size == 0 || count == 0) return 0;
  const auto available = std::min<std::uint64_t>(size * count, bytes_.bytes_left());
  if (available == 0) miss(size * count);
  bytes_.read({static_cast<std::byte*>(items), available});
  return static_cast<int>(available / size);
}

int RawStream::seek(INT64 offset, int origin) {
  if (origin == SEEK_CUR) offset += tell();
  if (origin == SEEK_END) offset += size();
  if (offset < 0) return -1;
  bytes_.seek(offset);
  return 0;
}

int RawStream::get_char() {
  if (bytes_.bytes_left() > 0) return bytes_.get();
  miss(1);
  return EOF;
}

char* RawStream::gets(char* line, int room) {
  if (room < 1 || eof() != 0) return nullptr;
  int length = 0;
  while (length < room - 1 && eof() == 0) {
    line[length++] = static_cast<char>(bytes_.get());
    if (line[length - 1] == '\n') break;
  }
  line[length] = '\0';
  return line;
}

int RawStream::scanf_one(const char* format, void* value) {
  constexpr std::size_t longest_number = 63;
  const INT64 start = tell();
  char text[longest_number + 1]{};
  read(text, 1, longest_number);
  int length = 0;
  const int converted = std::sscanf(text, (std::string{format} + "%n").c_str(), value, &length);
  seek(start + length, SEEK_SET);
  return converted;
}

int RawStream::jpeg_src(void* decompressor) {
  // libjpeg would print a warning about corrupt data, and go on. Messages of the other levels only trace its work.
  static_cast<j_decompress_ptr>(decompressor)->err->emit_message = [](j_common_ptr /*codec*/, int level) {
    if (level < 0) throw LibRaw_exceptions{LIBRAW_EXCEPTION_DECODE_JPEG};
  };
  return LibRaw_abstract_datastream::jpeg_src(decompressor);
}

}  // namespace kiln::io
