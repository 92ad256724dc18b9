#include "ops/io/save_options.hpp"

#include "formats/bilevel.hpp"
#include "formats/png/png.hpp"
#include "formats/tiff/ome.hpp"

#include <fmt/format.h>
#include <kiln/formats/palette.hpp>

#include <algorithm>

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

std::string setting_of(const Params& save, std::string_view name) {
  return fmt::format("{}={}", name, save.spelled(name));
}

/// Throws an Error if the parameter `other` has any value but `allowed`, which the value of `name` calls for.
void require_beside(const Params& save, std::string_view name, std::string_view other, std::string_view allowed) {
  if (!save.has(other) || save.spelled(other) == allowed) return;
  throw Error(fmt::format("{} and {} cannot go together", setting_of(save, name), setting_of(save, other)));
}

}  // namespace

Params with_implied_options(Params save) {
  // PBM has no other depth.
  if (save.declaration("bitdepth").choices == "1") save.set("bitdepth", "1");
  if (save.text("compression") == "group4") {
    require_beside(save, "compression", "bitdepth", "1");
    save.set("bitdepth", "1");
  }
  if (save.has("bitdepth")) require_beside(save, "bitdepth", "type", save.text("bitdepth") == "16" ? "u16" : "u8");
  if (is_bilevel(save) && save.text("compression") == "jpeg")
    throw Error("JPEG compression cannot hold single bits; use compression=group4");
  if (wants_png_palette(save)) {
    const std::string_view name = save.has("colors") ? "colors" : "palette";
    require_beside(save, name, "palette", "true");
    require_beside(save, name, "bitdepth", "8");
    require_beside(save, name, "type", "u8");
  }
  return save;
}

Params keeping_stored_form(Params save, const FileFormat& file, const ImageInfo& image) {
  const Metadata& metadata = image.metadata;
  const bool is_chosen = save.has("type") || save.has("bitdepth") || save.has("palette") || save.has("colors");
  if (is_chosen || metadata.file.format != file.name || (file.is_lossy != nullptr && file.is_lossy(save))) return save;

  // Single bits hold a picture or a mask, but not all that can be said of measurements.
  const bool is_measured =
      metadata.labels || metadata.spacing || metadata.file.white_is_zero || is_ome_name(save.text("path"));
  if (metadata.extra.contains(stored_bilevel_key) && !is_measured) {
    save.set("bitdepth", "1");
    const std::string& compression = metadata.extra.at(stored_bilevel_key);
    if (!compression.empty() && !save.is_set("compression")) save.set("compression", compression);
  } else if (metadata.extra.contains(stored_palette_key) && !(image.format.is_data() && image.format.colours == 4)) {
    save.set("palette", true);
    save.set("lossless", true);
  }
  return save;
}

void check_save_options(const FileFormat& file, const Params& save, const ImageInfo& image, const Format& stored,
                        const Warn& warn) {
  check_lossless(file, save, image, stored);
  check_kept_metadata(file, save, image.metadata, warn);
}

}  // namespace kiln::io
