#include "ops/io/kept_metadata.hpp"

#include "ops/io/output.hpp"

#include <fmt/format.h>
#include <kiln/formats/exif.hpp>
#include <kiln/support/file_identity.hpp>

#include <set>

namespace kiln::io {
namespace {

/// The `file_identity` of each existing file that the target stands for.
std::set<std::string> files_to_replace(const NamePattern& target, const std::vector<ImageInfo>& levels) {
  std::set<std::string> files;
  const auto level_count = target.has("level") ? std::ssize(levels) : 1;
  for (std::int64_t level = 0; level < level_count; ++level) {
    const Region& bounds = levels[level].bounds;
    const std::int64_t end = target.has("z") ? bounds.back() : bounds.z + 1;
    for (std::int64_t z = bounds.z; z < end; ++z) {
      const std::filesystem::path file = target.name(level, z);
      if (std::error_code missing; exists(file, missing)) files.insert(file_identity(file));
    }
  }
  return files;
}

void copy_notes(const Metadata& from, Metadata& to) {
  to.exif = from.exif;
  to.xmp = from.xmp;
  to.iptc = from.iptc;
  to.text = from.text;
}

/// The pixels of an input that an output in its place would lack; empty if there are none.
std::string lost_pixels(const InputFile& input, const PlannedFile& output) {
  if (!input.contents.unread.empty()) return input.contents.unread;
  if (input.contents.levels > 1 && output.levels.size() == 1) return "its other levels";
  const bool lacks_slices = output.levels.front().bounds.depth < output.whole_bounds.depth;
  if (lacks_slices && !NamePattern{output.target}.has("z")) return "the slices outside the region";
  // A picture may be misnamed, but `.hdr` is the proper extension of two formats.
  const std::string_view format = input.metadata.file.format;
  if (!format.empty() && format != output.format.name && !input.metadata.file.is_picture) {
    return fmt::format("its {} header, since this name is written as {}", format, output.format.name);
  }
  return {};
}

}  // namespace

const InputFile* replaced_input(const std::vector<InputFile>& inputs, const PlannedFile& output, const Params& save) {
  const auto replaced = files_to_replace(NamePattern{output.target}, output.levels);
  if (replaced.empty()) return nullptr;
  const InputFile* first = nullptr;
  for (const InputFile& input : inputs) {
    if (!replaced.contains(file_identity(input.path))) continue;
    const auto refuse = [](std::string_view loss, std::string_view remedy) {
      throw Error(fmt::format("it is also an input, and saving over it would lose {}; give the output another name{}",
                              loss, remedy));
    };
    if (const auto pixels = lost_pixels(input, output); !pixels.empty()) refuse(pixels, "");
    const std::string& metadata = input.metadata.file.unkept_metadata;
    if (!metadata.empty() && keeps_metadata(save, &input)) refuse(metadata, ", or accept that with --strip");
    if (first == nullptr) first = &input;
  }
  return first;
}

bool keeps_metadata(const Params& save, const InputFile* replaced) {
  return save.is_set("keep-metadata") ? save.boolean("keep-metadata") : replaced != nullptr && !save.boolean("strip");
}

void choose_metadata(ImageInfo& image, const Params& save, const InputFile* replaced, const Warn& warn) {
  if (!keeps_metadata(save, replaced)) {
    copy_notes({}, image.metadata);
    image.metadata.to_map.reset();
    return;
  }
  if (replaced != nullptr && !save.is_set("keep-metadata")) copy_notes(replaced->metadata, image.metadata);
  update_exif_and_xmp(image, warn);
}

}  // namespace kiln::io
