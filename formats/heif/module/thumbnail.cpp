#include "formats/heif/module/thumbnail.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

namespace kiln::io::heif {
namespace {

std::int64_t longer_side(const Region& bounds) { return std::max(bounds.width, bounds.height); }

/// The shorter side may have been rounded by up to a pixel, to a whole or to an even number.
bool has_proportions_of(const Region& small, const Region& large) {
  return std::abs(small.width * large.height - small.height * large.width) <= longer_side(large);
}

/// A thumbnail that declares no space is in that of its picture.
bool has_colours_of(const Coding& small, const Coding& large) {
  if (small.is_grey != large.is_grey || small.bits != large.bits) return false;
  if (!small.profile.empty()) return small.profile == large.profile;
  return small.codes == CodePoints{} || small.codes == large.codes;
}

bool stands_in_for(const Picture& small, const Picture& large) {
  const Framing &frame = small.colour.framing, &large_frame = large.colour.framing;
  return frame.kept().pixels() < large_frame.kept().pixels() && has_proportions_of(frame.kept(), large_frame.kept()) &&
         frame.orientation() == large_frame.orientation() && small.kind_of_alpha == large.kind_of_alpha &&
         has_colours_of(small.colour.coding, large.colour.coding);
}

/// A thumbnail in another codec, as cameras have them, must not keep the picture from being read.
std::optional<Picture> readable_picture(const Container& file, const Item& item) try {
  return picture_of(file, item);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

std::optional<Picture> thumbnail_of(const Container& file, const Item& item, const Picture& picture,
                                    std::int64_t least_side) {
  const auto side_of = [](const Picture& thumbnail) { return longer_side(thumbnail.colour.framing.kept()); };
  std::optional<Picture> best;
  // Cameras write one or two.
  constexpr std::size_t most_thumbnails = 4;
  std::vector<const Item*> sources = item.sources("thmb");
  sources.resize(std::min(sources.size(), most_thumbnails));
  for (const Item* source : sources) {
    std::optional<Picture> thumbnail = readable_picture(file, *source);
    if (!thumbnail || side_of(*thumbnail) < least_side || !stands_in_for(*thumbnail, picture)) continue;
    if (!best || side_of(*thumbnail) < side_of(*best)) best = std::move(thumbnail);
  }
  return best;
}

}  // namespace kiln::io::heif
