#pragma once

#include <kiln/engine/file_format.hpp>
#include <kiln/engine/op.hpp>

#include <functional>

namespace kiln::io {

/// The image without the note that its file was CMYK or Lab, so that a writer takes its samples for what they are.
Wire without_colour_model(const Wire& image);

/// A loaded file of which more could be saved than its image: smaller levels, or samples in CMYK or Lab.
struct WholeCopy {
  Wire image;
  FileFormat format;
  std::function<std::int64_t()> count_levels;
  /// Loads the file again, upright, with some parameters changed.
  std::function<Wire(Expansion& node, const std::vector<Setting>& changes)> load;

  /// All of it that `save` can store in `file`; nothing if that is no more than the image.
  std::optional<Wire> operator()(Expansion& node, const FileFormat& file, const Params& save) const;
};

}  // namespace kiln::io
