#pragma once

#include "graph/run/resources.hpp"

#include <list>
#include <mutex>

namespace kiln {

/// The nodes, regions and formats that a caller wants rendered into memory. It holds no addresses, so equal requests
/// can share a plan.
struct OutputRequest {
  /// One node that is wanted.
  struct Item {
    std::size_t node = 0;
    Region region;
    /// See `RenderOptions::format`.
    std::optional<Format> format;
    bool on_device = false;

    friend bool operator==(const Item&, const Item&) = default;
  };

  /// What the caller gets for each item.
  enum class Kind : std::uint8_t {
    /// A new image of the part of the region that lies within the node's bounds.
    images,
    /// The same for each level of a mip chain.
    levels,
    /// The whole region, in memory that the caller supplies.
    into_destinations,
  };

  Kind kind = Kind::images;
  std::vector<Item> items;

  friend bool operator==(const OutputRequest&, const OutputRequest&) = default;
};

/// One finished image: its description, and its pixels on the host or on the device.
struct RenderedOutput {
  ImageInfo info;
  std::shared_ptr<void> memory;
};

/// The format in which a result is returned or scanned.
Format result_format(const Wire& wire, const std::optional<Format>& asked);

class PlannedOutput;

/// Renders nodes into memory. It holds the most recent plans of graphs whose sources get new frames, and runs a plan
/// again if nothing but the frame has changed. It may be used from many threads.
class MemoryRenderer {
public:
  explicit MemoryRenderer(Resources& resources);
  ~MemoryRenderer();
  MemoryRenderer(const MemoryRenderer&) = delete;
  MemoryRenderer& operator=(const MemoryRenderer&) = delete;

  /// `destinations` has a tile for each item if the request is `into_destinations`, and is otherwise empty.
  std::vector<RenderedOutput> render(const Graph& graph, const OutputRequest& request,
                                     std::span<const Tile> destinations, const RenderOptions& options);

private:
  /// Removes the plan for a request from the list and returns it, or returns null. A plan stays off the list while it
  /// runs, so no two threads share one.
  std::unique_ptr<PlannedOutput> take(const Graph& graph, const OutputRequest& request);
  void keep(std::unique_ptr<PlannedOutput> planned);

  Resources& resources_;
  std::mutex mutex_;
  /// Most recently used first.
  std::list<std::unique_ptr<PlannedOutput>> kept_;
};

}  // namespace kiln
