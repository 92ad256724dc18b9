#include "cli/serve/plane.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace kiln::cli::serve {
namespace {

/// Nothing can follow a mip chain, and its largest level is its input.
Node without_chain(const Node& node) { return node.op() == "mipmap" ? *node.input() : node; }

Node cropped(const Node& node, const Region& to) {
  return node.then(
      "crop", {{"x", to.x}, {"y", to.y}, {"z", to.z}, {"width", to.width}, {"height", to.height}, {"depth", to.depth}});
}

/// What it takes to plan a node: an op may have to scan a whole image for that. `Engine::describe` reports no
/// times, so this renders one pixel far outside instead. The tiles stay in the cache.
std::vector<Report::Event> timed_planning(const RenderSession& session, const Node& node) {
  constexpr Region afar{-Region::limit / 2, -Region::limit / 2, 0, 1, 1};
  Report report;
  session.engine.render(cropped(node, afar), {.progress = session.options.progress, .report = &report, .trace = true});
  return std::move(report.timeline);
}

/// The part to show of an image without edges: that of the result, or failing that a square at the origin.
Region frame_for_unbounded(const RenderSession& session) {
  const Region bounds = session.describe(without_chain(session.graph.result())).bounds;
  const Region result = intersection(bounds, session.options.region);
  const Region frame = result.bounded() && !result.empty() ? result : Region{.width = 1024, .height = 1024};
  return {frame.x, frame.y, -Region::limit, frame.width, frame.height, 2 * Region::limit};
}

}  // namespace

Plane add_plane(const RenderSession& session, const Cut& cut) {
  const Node node = without_chain(session.graph.output_of(cut.node));
  std::vector<Report::Event> planning = timed_planning(session, node);
  const ImageInfo info = session.describe(node);
  Region whole = intersection(info.bounds, session.options.region);
  const bool unbounded = !whole.bounded();
  if (unbounded) whole = intersection(whole, frame_for_unbounded(session));
  if (whole.empty()) throw NodeFault(cut.node, "its output is empty");

  const std::array start{whole.x, whole.y, whole.z}, size{whole.width, whole.height, whole.depth};
  const std::size_t axis = whole.depth > 1 ? cut.axis : 2, across = axis == 0 ? 1 : 0, down = axis == 2 ? 1 : 2;
  const std::int64_t slice =
      std::clamp(cut.slice.value_or(start[axis] + size[axis] / 2), start[axis], start[axis] + size[axis] - 1);
  Node picture = whole == info.bounds ? node : cropped(node, whole);
  if (whole.depth > 1 || whole.z != 0) {
    picture = picture.then("slice", {{"axis", std::array{"x", "y", "z"}[axis]}, {"index", slice}});
  }
  const auto spacing = info.metadata.spacing.value_or(std::array{1.0, 1.0, 1.0});
  const double aspect = std::abs(spacing[down] / spacing[across]);
  return {.picture = picture,
          .bounds = {start[across], start[down], 0, size[across], size[down]},
          .aspect = std::isnormal(aspect) ? std::clamp(aspect, 0x1p-6, 0x1p6) : 1,
          .slice = slice,
          .format = info.format,
          .whole = whole,
          .unbounded = unbounded,
          .is_labels = info.metadata.labels,
          .planning = info.bounds.bounded() ? std::move(planning) : std::vector<Report::Event>{}};
}

}  // namespace kiln::cli::serve
