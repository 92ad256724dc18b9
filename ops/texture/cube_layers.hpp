#pragma once

#include <kiln/engine/op.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace kiln::texture {

/// Where a layer comes from: one of a list of images, and a slice of that, counted from its first.
struct LayerSource {
  std::size_t image;
  std::int64_t slice;
};

/// Adds cube maps at the origin, whose layers are exact copies of slices of the images. Those are square, and have one
/// size and format. The result has this metadata, but for what says where its pixels lie.
Wire add_cube_layers(Expansion& node, std::vector<Wire> images, const std::vector<LayerSource>& layers,
                     Metadata metadata);

}  // namespace kiln::texture
