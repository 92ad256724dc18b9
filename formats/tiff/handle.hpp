#pragma once

#include <tiffio.h>
#include <kiln/engine/error.hpp>
#include <kiln/support/byte_sink.hpp>

#include <exception>
#include <optional>
#include <string>

namespace kiln::io {

/// A file that libtiff has open, with its errors turned into exceptions. Tags are those of the current page.
class TiffHandle {
public:
  /// Both take a mode of `TIFFOpen`: the first one for reading, and the second one for writing.
  TiffHandle(std::shared_ptr<ByteSource> file, const char* mode) : TiffHandle(std::move(file), nullptr, mode) {}
  TiffHandle(const std::shared_ptr<ByteSink>& file, const char* mode) : TiffHandle(file, file.get(), mode) {}
  ~TiffHandle() { TIFFClose(tiff_); }
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;

  operator TIFF*() const { return tiff_; }

  /// Unless a call of libtiff's succeeded and lost no pixels, throws Error with the reason that it gave.
  void check(bool succeeded);

  /// Moves to the page whose directory is at this offset.
  TiffHandle& go_to(std::uint64_t directory);

  /// `Value` must be the type that libtiff has for the tag.
  template <class Value>
  std::optional<Value> tag(std::uint32_t id) const {
    Value value{};
    return TIFFGetField(tiff_, id, &value) != 0 ? std::optional{value} : std::nullopt;
  }

  template <class... Values>
  void set(std::uint32_t id, Values... values) {
    check(TIFFSetField(tiff_, id, values...) != 0);
  }

private:
  TiffHandle(std::shared_ptr<ByteSource> file, ByteSink* sink, const char* mode);

  /// Runs a read or a write for libtiff, through which no exception may pass. `work` returns how many bytes it moved.
  template <class Work>
  tmsize_t transfer(const Work& work) noexcept;
  static tmsize_t on_read(thandle_t handle, void* bytes, tmsize_t count);
  static tmsize_t on_write(thandle_t handle, void* bytes, tmsize_t count);
  static toff_t on_seek(thandle_t handle, toff_t offset, int origin);
  static int on_error(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments);
  static int on_warning(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments);

  std::shared_ptr<ByteSource> file_;
  /// The same file, or null if it is only read.
  ByteSink* sink_;
  std::uint64_t position_ = 0;
  /// The first read or write that failed.
  std::exception_ptr failure_;
  /// The first error, since later ones report only its consequences.
  std::string complaint_;
  bool lost_pixels_ = false;
  TIFF* tiff_ = nullptr;
};

}  // namespace kiln::io
