#include "ops/io/save_options.hpp"

#include <fmt/format.h>

namespace kiln::io {
namespace {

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
  if (!metadata.file.unkept_metadata.empty()) warn("kiln cannot keep " + metadata.file.unkept_metadata);
  struct Kind {
    std::string_view name;
    bool is_present, is_held;
  };
  const MetadataKinds& held = file.holds_metadata;
  const Kind kinds[]{{"EXIF", metadata.exif != nullptr, held.exif},
                     {"XMP", metadata.xmp != nullptr, held.xmp},
                     {"IPTC", metadata.iptc != nullptr, held.iptc},
                     {"text", !metadata.text.empty(), held.text},
                     {"GeoTIFF tags", metadata.to_map.has_value(), held.map}};
  std::vector<std::string_view> kept, lost;
  for (const Kind& kind : kinds) {
    if (kind.is_present) (kind.is_held ? kept : lost).push_back(kind.name);
  }
  if (lost.empty()) return;
  const auto lack = fmt::format("{} has no room for the input's {}", file.name, fmt::join(lost, " or "));
  if (kept.empty()) throw Error("keep-metadata was asked for, but " + lack);
  warn(lack);
}

}  // namespace

void check_save_options(const FileFormat& file, const Params& save, const ImageInfo& image, const Format& stored,
                        const Warn& warn) {
  check_lossless(file, save, image, stored);
  check_kept_metadata(file, save, image.metadata, warn);
}

}  // namespace kiln::io
