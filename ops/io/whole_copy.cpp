#include "ops/io/whole_copy.hpp"

#include "ops/io/output.hpp"

namespace kiln::io {
namespace {

bool keeps_colour_model(const Wire& image, const FileFormat& file, const Params& save) {
  const ColourModel model = image.metadata().file.colour_model;
  if (model == ColourModel::rgb || save.boolean("strip") || save.has("type") || save.has("bitdepth")) return false;
  if (model == ColourModel::cmyk) return file.holds_cmyk;
  // Lab's a and b are signed, so a lossy codec would turn a small error around grey into a huge one.
  return file.holds_lab && (file.is_lossy == nullptr || !file.is_lossy(save));
}

/// A pyramid and a texture's mip chain differ in the sizes of their levels, so each is kept only among its own kind.
bool keeps_levels(const FileFormat& from, const FileFormat& to, const Params& save) {
  const NamePattern name{save.text("path")};
  if (name.has("level")) return true;
  const bool are_textures = from.purpose == FilePurpose::textures && to.purpose == FilePurpose::textures;
  return to.holds_levels && !name.has("z") && (are_textures || from.name == to.name);
}

}  // namespace

Wire without_colour_model(const Wire& image) {
  Metadata metadata = image.metadata();
  metadata.file.colour_model = ColourModel::rgb;
  return image.with_metadata(std::move(metadata));
}

std::optional<Wire> WholeCopy::operator()(Expansion& node, const FileFormat& file, const Params& save) const {
  const bool in_model = keeps_colour_model(image, file, save);
  const std::int64_t kept_levels = keeps_levels(format, file, save) ? count_levels() : 1;
  if (!in_model && kept_levels == 1) return std::nullopt;

  const auto level = [&](std::int64_t number) {
    std::vector<Setting> changes;
    if (number > 0) changes.push_back({"level", number});
    if (in_model) changes.push_back({"data", true});
    return in_model ? load(node, changes) : without_colour_model(load(node, changes));
  };
  std::vector<Wire> smaller;
  for (std::int64_t number = 1; number < kept_levels; ++number) smaller.push_back(level(number));
  return level(0).with_smaller_levels(std::move(smaller));
}

}  // namespace kiln::io
