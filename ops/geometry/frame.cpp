#include "ops/geometry/frame.hpp"

#include <fmt/format.h>

#include <utility>

namespace kiln {

const Region& frame_of(const Wire& image) {
  const auto& window = image.metadata().display_window;
  return window ? *window : image.bounds();
}

const Region& measured(const Region& bounds, std::string_view name) {
  if (!bounds.bounded()) throw Error(fmt::format("{} is unbounded: crop it first", name));
  return bounds;
}

Wire cut_to_frame(Expansion& node, const Wire& image, std::string_view name) {
  measured(image.bounds(), name);
  if (!image.metadata().display_window) return image;
  Metadata metadata = image.metadata();
  metadata.display_window.reset();
  return node.add_copy(image.with_metadata(std::move(metadata)), image.format(), measured(frame_of(image), name));
}

Region anchored(const Params& params, Region box, const Region& canvas, std::int64_t margin) {
  // Along each axis the box lies at the start (0), in the middle (1) or at the end (2).
  const auto offset = [&](int place, std::int64_t room) {
    if (place == 1) return room / 2;
    return place == 0 ? margin : room - margin;
  };
  const int anchor = params.choice<int>("anchor");
  box.x = canvas.x + offset(anchor % 3, canvas.width - box.width);
  box.y = canvas.y + offset(anchor / 3, canvas.height - box.height);
  return box;
}

}  // namespace kiln
