#include "formats/tiff/handle.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

namespace kiln::io {
namespace {

std::string formatted(const char* format, va_list arguments) {
  std::array<char, 512> message{};
  std::vsnprintf(message.data(), message.size(), format, arguments);
  return message.data();
}

}  // namespace

int TiffHandle::on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list arguments) {
  const int cause = errno;
  std::string& kept = static_cast<TiffHandle*>(handle)->complaint_;
  const bool is_full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
  if (kept.empty()) kept = is_full ? std::generic_category().message(cause) : formatted(format, arguments);
  return 1;
}

int TiffHandle::on_warning(TIFF* /*tiff*/, void* handle, const char* module, const char* format, va_list arguments) {
  if (module == nullptr || std::string_view{module} != "JPEGLib") return 1;
  // libjpeg invents the pixels that it cannot decode, and libtiff passes on only the text of its warning.
  const std::string message = formatted(format, arguments);
  if (message.starts_with("Premature end") ||
      (message.starts_with("Corrupt JPEG data") && message.find("extraneous") == std::string::npos)) {
    auto& self = *static_cast<TiffHandle*>(handle);
    self.complaint_ = message;
    self.lost_pixels_ = true;
  }
  return 1;
}

TiffHandle::TiffHandle(const std::filesystem::path& path, const char* mode) : writing_(mode[0] != 'r') {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options{TIFFOpenOptionsAlloc(),
                                                                                 &TIFFOpenOptionsFree};
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  tiff_ = TIFFOpenExt(path.c_str(), mode, options.get());
  check(tiff_ != nullptr);
}

void TiffHandle::check(bool succeeded) {
  const auto complaint = std::exchange(complaint_, {});
  if (!std::exchange(lost_pixels_, false) && succeeded) return;
  throw Error(fmt::format("cannot {} TIFF: {}", writing_ ? "write" : "read",
                          complaint.empty() ? "the file is damaged" : complaint));
}

TiffHandle& TiffHandle::go_to(std::uint64_t directory) {
  if (TIFFCurrentDirOffset(tiff_) != directory) check(TIFFSetSubDirectory(tiff_, directory) != 0);
  return *this;
}

}  // namespace kiln::io
