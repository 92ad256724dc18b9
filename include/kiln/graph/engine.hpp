#pragma once

#include <kiln/engine/simd.hpp>
#include <kiln/graph/explanation.hpp>
#include <kiln/graph/graph.hpp>
#include <kiln/graph/report.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace kiln {

/// Which of an op's kernels to use where it has one tuned for GPUs beside a plain one.
enum class Kernels : std::uint8_t { by_device, plain, tuned };

struct EngineOptions {
  /// "auto", which puts each node where the whole finishes soonest, and turns to the CPU if the device fails;
  /// "cpu", which makes no OpenCL call and overrides pins; or "opencl" or "opencl:N", which runs there every
  /// node that can and is not pinned to the CPU, and fails rather than fall back.
  std::string device = "auto";
  /// 0 uses every core.
  int threads = 0;
  /// Forces tiles of at most this many pixels a side; 0 leaves it to the planner.
  std::int64_t tile = 0;
  /// Budgets for pixels, in bytes; 0 chooses from the machine.
  std::uint64_t memory = 0, device_memory = 0;
  /// Bytes of tiles to keep from one render for the next, beyond the budget on the host and within it on the device.
  /// With any, changes to the caller's memory must be told to `Node::changed`.
  std::uint64_t cache = 0;
  Simd simd = best_simd();
  Kernels kernels = Kernels::by_device;
};

struct RenderOptions {
  /// Only the part of the result that lies in here is computed.
  Region region = Region::everywhere();
  /// For results that are returned. The default is linear floats with straight alpha, in the result's own channels.
  std::optional<Format> format;
  /// Told the fraction that is done, often, from any thread but never from two at once. Returning false stops the
  /// render, which then throws Cancelled.
  std::function<bool(double done)> progress;
  /// Filled in when the render succeeds.
  Report* report = nullptr;
  /// Whether the report gets a timeline.
  bool trace = false;
};

/// Plans graphs and runs them. It keeps threads, buffers and kernels between renders, and opens OpenCL on first need.
/// Every function throws Error on a mistake in the graph or a file, and then leaves no output file behind.
class Engine {
public:
  explicit Engine(EngineOptions options = {});
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// A node's bounds, format and metadata.
  ImageInfo describe(const Node& node);

  Image render(const Node& node, const RenderOptions& options = {});

  /// Every level of a mip chain, largest first. A level that is an unchanged source Image shares its pixels.
  std::vector<Image> render_levels(const Node& node, const RenderOptions& options = {});

  /// Renders the destination's region, which must lie within the node's bounds, in the destination's format.
  void render_into(const Node& node, const Pixels& destination, const RenderOptions& options = {});

  /// Leaves the result, or each level of a mip chain, on the OpenCL device.
  std::vector<DeviceImage> render_on_device(const Node& node, const RenderOptions& options = {});

  /// Shows the result to `look` band by band from the top, without ever holding all of it.
  void scan(const Node& node, const std::function<void(const ConstPixels& band)>& look,
            const RenderOptions& options = {});

  /// Saves one node. `settings` are further parameters of the op `save`.
  void save(const Node& node, const std::filesystem::path& file, const std::vector<Setting>& settings = {},
            const RenderOptions& options = {});

  /// Runs every save node of the graph, sharing the work that they have in common.
  void run(const Graph& graph, const RenderOptions& options = {});

  /// The plan for scanning a node, or for running a graph. Nothing is computed, except what an op must see to plan.
  Explanation explain(const Node& node, const RenderOptions& options = {});
  Explanation explain(const Graph& graph, const RenderOptions& options = {});

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln
