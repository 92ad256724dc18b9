#include <kiln/graph/engine.hpp>

#include "graph/plan/needs.hpp"
#include "graph/plan/node_expansion.hpp"
#include "graph/run/memory_renderer.hpp"
#include "graph/run/render.hpp"
#include "graph/run/saves.hpp"

#include <fmt/format.h>

namespace kiln {
namespace {

std::vector<std::size_t> saves_to_run(const Graph& graph) {
  const std::vector<Node> saves = graph.save_nodes();
  if (saves.empty()) throw Error("the graph saves nothing: add a save node");
  std::vector<std::size_t> indices(saves.size());
  std::ranges::transform(saves, indices.begin(), &NodeAccess::index);
  return indices;
}

std::size_t index_in(const Graph& graph, const Node& node) {
  if (&NodeAccess::dag(node) != &NodeAccess::dag(graph)) {
    throw Error("nodes that are rendered together must belong to one graph");
  }
  return NodeAccess::index(node);
}

/// The indices of a node, and of a source of pixels in memory that is asked about.
std::array<std::size_t, 2> result_and_source(const Node& node, const Node& source) {
  const std::array nodes{NodeAccess::index(node), index_in(node.graph(), source)};
  if (const DagNode& data = NodeAccess::data(source); !data.pixels) {
    throw Error(data.label() + ": only for a source of pixels in memory can it be asked what is needed");
  }
  return nodes;
}

/// Renders nodes, or their levels, as Images or DeviceImages.
template <class Result>
std::vector<Result> new_images(MemoryRenderer& memory_renderer, OutputRequest::Kind kind,
                               const std::vector<Node>& nodes, const RenderOptions& options) {
  if (nodes.empty()) return {};
  const Graph graph = nodes.front().graph();
  OutputRequest request{kind};
  for (const Node& node : nodes) {
    request.items.push_back(
        {index_in(graph, node), options.region, options.format, std::is_same_v<Result, DeviceImage>});
  }
  std::vector<Result> images;
  for (RenderedOutput& rendered : memory_renderer.render(graph, request, {}, options)) {
    images.push_back(ImageAccess::sharing<Result>(std::move(rendered.info), rendered.memory));
  }
  return images;
}

ExternalPixels external_destination(const Destination& destination) {
  if (const auto* image = std::get_if<DeviceImage>(&destination.memory)) return {ImageAccess::tile(*image), true};
  const auto& pixels = std::get<Pixels>(destination.memory);
  check_view("the destination", pixels);
  return {{pixels}};
}

}  // namespace

/// All that an engine keeps between calls.
struct Engine::State {
  State(EngineOptions options, std::shared_ptr<Hardware> hardware)
      : resources(std::move(options), std::move(hardware)) {}

