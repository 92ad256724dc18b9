#pragma once

#include <kiln/engine/wire.hpp>

namespace kiln::volume {

/// Whether a filter that is given one size should work along z too. Pages, layers and the frames of a film are separate
/// pictures, and so are the slices of anything in colour.
inline bool is_volume_of_data(const Wire& image) {
  const Metadata& metadata = image.metadata();
  return image.format().is_data() && image.bounds().depth > 1 && !metadata.paged && !metadata.layered;
}

}  // namespace kiln::volume
