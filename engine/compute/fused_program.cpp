#include "engine/compute/fused_program.hpp"

#include "engine/compute/output_writer.hpp"
#include "engine/opencl/device_job.hpp"

#include <algorithm>
#include <cstring>

namespace kiln {
namespace {

/// Returns the stored pixels of a part of a row. If one tile has them all, it points into that tile. Otherwise they are
/// copied into `spare`, with zeros outside the image. `last` remembers the tile from one run to the next, because
/// searching for it costs as much as a short formula.
const std::byte* fetch_run(const TiledImage& image, const Region& wanted, std::size_t pixel_bytes, std::byte* spare,
                           const Tile*& last) {
  const Region run = point_needs(wanted, image.bounds);
  if (last == nullptr || !last->pixels.region.contains(run) || !image.bounds.contains(run))
    last = image.tile_around(run);
  if (last != nullptr) return last->pixels.at(run.x, run.y, run.z);
  std::memset(spare, 0, run.width * pixel_bytes);
  image.for_each_part(intersection(run, image.bounds), [&](const Tile& tile, const Region& part) {
    std::memcpy(spare + (part.x - run.x) * pixel_bytes, tile.pixels.at(part.x, part.y, part.z),
                part.width * pixel_bytes);
  });
  return spare;
}

}  // namespace

Region point_needs(Region output, const Region& bounds) {
  if (bounds.depth == 1) {
    output.z = bounds.z;
    output.depth = 1;
  }
  return output;
}

FusedProgram::FusedProgram(PixelProgram program, std::vector<Region> image_bounds,
                           std::vector<ComputedConstants> computed)
    : slotted_(std::move(program)), image_bounds_(std::move(image_bounds)), computed_(std::move(computed)) {}

Region FusedProgram::needs(std::size_t input, const Region& output) const {
  return input < image_count() ? point_needs(output, image_bounds_[input]) : computed_[input - image_count()].bounds;
}

Region FusedProgram::footprint(std::size_t input, const Region& output) const {
  return input < image_count() ? intersection(needs(input, output), image_bounds_[input]) : needs(input, output);
}

std::vector<float> FusedProgram::constants(std::span<const TiledImage> inputs) const {
  std::vector<float> constants = program().constants();
  for (std::size_t i = 0; i < computed_.size(); ++i) {
    const auto& [bounds, format, first] = computed_[i];
    const Pixels all = Pixels::packed(reinterpret_cast<std::byte*>(&constants[first]), bounds, format);
    inputs[image_count() + i].for_each_part(
        bounds, [&](const Tile& tile, const Region& part) { copy_pixels(tile.pixels.part(part), all.part(part)); });
  }
  return constants;
}

void FusedProgram::run(std::span<const TiledImage> inputs, std::span<const float> constants, const Pixels& output,
                       const Region& region, Simd simd) const {
  constexpr auto run_length = static_cast<std::int64_t>(Interpreter::run_length);
  const auto& images = program().inputs();
  Scratch scratch;
  Interpreter interpreter{slotted_, constants, simd, scratch};
  std::vector<std::byte*> spares(images.size());
  for (std::size_t i = 0; i < images.size(); ++i)
    spares[i] = scratch.bytes(run_length * images[i].format.pixel_bytes());

  std::vector<const std::byte*> from(images.size());
  std::vector<const Tile*> last_tiles(images.size());
  const OutputWriter writer{output, scratch};
  if (writer.bypasses_caches()) interpreter.prefetch_no_output();
  for (std::int64_t z = region.z; z < region.back(); ++z) {
    for (std::int64_t y = region.y; y < region.bottom(); ++y) {
      for (std::int64_t x = region.x; x < region.right(); x += run_length) {
        const Region run{x, y, z, std::min(run_length, region.right() - x), 1, 1};
        for (std::size_t i = 0; i < from.size(); ++i) {
          from[i] = fetch_run(inputs[i], run, images[i].format.pixel_bytes(), spares[i], last_tiles[i]);
        }
        writer.write(output.at(x, y, z), run.width, [&](std::byte* to) { interpreter.run(from, to, run); });
      }
    }
  }
}

void FusedProgram::bind(DeviceJob& job, std::size_t first, std::span<const TiledImage> inputs,
                        const Region& region) const {
  for (std::size_t i = first; i < image_count(); ++i) {
    job.bind_input(inputs[i - first], footprint(i, region), program().inputs()[i].format);
  }
  for (std::size_t i = 0; i < computed_.size(); ++i) {
    job.bind_constants(inputs[image_count() + i - first], computed_[i].format, computed_[i].first);
  }
}

}  // namespace kiln
