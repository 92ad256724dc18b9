#include "formats/tiff/handle.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <memory>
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
  std::string& kept = static_cast<TiffHandle*>(handle)->complaint_;
  if (kept.empty()) kept = formatted(format, arguments);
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

template <class Work>
tmsize_t TiffHandle::transfer(const Work& work) noexcept try {
  const std::size_t count = work();
  position_ += count;
  return static_cast<tmsize_t>(count);
} catch (...) {
  if (!failure_) failure_ = std::current_exception();
  return -1;
}

tmsize_t TiffHandle::on_read(thandle_t handle, void* bytes, tmsize_t count) {
  auto& self = *static_cast<TiffHandle*>(handle);
  const std::span into{static_cast<std::byte*>(bytes), static_cast<std::size_t>(count)};
  // A damaged offset may be too large for the system to read at.
  return self.transfer(
      [&] { return self.position_ < self.file_->size() ? self.file_->read_some(self.position_, into) : 0; });
}

tmsize_t TiffHandle::on_write(thandle_t handle, void* bytes, tmsize_t count) {
  auto& self = *static_cast<TiffHandle*>(handle);
  if (self.sink_ == nullptr) return -1;
  const std::span from{static_cast<const std::byte*>(bytes), static_cast<std::size_t>(count)};
  return self.transfer([&] {
    self.sink_->write(self.position_, from);
    return from.size();
  });
}

toff_t TiffHandle::on_seek(thandle_t handle, toff_t offset, int origin) {
  auto& self = *static_cast<TiffHandle*>(handle);
  if (origin == SEEK_CUR) offset += self.position_;
  if (origin == SEEK_END) offset += self.file_->size();
  return self.position_ = offset;
}

TiffHandle::TiffHandle(std::shared_ptr<ByteSource> file, ByteSink* sink, const char* mode)
    : file_(std::move(file)), sink_(sink) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options{TIFFOpenOptionsAlloc(),
                                                                                 &TIFFOpenOptionsFree};
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  const auto on_close = [](thandle_t /*handle*/) { return 0; };
  const auto on_size = [](thandle_t handle) -> toff_t { return static_cast<TiffHandle*>(handle)->file_->size(); };
  tiff_ = TIFFClientOpenExt("the file", mode, this, on_read, on_write, on_seek, on_close, on_size, nullptr, nullptr,
                            options.get());
  check(tiff_ != nullptr);
}

void TiffHandle::check(bool succeeded) {
  const auto complaint = std::exchange(complaint_, {});
  if (!std::exchange(lost_pixels_, false) && succeeded) return;
  if (failure_) std::rethrow_exception(failure_);
  throw Error(fmt::format("cannot {} TIFF: {}", sink_ != nullptr ? "write" : "read",
                          complaint.empty() ? "the file is damaged" : complaint));
}

TiffHandle& TiffHandle::go_to(std::uint64_t directory) {
  if (TIFFCurrentDirOffset(tiff_) != directory) check(TIFFSetSubDirectory(tiff_, directory) != 0);
  return *this;
}

}  // namespace kiln::io
