#pragma once

#include <kiln/engine/image_info.hpp>
#include <kiln/engine/params.hpp>

// For formats that have `quality_param`, and can be lossy or lossless.

namespace kiln::io {

/// Their `FileFormat::is_lossy`. `lossless` decides, or else whether `quality` is below 100.
inline bool asks_for_loss(const Params& save) {
  return save.has("lossless") ? !save.boolean("lossless") : save.integer("quality") < 100;
}

/// Unless the user says, data is saved without loss, and so is an image that came from a lossless file of the same
/// format. The format's reader notes that in `Metadata::extra`, under `lossless_key`.
inline bool is_saved_lossless(const Params& save, const ImageInfo& image, const char* lossless_key) {
  if (save.has("lossless") || save.is_set("quality")) return !asks_for_loss(save);
  return image.format.is_data() || image.metadata.extra.contains(lossless_key);
}

}  // namespace kiln::io
