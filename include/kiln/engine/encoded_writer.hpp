#pragma once

#include <kiln/engine/op.hpp>

#include <optional>

// `Expansion::add_writer` cuts its image to the region that the render asks for. These are its two halves, for an op
// that computes something of another size between them, such as compressed blocks.

namespace kiln {

/// The part of an image or a mip chain that the render asks for. Nothing if it does not run this node's writers.
KILN_API std::optional<Wire> part_to_save(Expansion& node, const Wire& image);

/// Adds a sink for all of an image and its smaller levels, in their own format. Call it only if there is a part to
/// save.
KILN_API void add_whole_writer(Expansion& node, const Wire& image, Expansion::OpenWriter open);

}  // namespace kiln
