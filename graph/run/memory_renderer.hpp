#pragma once

#include "graph/run/resources.hpp"

#include <list>
#include <mutex>

namespace kiln {

/// The pixels that a caller wants in memory, apart from where they go. Equal requests can share a plan.
struct OutputRequest {
  struct Item {
    std::size_t node = 0;
    Region region;
    /// See `RenderOptions::format`.
    std::optional<Format> format;
    bool on_device = false;

    friend bool operator==(const Item&, const Item&) = default;
  };

  enum class Kind : std::uint8_t {
    /// A new image of as much of each region as there is.
    images,
    /// The same for each level of a mip chain.
    levels,
    /// All of each region, in memory that the caller brings.
    into_destinations,
  };

  Kind kind = Kind::images;
  std::vector<Item> items;

  friend bool operator==(const OutputRequest&, const OutputRequest&) = default;
};

struct RenderedOutput {
  ImageInfo info;
  std::shared_ptr<void> memory;
};

/// The format in which a result is returned or scanned.
Format result_format(const Wire& wire, const std::optional<Format>& asked);

class PlannedOutput;

/// Renders into memory. For a graph whose sources get new frames it keeps the last few plans, and runs one again while
/// nothing but the frame has changed. It may be used from many threads.
class MemoryRenderer {
public:
  explicit MemoryRenderer(Resources& resources);
  ~MemoryRenderer();
  MemoryRenderer(const MemoryRenderer&) = delete;
  MemoryRenderer& operator=(const MemoryRenderer&) = delete;

  std::vector<RenderedOutput> render(const Graph& graph, const OutputRequest& request,
                                     std::span<const Tile> destinations, const RenderOptions& options);

private:
  /// A plan is off the list while it runs, so no two threads share one.
  std::unique_ptr<PlannedOutput> take(const Graph& graph, const OutputRequest& request);
  void keep(std::unique_ptr<PlannedOutput> planned);

  Resources& resources_;
  std::mutex mutex_;
  /// Most recently used first.
  std::list<std::unique_ptr<PlannedOutput>> kept_;
};

}  // namespace kiln
