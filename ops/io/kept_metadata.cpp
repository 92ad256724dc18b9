#include "ops/io/kept_metadata.hpp"

#include "ops/io/exif.hpp"
#include "ops/io/output.hpp"

#include <fmt/format.h>

#include <set>

namespace kiln::io {
namespace {

/// A file's name once all links are followed; empty if there is no such file.
std::filesystem::path existing_file(const std::filesystem::path& name) {
  std::error_code missing;
  return std::filesystem::canonical(name, missing);
}

std::set<std::filesystem::path> files_to_replace(const NamePattern& target, const std::vector<ImageInfo>& levels) {
  std::set<std::filesystem::path> files;
  const auto level_count = target.has("level") ? std::ssize(levels) : 1;
  for (std::int64_t level = 0; level < level_count; ++level) {
    const Region& bounds = levels[level].bounds;
    const std::int64_t end = target.has("z") ? bounds.back() : bounds.z + 1;
    for (std::int64_t z = bounds.z; z < end; ++z) files.insert(existing_file(target.name(level, z)));
  }
  files.erase(std::filesystem::path{});
  return files;
}

void copy_notes(const Metadata& from, Metadata& to) {
  to.exif = from.exif;
  to.xmp = from.xmp;
  to.iptc = from.iptc;
  to.text = from.text;
}

}  // namespace

const InputFile* replaced_input(const std::vector<InputFile>& inputs, const std::filesystem::path& target,
                                const std::vector<ImageInfo>& levels) {
  const auto replaced = files_to_replace(NamePattern{target}, levels);
  if (replaced.empty()) return nullptr;
  const InputFile* first = nullptr;
  for (const InputFile& input : inputs) {
    if (!replaced.contains(existing_file(input.path))) continue;
    const FileContents& contents = input.contents;
    const bool loses_levels = contents.levels > 1 && levels.size() == 1;
    if (!contents.unread.empty() || loses_levels) {
      throw Error(fmt::format("it is also an input, and saving over it would lose {}; give the output another name",
                              loses_levels ? "its other levels" : contents.unread));
    }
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
