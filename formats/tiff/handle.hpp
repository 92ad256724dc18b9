#pragma once

#include <tiffio.h>
#include <kiln/engine/error.hpp>

#include <filesystem>
#include <optional>
#include <string>

namespace kiln::io {

/// A file that libtiff has open, with its errors turned into exceptions. Tags are those of the current page.
class TiffHandle {
public:
  TiffHandle(const std::filesystem::path& path, const char* mode);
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
  static int on_error(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments);
  static int on_warning(TIFF* tiff, void* handle, const char* module, const char* format, va_list arguments);

  bool writing_;
  /// The first error, since later ones report only its consequences.
  std::string complaint_;
  bool lost_pixels_ = false;
  TIFF* tiff_ = nullptr;
};

}  // namespace kiln::io
