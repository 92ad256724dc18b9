#include "ops/vector/raster/rasteriser.hpp"

#include "kernels/contour_fill.hpp"
#include "ops/vector/raster/paint.hpp"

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

}  // namespace

Rasteriser::Rasteriser(Drawing drawing, const Region& painted, ImageInfo output, const std::optional<Wire>& input)
    : ramps_(drawing, output.format.light) {
  layout_.work = 4;
  if (input) layout_.inputs.push_back({*input, output.format});
  if (std::max(painted.width, painted.height) > widest_map) {
    vast_ = std::move(drawing);
  } else {
    whole_ = map_tiles(painted.empty() ? Drawing{} : std::move(drawing), ramps_, rounded_out(painted, tile_side));
    const double samples = static_cast<double>(output.bounds.width * output.bounds.height) * output.format.channels();
    const double operations = 2000 * static_cast<double>(whole_->layers.size() + whole_->edges.size());
    layout_.work += operations / std::max(samples, 1.0);
  }
  layout_.outputs.push_back(std::move(output));
}

template <class Visit>
void Rasteriser::for_each_part(const Region& region, const Visit& visit) const {
  if (whole_) return visit(region, *whole_);
  const Region blocks = rounded_out(region, block_side);
  for (std::int64_t y = blocks.y; y < blocks.bottom(); y += block_side) {
    for (std::int64_t x = blocks.x; x < blocks.right(); x += block_side) {
      visit(intersection(region, {x, y, region.z, block_side, block_side, region.depth}),
            *map_of_block({x, y, 0, block_side, block_side}));
    }
  }
}

std::shared_ptr<const TileMap> Rasteriser::map_of_block(const Region& block) const {
  const std::lock_guard lock{blocks_mutex_};
  if (blocks_.size() > most_blocks_kept) blocks_.clear();
  auto& map = blocks_[{block.x, block.y}];
  if (!map) map = std::make_shared<const TileMap>(map_tiles(vast_, ramps_, block));
  return map;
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
  for_each_part(job.output().region, [&](const Region& part, const TileMap& map) { paint(map, part, canvas); });
}

void Rasteriser::cl_process(ClJob& job) const {
  const auto send = [&](const auto& entries) {
    const auto bytes = std::as_bytes(std::span{entries.data(), entries.size()});
    return whole_ ? job.table(bytes) : job.upload(bytes);
  };
  for_each_part(job.region(), [&](const Region& part, const TileMap& map) {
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
  });
}

}  // namespace kiln::contour
