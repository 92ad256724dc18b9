#pragma once

#include <kiln/engine/image_info.hpp>
#include <kiln/engine/params.hpp>

// For formats that have `quality_param`, and can be lossy or lossless.

namespace kiln::io {

/// Whether `lossless` is false, or else a `quality` below 100 is given. It serves as `FileFormat::is_lossy`, since what
/// depends on that is about data, which these formats save without loss unless they are told otherwise.
inline bool asks_for_loss(const Params& save) {
  return save.has("lossless") ? !save.boolean("lossless") : save.is_set("quality") && save.integer("quality") < 100;
}

/// Unless the user says, data is saved without loss, and so is an image that came from a lossless file of the same
/// format. The format's reader notes that in `Metadata::extra`, under `lossless_key`.
inline bool is_saved_lossless(const Params& save, const ImageInfo& image, const char* lossless_key) {
  if (save.has("lossless") || save.is_set("quality")) return !asks_for_loss(save);
  return image.format.is_data() || image.metadata.extra.contains(lossless_key);
}

}  // namespace kiln::io
