#pragma once

// What the ops share that arrange images by their sides.

#include <kiln/engine/op.hpp>

#include <cstdint>
#include <string_view>

namespace kiln {

/// The part of an image that is meant to be seen: its display window, or else its bounds.
const Region& frame_of(const Wire& image);

/// Returns `bounds`, or throws an Error if they have no end. `name` is what the message calls their image.
const Region& measured(const Region& bounds, std::string_view name);

/// The image with its frame as its bounds, and so without a display window. It throws as `measured` does.
Wire cut_to_frame(Expansion& node, const Wire& image, std::string_view name);

/// The `choices` of a parameter that picks a corner, a side or the middle.
inline constexpr const char* anchor_choices =
    "top-left top top-right left center right bottom-left bottom bottom-right";

/// `box`, moved along x and y to the place in `canvas` that the parameter `anchor` names. `margin` is the gap to the
/// sides that it is anchored to.
Region anchored(const Params& params, Region box, const Region& canvas, std::int64_t margin = 0);

}  // namespace kiln
