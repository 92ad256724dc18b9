#include "graph/run/external.hpp"

#include "graph/chunked_source.hpp"
#include "graph/node_error.hpp"

#include <algorithm>

namespace kiln {
namespace {

/// The lowest address of a view, and one past the highest. Its strides may be negative.
std::pair<std::intptr_t, std::intptr_t> addresses_of(const Pixels& pixels) {
  const auto corner = reinterpret_cast<std::intptr_t>(pixels.data);
  std::pair span{corner, corner + static_cast<std::intptr_t>(pixels.row_bytes())};
  for (const std::intptr_t reach :
       {(pixels.region.height - 1) * pixels.row_stride, (pixels.region.depth - 1) * pixels.slice_stride}) {
    (reach < 0 ? span.first : span.second) += reach;
  }
  return span;
}

void require_reachable(const ExternalPixels& external, const Device* device, bool written) {
  if (external.on_device) {
    device->require_usable(external.tile, written);
  } else if (external.tile.pixels.data == nullptr) {
    throw Error(written ? "its destination is a null pointer" : "its pixels are a null pointer");
  }
}

}  // namespace

void bind_external(Stages& stages, const Dag& dag, std::span<const Tile> destinations, const Device* device) {
  for (Stage& stage : stages) {
    const DagNode& node = dag.nodes[stage.nodes.back()];
    const bool is_source = stage.kind == StageKind::external;
    for (StageOutput& output : stage.outputs) {
      if (!output.external) continue;
      output.external->tile = is_source ? external_pixels(*node.pixels).tile : destinations[output.external->number];
      on_behalf_of(node, [&] { require_reachable(*output.external, device, !is_source); });
    }
  }
}

void unbind_external(Stages& stages) {
  for (Stage& stage : stages) {
    for (StageOutput& output : stage.outputs) {
      if (output.external) output.external->tile = {};
    }
  }
}

bool may_overlap(const ExternalPixels& a, const ExternalPixels& b) {
  if (a.on_device || b.on_device) return a.tile.memory == b.tile.memory;
  if (a.chunks) {
    return std::ranges::any_of(a.chunks->tiles(), [&](const Tile& tile) { return may_overlap({tile}, b); });
  }
  const auto first = addresses_of(a.tile.pixels), second = addresses_of(b.tile.pixels);
  return std::max(first.first, second.first) < std::min(first.second, second.second);
}

}  // namespace kiln
