#include "cli/commands.hpp"
#include "cli/job.hpp"
#include "cli/json.hpp"
#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <kiln/formats/compression.hpp>
#include <kiln/support/words.hpp>

namespace kiln::cli {
namespace {

/// That of the file, as long as the samples are still the file's.
std::optional<std::string> compression_of(const Metadata& metadata) {
  const auto found = metadata.extra.find(io::compression_key);
  return found == metadata.extra.end() || metadata.computed ? std::nullopt : std::optional{found->second};
}

Json info_json(const ImageInfo& info) {
  constexpr const char* alphas[]{"none", "straight", "premultiplied"};
  constexpr const char* lights[]{"linear", "encoded", "data"};
  const auto& [bounds, format, metadata] = info;
  return {
      {"width", bounds.width},
      {"height", bounds.height},
      {"depth", bounds.depth},
      {"unlike_pages", metadata.file.unlike_pages},
      {"origin", {bounds.x, bounds.y, bounds.z}},
      {"bounded", bounds.bounded()},
      {"channels", format.channels()},
      {"type", to_string(format.type)},
      {"alpha", alphas[static_cast<int>(format.alpha)]},
      {"light", lights[static_cast<int>(format.light)]},
      {"compression", json_or_null(compression_of(metadata))},
      {"scale", format.scale},
      {"offset", format.offset},
      {"full_scale", format.is_data() && full_scale_of(info) > 0 ? Json(full_scale_of(info)) : Json()},
      {"labels", metadata.labels},
      {"profile", format.is_data() ? Json() : Json(format.colour_space().name)},
      {"resolution", json_or_null(metadata.resolution)},
      {"spacing", json_or_null(metadata.spacing)},
      {"unit", metadata.unit},
      {"to_world", json_or_null(metadata.to_world)},
      {"exif", metadata.exif != nullptr},
      {"xmp", metadata.xmp != nullptr},
      {"iptc", metadata.iptc != nullptr},
  };
}

void print_info(const ImageInfo& info) {
  const auto line = [](std::string_view name, std::string_view text) {
    fmt::print("{:<12}{}\n", name, printable(trimmed(text)));
  };
  const auto& [bounds, format, metadata] = info;
  if (const auto pages = metadata.file.unlike_pages; pages > 0) {
    line("pages", fmt::format("{} that differ in size or kind; this is the first", pages));
  }
  line("size", to_string(bounds));
  if (metadata.cube) line("slices", "cube faces");
  line("format", to_string(format));
  if (const auto compression = compression_of(metadata)) line("compression", *compression);
  if (format.scale != 1 || format.offset != 0)
    line("values", fmt::format("sample * {:g} + {:g}", format.scale, format.offset));
  if (format.is_data() && full_scale_of(info) > 0) line("full scale", fmt::format("{:g}", full_scale_of(info)));
  if (metadata.labels) line("samples", "labels");
  if (metadata.display_window) line("display", to_string(*metadata.display_window));
  if (!format.is_data()) line("profile", format.colour_space().name);
  if (metadata.resolution) line("resolution", fmt::format("{:g} ppi", fmt::join(*metadata.resolution, " x ")));
  if (metadata.spacing) line("spacing", fmt::format("{:g} {}", fmt::join(*metadata.spacing, " x "), metadata.unit));
  if (metadata.exif) line("exif", fmt::format("{} bytes", metadata.exif->size()));
  if (metadata.xmp) line("xmp", fmt::format("{} bytes", metadata.xmp->size()));
  if (metadata.iptc) line("iptc", fmt::format("{} bytes", metadata.iptc->size()));
}

}  // namespace

void show_info(const Call& call) {
  const ImageInfo info = describe(read_job(call).result, call);
  if (call.json) {
    fmt::print("{}", json_text(info_json(info)));
  } else {
    print_info(info);
  }
}

}  // namespace kiln::cli
