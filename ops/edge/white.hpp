#pragma once

#include <kiln/engine/wire.hpp>

namespace kiln::edge {

/// The value of white in an image, by which parameters that are defined on 0..1 are scaled. It is 1 for colour, and
/// for data that has no full scale.
inline double white_of(const Wire& image) {
  const double full_scale = image.format().is_data() ? full_scale_of(image.info()) : 0;
  return full_scale > 0 ? full_scale : 1;
}

}  // namespace kiln::edge
