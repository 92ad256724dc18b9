#pragma once

#include "cli/serve/edited_graph.hpp"

#include <kiln/graph/engine.hpp>

#include <optional>
#include <vector>

namespace kiln::cli::serve {

/// The engine, graph and options that all the renders for one request share.
struct RenderSession {
  Engine& engine;
  const EditedGraph& graph;
  /// Holds the region of `--roi`, and the progress callback that stops a stale request.
  RenderOptions options;

  ImageInfo describe(const Node& node) const { return engine.describe(node, {.progress = options.progress}); }
};

/// A node to look at and, should it be a volume, where to cut it.
struct Cut {
  std::size_t node = 0;
  /// 0, 1 or 2 for x, y or z.
  std::size_t axis = 2;
  /// By default the middle one. One that lies outside becomes the nearest.
  std::optional<std::int64_t> slice;
};

/// A node's output as a bounded picture.
struct Plane {
  Node picture;
  Region bounds;
  /// The height of a pixel over its width.
  double aspect = 1;
  std::int64_t slice = 0;
  /// The node's own format, and as much of its output as can be seen.
  Format format;
  Region whole;
  bool unbounded = false;
  /// The picture holds labels, which are shown in colours.
  bool is_labels = false;
  /// The trace of planning the node, in which some ops look at pixels.
  std::vector<Report::Event> planning;
};

Plane add_plane(const RenderSession& session, const Cut& cut);

}  // namespace kiln::cli::serve
