#include "ops/vector/raster/rasteriser.hpp"

#include "kernels/contour_fill.hpp"
#include "ops/vector/raster/paint.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace kiln::contour {
namespace {

constexpr std::int64_t widest_map = 1 << 18, block_side = 4096;
constexpr std::size_t most_blocks_kept = 128;

/// The pixels of a work-item share one search for their layers.
constexpr int rows_per_item = 4;

/// As the kernel's int4.
std::array<std::int32_t, 4> corners_of(const Region& region) {
  return {static_cast<std::int32_t>(region.x), static_cast<std::int32_t>(region.y),
          static_cast<std::int32_t>(region.right()), static_cast<std::int32_t>(region.bottom())};
}

template <class Visit>
void for_each_map(const WindowMapper& mapper, const Region& region, std::size_t at_once, const Visit& visit) {
  if (const TileMap* whole = mapper.whole()) return visit(region, *whole);
  const std::vector<Region> parts = mapper.parts_of(region);
  for (std::size_t first = 0; first < parts.size(); first += at_once) {
    std::vector<TileMap> maps(std::min(at_once, parts.size() - first));
    parallel_for(maps.size(), [&](std::size_t i) { maps[i] = mapper.map(parts[first + i]); });
    for (std::size_t i = 0; i < maps.size(); ++i) visit(parts[first + i], maps[i]);
  }
}

}  // namespace

Rasteriser::Rasteriser(Drawing drawing, const Region& painted, ImageInfo output, const std::optional<Wire>& input)
    : ramps_(drawing, output.format.light) {
  layout_.work = 4;
  if (input) layout_.inputs.push_back({*input, output.format});
  auto shared = std::make_shared<const Drawing>(painted.empty() ? Drawing{} : std::move(drawing));
  if (std::max(painted.width, painted.height) > widest_map) {
    vast_ = std::move(shared);
  } else {
    describe_work(mapper_.emplace(std::move(shared), ramps_, rounded_out(painted, tile_side)), output);
  }
  layout_.outputs.push_back(std::move(output));
}

void Rasteriser::describe_work(const WindowMapper& mapper, const ImageInfo& output) {
  const double pixels = std::max(static_cast<double>(output.bounds.width * output.bounds.height), 1.0);
  if (const TileMap* map = mapper.whole()) {
    const double operations = 2000 * static_cast<double>(map->layers.size() + map->edges.size());
    layout_.work += operations / (pixels * output.format.channels());
    return;
  }
  // Nearly all the time goes into mapping, which the CPU does on either device. So that does not count as work, which
  // the planner would hope to save on a GPU, and blocks keep the jobs short instead. They are squares of whole tiles,
  // since those share the fewest marks.
  constexpr double longest_side = 256, map_bytes_per_mark = 64 * sizeof(TileEdge);
  const double marks_per_pixel = static_cast<double>(mapper.deferred_marks()) / pixels;
  const double side = std::min(std::sqrt(0.5 * WindowMapper::marks_per_part / marks_per_pixel), longest_side);
  const std::int64_t tiles = std::bit_floor(std::max(static_cast<unsigned>(side / tile_side), 1U));
  layout_.block = {tiles * tile_side, tiles * tile_side, 1};
  layout_.device_scratch_bytes = static_cast<std::size_t>(std::ceil(map_bytes_per_mark * marks_per_pixel));
}

template <class Visit>
void Rasteriser::for_each_part(const Region& region, std::size_t at_once, const Visit& visit) const {
  if (mapper_) return for_each_map(*mapper_, region, at_once, visit);
  const Region blocks = rounded_out(region, block_side);
  for (std::int64_t y = blocks.y; y < blocks.bottom(); y += block_side) {
    for (std::int64_t x = blocks.x; x < blocks.right(); x += block_side) {
      for_each_map(*mapper_of_block({x, y, 0, block_side, block_side}),
                   intersection(region, {x, y, region.z, block_side, block_side, region.depth}), at_once, visit);
    }
  }
}

std::shared_ptr<const WindowMapper> Rasteriser::mapper_of_block(const Region& block) const {
  const std::lock_guard lock{blocks_mutex_};
  if (blocks_.size() > most_blocks_kept) blocks_.clear();
  auto& mapper = blocks_[{block.x, block.y}];
  if (!mapper) mapper = std::make_shared<const WindowMapper>(vast_, ramps_, block);
  return mapper;
}

void Rasteriser::process(Job& job) const {
  const auto flood = [&](Region part, const Paint& paint) {
    part.z = job.output().region.z;
    job.fill(part, std::span{paint.samples}.first(job.output().channels));
  };
  const Canvas canvas{layout_.inputs.empty() ? nullptr : &job.input(),
                      job.output(),
                      ramps_.segments(),
                      job.scratch(Canvas::scratch_floats),
                      job.simd(),
                      flood};
  for_each_part(job.output().region, 1, [&](const Region& part, const TileMap& map) { paint(map, part, canvas); });
}

void Rasteriser::cl_process(ClJob& job) const {
  const bool has_whole_map = mapper_ && mapper_->whole() != nullptr;
  bool has_waited = false;
  const auto send = [&](const auto& entries) {
    const auto bytes = std::as_bytes(std::span{entries.data(), entries.size()});
    return has_whole_map ? job.table(bytes) : job.upload(bytes);
  };
  for_each_part(job.region(), thread_count(), [&](const Region& part, const TileMap& map) {
    const Region tiles = rounded_out(part, tile_side);
    ClLaunch launch{.source = kernels::contour_fill,
                    .kernel = "paint",
                    .defines = {{"HAS_INPUT", layout_.inputs.empty() ? 0 : 1},
                                {"HAS_GRADIENTS", ramps_.segments().empty() ? 0 : 1},
                                {"TILE_SIDE", tile_side},
                                {"ROWS_PER_ITEM", rows_per_item},
                                {"DEEPEST", Drawing::deepest}},
                    .items = {tiles.width, tiles.height / rows_per_item, part.depth},
                    .group = {tile_side, tile_side, 1}};
    if (!job.suits(launch, 0)) launch.group = {};
    job.launch(launch,
               {corners_of(part), corners_of(map.window), send(map.bands), send(map.runs), send(map.layers),
                send(map.coats), send(map.edges), send(map.shadings), job.table(std::as_bytes(ramps_.segments()))});
    // The engine may only be asking which kernel to build. A download ends that before the other parts are mapped.
    if (!has_whole_map && !std::exchange(has_waited, true)) {
      std::array<std::byte, 1> unused{};
      job.download(job.upload(unused), unused);
    }
  });
}

}  // namespace kiln::contour
