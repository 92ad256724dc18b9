#include <kiln/engine/module.hpp>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/loss.hpp>
#include <kiln/formats/params.hpp>

namespace kiln::io {
namespace {

bool is_jxl(std::span<const std::byte> start) {
  constexpr std::string_view codestream = "\xff\x0a", container{"\0\0\0\x0cJXL \r\n\x87\n", 12};
  return text_of(start).starts_with(codestream) || text_of(start).starts_with(container);
}

Format jxl_format(const Format& wanted, const Params& /*save*/) {
  using enum SampleType;
  const bool has_type = wanted.type == u8 || wanted.type == u16 || wanted.type == f16;
  return {.colours = wanted.colours,
          .alpha = wanted.alpha,
          .light = wanted.light,
          .type = has_type ? wanted.type : f32,
          .space = wanted.space};
}

const FileFormat& jxl_codec() { return format_in({.name = "jxl", .package = "libjxl-dev"}, "JPEG XL"); }

constexpr Param jxl_save_params[]{quality_param, effort_param};

const RegisterFileFormat jxl{{
    .name = "JPEG XL",
    .extensions = ".jxl",
    .recognises = is_jxl,
    .open = [](const LoadRequest& request) { return jxl_codec().open(request); },
    .stored_format = jxl_format,
    .create = [](const SaveRequest& request) { return jxl_codec().create(request); },
    .holds_metadata = {.exif = true, .xmp = true},
    .is_lossy = asks_for_loss,
    .save_params = jxl_save_params,
    .codec = jxl_codec,
}};

}  // namespace
}  // namespace kiln::io
