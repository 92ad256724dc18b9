#include <kiln/graph/engine.hpp>

#include "graph/run/render.hpp"

#include <fmt/format.h>

namespace kiln {
namespace {

Format result_format(const Wire& wire, const RenderOptions& options) {
  return options.format.value_or(wire.format().working(Light::linear, Alpha::straight));
}

void refuse_shared_outputs(const Dag& dag, const std::vector<std::size_t>& saves) {
  std::map<std::filesystem::path, std::size_t> writer_of;
  for (const std::size_t index : saves) {
    const DagNode& node = dag.nodes[index];
    for (const Param& param : node.params.declared()) {
      if (param.type != ParamType::path || !node.params.has(param.name)) continue;
      const std::string& file = node.params.text(param.name);
      const auto [first, is_first] =
          writer_of.emplace((std::filesystem::current_path() / file).lexically_normal(), index);
      if (!is_first)
        throw Error(fmt::format("{}: {} is also written by {}", node.label(), file, dag.nodes[first->second].label()));
    }
  }
}

std::vector<std::size_t> save_nodes_of(const Dag& dag) {
  std::vector<std::size_t> saves;
  for (std::size_t index = 0; index < dag.nodes.size(); ++index) {
    if (dag.nodes[index].op != nullptr && dag.nodes[index].op->info.saves) saves.push_back(index);
  }
  if (saves.empty()) throw Error("the graph saves nothing: add a save node");
  refuse_shared_outputs(dag, saves);
  return saves;
}

/// The memory of an image that the graph has as a source, if that is all that a wire is.
std::shared_ptr<void> unchanged_source(const Steps& steps, const Wire& wire, const ImageInfo& wanted, bool on_device) {
  const auto* given = steps.all[WireAccess::port(wire).owner].as<GivenStep>();
  const bool same = given != nullptr && given->pixels.on_device == on_device && wire.bounds() == wanted.bounds &&
                    wire.format() == wanted.format;
  return same ? given->pixels.tile.memory : nullptr;
}

/// Renders each level of a node into memory of its own, and gives it to `keep`.
template <class Keep>
void render_each_level(Resources& resources, const Node& node, const RenderOptions& options, bool on_device,
                       const Keep& keep) {
  const std::size_t index = NodeAccess::index(node);
  Render render{resources, NodeAccess::dag(node), options};
  const Wire& wire = render.describe_result(index);
  for (const auto& [level, bounds] : levels_within(wire, options.region)) {
    const ImageInfo info{bounds, result_format(wire, options), level.metadata()};
    std::shared_ptr<void> memory = unchanged_source(render.steps(), level, info, on_device);
    if (!memory) {
      const Tile tile = resources.allocate_result(bounds, info.format, on_device);
      render.builder(index).deliver(level, {tile, on_device});
      memory = tile.memory;
    }
    keep(info, memory);
  }
  render.run();
}

}  // namespace

struct Engine::State : Resources {
  using Resources::Resources;
};

Engine::Engine(EngineOptions options) : state_(std::make_unique<State>(std::move(options))) {}

Engine::~Engine() = default;

ImageInfo Engine::describe(const Node& node) {
  const RenderOptions options;
  return Render{*state_, NodeAccess::dag(node), options}.describe_result(NodeAccess::index(node)).info();
}

Image Engine::render(const Node& node, const RenderOptions& options) {
  const std::size_t index = NodeAccess::index(node);
  Render render{*state_, NodeAccess::dag(node), options};
  const Wire wire = render.describe_result(index).with_smaller_levels({});
  const Tile tile =
      state_->allocate_result(levels_within(wire, options.region).front().second, result_format(wire, options), false);
  render.builder(index).deliver(wire, {tile});
  render.run();
  return ImageAccess::image({tile.pixels.region, tile.pixels.format, wire.metadata()}, tile.memory);
}

std::vector<Image> Engine::render_levels(const Node& node, const RenderOptions& options) {
  std::vector<Image> images;
  render_each_level(*state_, node, options, false, [&](const ImageInfo& info, const auto& memory) {
    images.push_back(ImageAccess::image(info, memory));
  });
  return images;
}

void Engine::render_into(const Node& node, const Pixels& destination, const RenderOptions& options) {
  const std::size_t index = NodeAccess::index(node);
  Render render{*state_, NodeAccess::dag(node), options};
  const Wire& wire = render.describe_result(index);
  if (!wire.bounds().contains(destination.region)) {
    throw Error(fmt::format("the destination, {}, does not lie within the result, which is {}",
                            to_string(destination.region), to_string(wire.bounds())));
  }
  if (!destination.region.empty()) render.builder(index).deliver(wire, {{destination}});
  render.run();
}

std::vector<DeviceImage> Engine::render_on_device(const Node& node, const RenderOptions& options) {
  std::vector<DeviceImage> images;
  render_each_level(*state_, node, options, true, [&](const ImageInfo& info, const auto& memory) {
    images.push_back(ImageAccess::device_image(info, memory));
  });
  return images;
}

void Engine::scan(const Node& node, const std::function<void(const ConstPixels&)>& look, const RenderOptions& options) {
  const std::size_t index = NodeAccess::index(node);
  Render render{*state_, NodeAccess::dag(node), options};
  const Wire wire = render.describe_result(index).with_smaller_levels({});
  const Expansion::Look show = [&](std::size_t /*level*/, const ConstPixels& band) { look(band); };
  render.builder(index).write(wire, result_format(wire, options), options.region,
                              [&](const auto& /*levels*/) { return looking_writer(show); });
  render.run();
}

void Engine::save(const Node& node, const std::filesystem::path& file, const std::vector<Setting>& settings,
                  const RenderOptions& options) {
  // The save node goes into a copy, to leave the caller's graph as it was.
  const Graph graph;
  NodeAccess::dag(graph) = NodeAccess::dag(node);
  const Node save = NodeAccess::node(graph, NodeAccess::index(node)).then("save", {{"path", file}});
  for (const Setting& setting : settings) save.set({setting.name, setting.value});

  Render render{*state_, NodeAccess::dag(graph), options};
  render.describe_saves(std::array{NodeAccess::index(save)});
  render.run();
}

void Engine::run(const Graph& graph, const RenderOptions& options) {
  Render render{*state_, NodeAccess::dag(graph), options};
  render.describe_saves(save_nodes_of(NodeAccess::dag(graph)));
  render.run();
}

Explanation Engine::explain(const Node& node, const RenderOptions& options) {
  const std::size_t index = NodeAccess::index(node);
  Render render{*state_, NodeAccess::dag(node), options};
  const Wire& wire = render.describe_result(index);
  render.builder(index).write(wire, result_format(wire, options), options.region, nullptr);
  return render.explain();
}

Explanation Engine::explain(const Graph& graph, const RenderOptions& options) {
  Render render{*state_, NodeAccess::dag(graph), options};
  render.describe_saves(save_nodes_of(NodeAccess::dag(graph)));
  return render.explain();
}

}  // namespace kiln
