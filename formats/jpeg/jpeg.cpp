#include "formats/jpeg/jpeg.hpp"

#include "formats/jpeg/params.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/params.hpp>

namespace kiln::io {
namespace {

[[noreturn]] void throw_jpeg_error(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  throw Error(fmt::format("cannot {} JPEG: {}", codec->is_decompressor != 0 ? "read" : "write", message.data()));
}

Format jpeg_format(const Format& wanted, const Params& /*save*/) {
  // Four channels of data may be inks, which only the writer can tell.
  if (wanted.is_data() && wanted.colours == 2) throw no_room_in_jpeg(wanted.colours);
  return {.colours = wanted.colours,
          .light = wanted.is_data() ? Light::data : Light::encoded,
          .type = SampleType::u8,
          .space = wanted.space};
}

constexpr Param jpeg_load_params[]{shrink_param};
constexpr Param jpeg_save_params[]{quality_param, progressive_param, optimize_param, smoothing_param};

const RegisterFileFormat jpeg{{
    .name = "JPEG",
    .extensions = ".jpg .jpeg .jpe .jfif",
    .recognises = [](std::span<const std::byte> start) { return text_of(start).starts_with("\xff\xd8\xff"); },
    .open = open_jpeg,
    .stored_format = jpeg_format,
    .create = create_jpeg,
    .holds_cmyk = true,
    .holds_metadata = {.exif = true, .xmp = true, .iptc = true, .text = true},
    .is_lossy = [](const Params& /*save*/) { return true; },
    .load_params = jpeg_load_params,
    .save_params = jpeg_save_params,
}};

}  // namespace

Error no_room_in_jpeg(int channels) {
  return Error{fmt::format("JPEG cannot hold {} channels of data; save as .png, .tif or .npy", channels)};
}

jpeg_error_mgr* throwing_errors(jpeg_error_mgr& errors) {
  jpeg_std_error(&errors);
  errors.error_exit = throw_jpeg_error;
  errors.emit_message = [](j_common_ptr, int) {};
  return &errors;
}

}  // namespace kiln::io