  Resources resources;
  MemoryRenderer memory_renderer{resources};
};

Engine::Engine(EngineOptions options) : Engine(std::move(options), nullptr) {}

Engine::Engine(EngineOptions options, std::shared_ptr<Hardware> hardware)
    : state_(std::make_unique<State>(std::move(options), std::move(hardware))) {}

Engine::~Engine() = default;
Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;

ImageInfo Engine::describe(const Node& node, const RenderOptions& options) {
  return Render{state_->resources, NodeAccess::dag(node), options}.describe_result(NodeAccess::index(node)).info();
}

std::vector<std::vector<Region>> Engine::needs(const Node& node, const Node& source,
                                               const std::vector<Region>& regions) {
  const std::array nodes = result_and_source(node, source);
  const RenderOptions options;
  Render render{state_->resources, NodeAccess::dag(node), options};
  render.describe_results(nodes);
  const Port result = WireAccess::port(render.result(nodes[0])), origin = WireAccess::port(render.result(nodes[1]));
  std::vector<std::vector<Region>> boxes;
  boxes.reserve(regions.size());
  for (const Region& region : regions) boxes.push_back(boxes_needed(render.steps(), origin, result, region));
  return boxes;
}

std::optional<Node> Engine::first_whole_image_node(const Node& node, const Node& source) {
  const std::array nodes = result_and_source(node, source);
  const RenderOptions options;
  Render render{state_->resources, NodeAccess::dag(node), options};
  render.describe_results(nodes);
  const Step* step = first_uncut_step(render.steps(), WireAccess::port(render.result(nodes[1])),
                                      WireAccess::port(render.result(nodes[0])));
  return step != nullptr ? std::optional{NodeAccess::node(node.graph(), step->node)} : std::nullopt;
}

Image Engine::allocate(ImageInfo info) {
  const std::shared_ptr<void> memory = state_->resources.allocate_for_transfers(packed_bytes(info));
  return ImageAccess::sharing<Image>(std::move(info), memory);
}

Image Engine::render(const Node& node, const RenderOptions& options) { return render_all({node}, options).front(); }

DeviceImage Engine::render_on_device(const Node& node, const RenderOptions& options) {
  return new_images<DeviceImage>(state_->memory_renderer, OutputRequest::Kind::images, {node}, options).front();
}

std::vector<Image> Engine::render_all(const std::vector<Node>& nodes, const RenderOptions& options) {
  return new_images<Image>(state_->memory_renderer, OutputRequest::Kind::images, nodes, options);
}

std::vector<Image> Engine::render_levels(const Node& node, const RenderOptions& options) {
  return new_images<Image>(state_->memory_renderer, OutputRequest::Kind::levels, {node}, options);
}

std::vector<DeviceImage> Engine::render_levels_on_device(const Node& node, const RenderOptions& options) {
  return new_images<DeviceImage>(state_->memory_renderer, OutputRequest::Kind::levels, {node}, options);
}

void Engine::render_into(const Node& node, const Pixels& destination, const RenderOptions& options) {
  render_into({Destination{node, destination}}, options);
}

void Engine::render_into(const Node& node, const DeviceImage& destination, const RenderOptions& options) {
  render_into({Destination{node, destination}}, options);
}

void Engine::render_into(const std::vector<Destination>& destinations, const RenderOptions& options) {
  if (destinations.empty()) return;
  const Graph graph = destinations.front().node.graph();
  OutputRequest request{OutputRequest::Kind::into_destinations};
  std::vector<Tile> tiles;
  for (const Destination& destination : destinations) {
    const ExternalPixels external = external_destination(destination);
    const Pixels& pixels = external.tile.pixels;
    if (pixels.region.empty()) continue;
    request.items.push_back({index_in(graph, destination.node), pixels.region, pixels.format, external.on_device});
    tiles.push_back(external.tile);
  }
  state_->memory_renderer.render(graph, request, tiles, options);
}

void Engine::scan(const Node& node, const std::function<void(const ConstPixels&)>& look, const RenderOptions& options) {
  const std::size_t index = NodeAccess::index(node);
  Render render{state_->resources, NodeAccess::dag(node), options};
  const Wire wire = render.describe_result(index).with_smaller_levels({});
  // The render would take the caller's exception for an op's, and reword it. So it is held here, and thrown afterwards.
  std::exception_ptr thrown;
  const Expansion::Look show = [&](std::size_t /*level*/, const ConstPixels& band) {
    try {
      look(band);
    } catch (...) {
      thrown = std::current_exception();
      throw Cancelled{};
    }
  };
  render.builder(index).write(wire, result_format(wire, options.format), options.region,
                              [&](const auto& /*levels*/) { return callback_writer(show); });
  try {
    render.run();
  } catch (...) {
    if (thrown) std::rethrow_exception(thrown);
    throw;
  }
}

ValueTable Engine::values(const Node& node, const RenderOptions& options) {
  Render render{state_->resources, NodeAccess::dag(node), options};
  render.describe_result(NodeAccess::index(node));
  return render.run_for_values(NodeAccess::index(node));
}

void Engine::save(const Node& node, const std::filesystem::path& file, const std::vector<Setting>& settings,
                  const RenderOptions& options) {
  // The save node goes into a copy, to leave the caller's graph as it was.
  const Graph graph;
  NodeAccess::dag(graph) = NodeAccess::dag(node);
  const Node save = NodeAccess::node(graph, NodeAccess::index(node)).then("save", {{"path", file}});
  for (const Setting& setting : settings) save.set({setting.name, setting.value});

  run_saves(state_->resources, NodeAccess::dag(graph), std::array{NodeAccess::index(save)}, options);
}

void Engine::run(const Graph& graph, const RenderOptions& options) {
  run_saves(state_->resources, NodeAccess::dag(graph), saves_to_run(graph), options);
}

Explanation Engine::explain(const Node& node, const RenderOptions& options) {
  const std::size_t index = NodeAccess::index(node);
  Render render{state_->resources, NodeAccess::dag(node), options};
  const Wire& wire = render.describe_result(index);
  render.builder(index).write(wire, result_format(wire, options.format), options.region, nullptr);
  return render.explain();
}

Explanation Engine::explain(const Graph& graph, const RenderOptions& options) {
  Render render{state_->resources, NodeAccess::dag(graph), options};
  render.describe_saves(saves_to_run(graph));
  return render.explain();
}

_cl_command_queue* Engine::opencl_queue() { return state_->resources.device.share_queue(); }

}  // namespace kiln
