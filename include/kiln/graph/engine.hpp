#pragma once

#include <kiln/engine/simd.hpp>
#include <kiln/graph/explanation.hpp>
#include <kiln/graph/graph.hpp>
#include <kiln/graph/report.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

struct _cl_command_queue;  // NOLINT(bugprone-reserved-identifier): OpenCL's `cl_command_queue` points to it

namespace kiln {

class Hardware;

/// Which of an op's kernels to use where it has one tuned for GPUs beside a plain one.
enum class Kernels : std::uint8_t { by_device, plain, tuned };

/// What holds for all the renders of an engine.
struct EngineOptions {
  /// "auto", which puts each node where the whole finishes soonest, and turns to the CPU if the device fails;
  /// "cpu", which makes no OpenCL call and overrides pins; or "opencl" or "opencl:N", which runs there every
  /// node that can and is not pinned to the CPU, and fails rather than fall back.
  std::string device = "auto";
  /// The most that work at one time, for all renders together. 0, or more than there are cores, is one per core.
  int threads = 0;
  /// Forces tiles of at most this many pixels a side, except along an axis that an op keeps uncut; 0 leaves it to the
  /// planner.
  std::int64_t tile = 0;
  /// Budgets for the pixels that a render has in hand, in bytes; 0 chooses from the machine.
  std::uint64_t memory = 0, device_memory = 0;
  /// Bytes of tiles to keep from one render for the next, beyond the budget on the host and within it on the device.
  /// With any, changes to the caller's memory must be told to `Node::changed` or `Node::rebind`.
  std::uint64_t cache = 0;
  /// These two choose among an op's implementations: to test each, or to avoid one that a machine gets wrong.
  Simd simd = best_simd();
  Kernels kernels = Kernels::by_device;
  /// The application's own in-order `cl_command_queue`, which is retained. The engine then works in its context and on
  /// its device, so `device` must be "auto" or "opencl". See `Engine::opencl_queue`.
  _cl_command_queue* opencl_queue = nullptr;
  /// When not empty, graphs may read and write files only within this folder, and may not use standard input or output.
  /// Relative names keep their meaning. It does not guard against another process that changes the folder meanwhile.
  std::filesystem::path sandbox{};
};

/// What holds for one call of an engine.
struct RenderOptions {
  /// Only the part of the result that lies in here is computed. `render_into` goes by its destination instead.
  Region region = Region::everywhere();
  /// For results that are returned or scanned. The default is linear floats with straight alpha, in the result's own
  /// channels and primaries.
  std::optional<Format> format{};
  /// Told the fraction that is done, often, from any thread but never from two at once. An op that looks at a whole
  /// image in order to plan has a pass from 0 to 1 of its own. Returning false stops the render, which then throws
  /// Cancelled.
  std::function<bool(double done)> progress{};
  /// Filled in when the render succeeds.
  Report* report = nullptr;
  /// Whether the report gets a timeline.
  bool trace = false;
  /// How many renders like this one remain, counting this one, or 0 if that is not known. Under "auto", it tells the
  /// engine at once whether starting the device will pay.
  std::int64_t renders_left = 0;
};

/// A node, and the memory that is to get its pixels.
struct Destination {
  Node node;
  std::variant<Pixels, DeviceImage> memory;
};

/// Plans graphs and runs them. It keeps threads, buffers and kernels between renders, and opens OpenCL on first need.
///
/// Any number of threads may use it at once, and each call returns when its work is done. Every function throws Error
/// on a mistake in the graph or a file. It then leaves no output file behind, but may have written to a destination.
class KILN_API Engine {
public:
  /// Throws Error on options that cannot be met.
  explicit Engine(EngineOptions options = {});
  ~Engine();
  /// An engine that was moved from can only be assigned to or destroyed.
  Engine(Engine&& other) noexcept;
  Engine& operator=(Engine&& other) noexcept;

  /// A node's bounds, format and metadata. Of the options only `progress` counts, for an op that must look to plan.
  ImageInfo describe(const Node& node, const RenderOptions& options = {});

  /// For each of some regions of a node, the boxes of a source that it depends on, which do not overlap. Given only
  /// those, as parts for `Graph::source`, another process renders the region as if it had the whole.
  std::vector<std::vector<Region>> needs(const Node& node, const Node& source, const std::vector<Region>& regions);

  /// The first node on the way from a source to `node` whose op reduces its input, or has an uncut axis, if there is
  /// one. Any region then needs all of that input, or all of it along an axis, so other processes cannot share the
  /// work.
  std::optional<Node> first_whole_image_node(const Node& node, const Node& source);

  /// An uninitialised image for use as a source or a destination. It is in pinned memory if the device allows that, and
  /// then crosses the bus without a copy. That memory is slow to allocate, so use it many times. It opens the device if
  /// need be.
  Image allocate(ImageInfo info);

  /// A node's pixels; of a mip chain, the largest level. The part that is asked for must be bounded and not empty.
  Image render(const Node& node, const RenderOptions& options = {});
  /// The same, left on the OpenCL device.
  DeviceImage render_on_device(const Node& node, const RenderOptions& options = {});
  /// An image for each of several nodes of one graph, sharing the work that they have in common.
  std::vector<Image> render_all(const std::vector<Node>& nodes, const RenderOptions& options = {});

  /// Every level of a mip chain, largest first. A level that is an unchanged source image shares its pixels.
  std::vector<Image> render_levels(const Node& node, const RenderOptions& options = {});
  std::vector<DeviceImage> render_levels_on_device(const Node& node, const RenderOptions& options = {});

  /// Renders the destination's region, which must lie within the node's bounds, in the destination's format. It may be
  /// the memory of a source, at the price of a copy.
  void render_into(const Node& node, const Pixels& destination, const RenderOptions& options = {});
  void render_into(const Node& node, const DeviceImage& destination, const RenderOptions& options = {});
  /// The same for several nodes of one graph, sharing the work that they have in common.
  void render_into(const std::vector<Destination>& destinations, const RenderOptions& options = {});

  /// Shows the result to `look` band by band from the top, without ever holding all of it. A band is packed, and valid
  /// during the call. Calls come from any thread, but never from two at once.
  void scan(const Node& node, const std::function<void(const ConstPixels& band)>& look,
            const RenderOptions& options = {});

  /// What a node's op finds, such as a threshold or a table of measurements. It computes only what those values need,
  /// and writes no file. They are of the whole image, whatever `options.region` is. If the node has none, nothing is
  /// computed, and the table has no columns.
  ValueTable values(const Node& node, const RenderOptions& options = {});

  /// Saves one node, in the format of the file's extension. `settings` are further parameters of the op `save`.
  void save(const Node& node, const std::filesystem::path& file, const std::vector<Setting>& settings = {},
            const RenderOptions& options = {});

  /// Runs every save node of the graph, sharing the work that they have in common.
  void run(const Graph& graph, const RenderOptions& options = {});

  /// The plan for scanning a node, or for running a graph. Nothing is computed, except what an op must see to plan.
  Explanation explain(const Node& node, const RenderOptions& options = {});
  Explanation explain(const Graph& graph, const RenderOptions& options = {});

  /// The `cl_command_queue` of the engine's kernels, valid while the engine lives. It opens the device if need be.
  /// A render starts after all that the application has put in this queue, so neither side need wait for the other.
  _cl_command_queue* opencl_queue();

private:
  friend struct EngineAccess;
  Engine(EngineOptions options, std::shared_ptr<Hardware> hardware);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln
