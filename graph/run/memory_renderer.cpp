#include "graph/run/memory_renderer.hpp"

#include "engine/hash.hpp"
#include "graph/plan/file_version.hpp"
#include "graph/run/external.hpp"
#include "graph/run/render.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln {
namespace {

std::vector<std::filesystem::path> files_read_by(const Dag& dag) {
  std::vector<std::filesystem::path> files;
  for (const DagNode& node : dag.nodes) {
    if (!is_save(node)) std::ranges::move(files_named_by(node.params), std::back_inserter(files));
  }
  return files;
}

std::uint64_t version_of_files(const std::vector<std::filesystem::path>& files) {
  std::uint64_t version = 0;
  for (const auto& file : files) version = hashed(version, file_version(file));
  return version;
}

}  // namespace

/// An OutputRequest together with its Render, which is ready to run. It also holds what is needed to tell whether the
/// graph or its files have changed since.
class PlannedOutput {
public:
  PlannedOutput(Resources& resources, const std::shared_ptr<Dag>& dag, OutputRequest request,
                const RenderOptions& options)
      : resources_(resources),
        dag_(*dag),
        owner_(dag),
        revision_(dag->revision),
        files_(dag->has_rebound_source ? files_read_by(*dag) : std::vector<std::filesystem::path>{}),
        files_version_(version_of_files(files_)),
        request_(std::move(request)),
        render_(resources, dag_, options) {
    std::vector<std::size_t> nodes;
    for (const OutputRequest::Item& item : request_.items) nodes.push_back(item.node);
    render_.describe_results(nodes);
    for (const Step& step : render_.steps().all) {
      if (step.as<ExternalStep>() != nullptr) sources_.push_back(step.node);
    }
    for (const OutputRequest::Item& item : request_.items) add_results(item);
  }

  bool is_orphaned() const { return owner_.expired(); }
  bool is_for(const std::shared_ptr<Dag>& dag, const OutputRequest& request) const {
    return owner_.lock() == dag && request_ == request;
  }
  bool is_current() const { return revision_ == dag_.revision && files_version_ == version_of_files(files_); }
  bool is_worth_keeping() const { return dag_.has_rebound_source && render_.can_run_again(); }

  void restart(const RenderOptions& options) { render_.restart(options); }

  std::vector<RenderedOutput> run(std::span<const Tile> destinations) {
    resources_.host_pools.expect_results(host_bytes_);
    std::vector<Tile> tiles;
    for (std::size_t i = 0; i < results_.size(); ++i) {
      tiles.push_back(tile_for(results_[i], destinations.empty() ? nullptr : &destinations[i]));
    }
    render_.run(tiles);

    for (std::size_t i = 0; i < destinations.size(); ++i) {
      if (tiles[i].memory != destinations[i].memory) copy_over(tiles[i], destinations[i], results_[i].on_device);
    }
    std::vector<RenderedOutput> rendered;
    for (std::size_t i = 0; i < results_.size(); ++i) rendered.push_back({results_[i].info, tiles[i].memory});
    return rendered;
  }

private:
  /// One of the images that a run returns.
  struct Result {
    ImageInfo info;
    bool on_device = false;
    /// Set if the result is not computed, but shares the unchanged pixels of this source node.
    std::optional<std::size_t> source;
  };

  void add_results(const OutputRequest::Item& item) {
    const Wire& wire = render_.result(item.node);
    const Format format = result_format(wire, item.format);
    if (request_.kind == OutputRequest::Kind::into_destinations) {
      if (!wire.bounds().contains(item.region)) {
        throw Error(fmt::format("the destination, {}, does not lie within the result, which is {}",
                                to_string(item.region), to_string(wire.bounds())));
      }
      return add_result(item, wire, {item.region, format});
    }
    const Wire wanted = request_.kind == OutputRequest::Kind::levels ? wire : wire.with_smaller_levels({});
    for (const auto& [level, bounds] : levels_within(render_.steps(), wanted, item.region)) {
      add_result(item, level, {bounds, format, level.metadata()});
    }
  }

  void add_result(const OutputRequest::Item& item, const Wire& wire, const ImageInfo& info) {
    Result result{info, item.on_device};
    if (request_.kind == OutputRequest::Kind::levels) result.source = unchanged_source(wire, result);
    if (!result.source) {
      const Tile placeholder{Pixels::packed(nullptr, info.bounds, info.format)};
      render_.builder(item.node).deliver(wire, {placeholder, item.on_device, results_.size()});
      if (!item.on_device) host_bytes_ += info.bounds.pixels() * info.format.pixel_bytes();
    }
    results_.push_back(std::move(result));
  }

  std::optional<std::size_t> unchanged_source(const Wire& wire, const Result& wanted) const {
    const Step& step = render_.steps().all[WireAccess::port(wire).owner];
    const auto* external = step.as<ExternalStep>();
    if (external == nullptr || !external->pixels.tile.memory || external->pixels.on_device != wanted.on_device)
      return {};
    const Pixels& pixels = external->pixels.tile.pixels;
    if (pixels.region != wanted.info.bounds || pixels.format != wanted.info.format) return {};
    return step.node;
  }

  /// The tile to render a result into. If the destination overlaps a source, writing there would destroy pixels that
  /// are still to be read. The result then gets a new tile, and is copied afterwards.
  Tile tile_for(const Result& result, const Tile* destination) const {
    if (result.source) return external_pixels(*dag_.nodes[*result.source].pixels).tile;
    const auto is_overwritten = [&](std::size_t source) {
      return may_overlap(external_pixels(*dag_.nodes[source].pixels), {*destination, result.on_device});
    };
    if (destination != nullptr && std::ranges::none_of(sources_, is_overwritten)) return *destination;
    return resources_.allocate_result(result.info.bounds, result.info.format, result.on_device);
  }

  void copy_over(const Tile& from, const Tile& to, bool on_device) const {
    if (!on_device) return resources_.threads.run([&] { copy_pixels(from.pixels, to.pixels); });
    resources_.device.open().copy(from, from.pixels.region, to, to.pixels.region);
    resources_.device.open().finish();
  }

  Resources& resources_;
  /// The graph may be destroyed while its plan is kept. So it is read only during a call, when the caller keeps it
  /// alive.
  const Dag& dag_;
  std::weak_ptr<Dag> owner_;
  std::uint64_t revision_;
  std::vector<std::filesystem::path> files_;
  std::uint64_t files_version_;
  OutputRequest request_;
  Render render_;
  /// The source nodes whose pixels are read.
  std::vector<std::size_t> sources_;
  std::vector<Result> results_;
  /// The total size of the results that are computed into host memory.
  std::size_t host_bytes_ = 0;
};

Format result_format(const Wire& wire, const std::optional<Format>& asked) {
  return asked.value_or(wire.format().working(Light::linear, Alpha::straight));
}

MemoryRenderer::MemoryRenderer(Resources& resources) : resources_(resources) {}

MemoryRenderer::~MemoryRenderer() = default;

std::vector<RenderedOutput> MemoryRenderer::render(const Graph& graph, const OutputRequest& request,
                                                   std::span<const Tile> destinations, const RenderOptions& options) {
  const auto run = [&](std::unique_ptr<PlannedOutput> planned) {
    std::vector<RenderedOutput> rendered = planned->run(destinations);
    if (planned->is_worth_keeping()) keep(std::move(planned));
    return rendered;
  };
  if (std::unique_ptr<PlannedOutput> kept = take(graph, request); kept && kept->is_current()) {
    try {
      kept->restart(options);
      return run(std::move(kept));
    } catch (const DeviceFailure& failure) {
      // Only a new plan can retry with smaller tiles or move to the CPU, so go on and make one.
      resources_.recover_from(failure);
    }
  }
  return run(std::make_unique<PlannedOutput>(resources_, NodeAccess::shared_dag(graph), request, options));
}

std::unique_ptr<PlannedOutput> MemoryRenderer::take(const Graph& graph, const OutputRequest& request) {
  const std::scoped_lock lock{mutex_};
  std::erase_if(kept_, [](const auto& kept) { return kept->is_orphaned(); });
  const auto found = std::ranges::find_if(
      kept_, [&](const auto& kept) { return kept->is_for(NodeAccess::shared_dag(graph), request); });
  if (found == kept_.end()) return nullptr;
  std::unique_ptr<PlannedOutput> planned = std::move(*found);
  kept_.erase(found);
  return planned;
}

void MemoryRenderer::keep(std::unique_ptr<PlannedOutput> planned) {
  constexpr std::size_t most_kept = 64;
  const std::scoped_lock lock{mutex_};
  kept_.push_front(std::move(planned));
  if (kept_.size() > most_kept) kept_.pop_back();
}

}  // namespace kiln
