#include "ops/io/tiff/handle.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

namespace kiln::io {
namespace {

/// Keeps the first message, since later ones report only its consequences.
int keep_complaint(TIFF* /*tiff*/, void* complaint, const char* /*module*/, const char* format, va_list arguments) {
  const int cause = errno;
  auto& kept = *static_cast<std::string*>(complaint);
  if (!kept.empty()) return 1;
  std::array<char, 512> message{};
  std::vsnprintf(message.data(), message.size(), format, arguments);
  kept = cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? std::generic_category().message(cause) : message.data();
  return 1;
}

int ignore_warning(TIFF* /*tiff*/, void* /*state*/, const char* /*module*/, const char* /*format*/,
                   va_list /*arguments*/) {
  return 1;
}

}  // namespace

TiffHandle::TiffHandle(const std::filesystem::path& path, const char* mode) : writing_(mode[0] != 'r') {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options{TIFFOpenOptionsAlloc(),
                                                                                 &TIFFOpenOptionsFree};
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_complaint, &complaint_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore_warning, nullptr);
  tiff_ = TIFFOpenExt(path.c_str(), mode, options.get());
  check(tiff_ != nullptr);
}

void TiffHandle::check(bool succeeded) {
  const auto complaint = std::exchange(complaint_, {});
  if (succeeded) return;
  throw Error(fmt::format("cannot {} TIFF: {}", writing_ ? "write" : "read",
                          complaint.empty() ? "the file is damaged" : complaint));
}

TiffHandle& TiffHandle::go_to(std::uint64_t directory) {
  if (TIFFCurrentDirOffset(tiff_) != directory) check(TIFFSetSubDirectory(tiff_, directory) != 0);
  return *this;
}

}  // namespace kiln::io
