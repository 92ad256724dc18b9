#include <kiln/graph/image.hpp>

#include "engine/tiles/pool.hpp"

#include <kiln/engine/error.hpp>

namespace kiln {

Image::Image(ImageInfo info) : info_(std::move(info)) {
  if (!info_.bounds.bounded()) throw Error("an image in memory cannot be unbounded");
  data_ = std::static_pointer_cast<std::byte>(allocate_host(info_.bounds.pixels() * info_.format.pixel_bytes()));
}

}  // namespace kiln
