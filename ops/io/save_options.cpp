#include "ops/io/save_options.hpp"

#include "formats/formats.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

bool offers(const FileFormat& file, std::string_view option) {
  if (file.options == nullptr) return true;
  const auto options = words_of(file.options);
  return std::ranges::find(options, option) != options.end();
}

void check_layout_options(const FileFormat& file, const Params& save) {
  const std::pair<std::string_view, bool> requests[]{{"compression", save.is_set("compression")},
                                                     {"progressive", save.boolean("progressive")},
                                                     {"tile", save.integer("tile") > 0},
                                                     {"ascii", save.boolean("ascii")}};
  for (const auto& [name, is_asked] : requests) {
    if (!is_asked) continue;
    const std::string setting = fmt::format("{}={}", name, save.spelled(name));
    if (offers(file, name) || offers(file, setting)) continue;
    throw Error(
        fmt::format("{} cannot be written with {}; drop the option, or choose another format", file.name, setting));
  }
}

void check_lossless(const FileFormat& file, const Params& save, const ImageInfo& image, const Format& stored) {
  if (!save.has("lossless") || !save.boolean("lossless")) return;
  if (file.is_lossy != nullptr && file.is_lossy(save)) {
    throw Error(
        fmt::format("lossless was asked for, but {} would change the samples; save as PNG, WebP or TIFF", file.name));
  }
  const bool flattens_unasked = image.format.has_alpha() && !stored.has_alpha() && !save.has("background");
  if (flattens_unasked || stored.colours < image.format.colours) {
    throw Error(fmt::format("lossless was asked for, but {} cannot hold the channels of {}", file.name,
                            to_string(image.format)));
  }
  const SampleType original = image.metadata.file_type;
  if (!save.has("type") && size_of(stored.type) < size_of(original)) {
    throw Error(fmt::format("lossless was asked for, but {} has only {} for these {} samples; `--type {}` accepts that",
                            file.name, to_string(stored.type), to_string(original), to_string(stored.type)));
  }
}

void check_kept_metadata(const FileFormat& file, const Params& save, const Metadata& metadata, const Warn& warn) {
  if (!save.boolean("keep-metadata")) return;
  if (const auto unkept = metadata.extra.find(unkept_metadata_key); unkept != metadata.extra.end()) {
    warn(fmt::format("kiln cannot keep {}", unkept->second));
  }
  struct Kind {
    std::string_view option, name;
    bool is_present;
  };
  const Kind kinds[]{{"exif", "EXIF", metadata.exif != nullptr},
                     {"xmp", "XMP", metadata.xmp != nullptr},
                     {"iptc", "IPTC", metadata.iptc != nullptr},
                     {"text", "text", !metadata.text.empty()},
                     {"map", "GeoTIFF tags", metadata.to_map.has_value()}};
  std::vector<std::string_view> kept, lost;
  for (const Kind& kind : kinds) {
    if (kind.is_present) (offers(file, kind.option) ? kept : lost).push_back(kind.name);
  }
  if (lost.empty()) return;
  const auto lack = fmt::format("{} has no room for the input's {}", file.name, fmt::join(lost, " or "));
  if (kept.empty()) throw Error("keep-metadata was asked for, but " + lack);
  warn(lack);
}

}  // namespace

void check_save_options(const FileFormat& file, const Params& save, const ImageInfo& image, const Format& stored,
                        const Warn& warn) {
  check_layout_options(file, save);
  check_lossless(file, save, image, stored);
  check_kept_metadata(file, save, image.metadata, warn);
}

}  // namespace kiln::io
