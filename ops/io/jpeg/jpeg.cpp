#include "ops/io/jpeg/jpeg.hpp"

#include "ops/io/file.hpp"

#include <fmt/format.h>

namespace kiln::io {
namespace {

[[noreturn]] void throw_jpeg_error(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  throw Error(fmt::format("cannot {} JPEG: {}", codec->is_decompressor != 0 ? "read" : "write", message.data()));
}

void throw_if_pixels_are_lost(j_common_ptr codec, int /*level*/) {
  for (const int loss :
       {JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_ARITH_BAD_CODE, JWRN_MUST_RESYNC, JWRN_BOGUS_PROGRESSION}) {
    if (codec->err->msg_code == loss) throw_jpeg_error(codec);
  }
}

Format jpeg_format(const Format& wanted, const Params& /*save*/) {
  if (wanted.is_data() && wanted.colours % 2 == 0) {
    throw Error(fmt::format("JPEG cannot hold {} channels of data; save as .png, .tif or .npy", wanted.colours));
  }
  return {.colours = wanted.colours,
          .light = wanted.is_data() ? Light::data : Light::encoded,
          .type = SampleType::u8,
          .space = wanted.space};
}

const RegisterFileFormat jpeg{{
    .name = "JPEG",
    .extensions = ".jpg .jpeg .jpe .jfif",
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with("\xff\xd8\xff"); },
    .open = open_jpeg,
    .stored_format = jpeg_format,
    .create = create_jpeg,
}};

}  // namespace

jpeg_error_mgr* throwing_errors(jpeg_error_mgr& errors) {
  jpeg_std_error(&errors);
  errors.error_exit = throw_jpeg_error;
  errors.emit_message = throw_if_pixels_are_lost;
  return &errors;
}

}  // namespace kiln::io
