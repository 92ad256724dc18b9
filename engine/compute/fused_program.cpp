#include "engine/compute/fused_program.hpp"

#include "engine/compute/output_writer.hpp"
#include "engine/opencl/device_job.hpp"

#include <algorithm>
#include <cstring>

namespace kiln {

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
  Scratch scratch;
  OutputWriter writer{output, simd, scratch};
  ProgramRunner runner{*this, inputs, constants, writer, simd, scratch};
  for (std::int64_t z = region.z; z < region.back(); ++z) {
    for (std::int64_t y = region.y; y < region.bottom(); ++y) runner.run({region.x, y, z, region.width, 1, 1});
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

ProgramRunner::ProgramRunner(const FusedProgram& fused, std::span<const TiledImage> inputs,
                             std::span<const float> constants, OutputWriter& writer, Simd simd, Scratch& scratch)
    : interpreter_(fused.slotted(), constants, simd, scratch),
      writer_(writer),
      runs_(fused.program().inputs().size()),
      next_runs_(runs_.size()) {
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    const std::size_t pixel_bytes = fused.program().inputs()[i].format.pixel_bytes();
    sources_.push_back({&inputs[i], pixel_bytes, scratch.bytes(Interpreter::run_length * pixel_bytes)});
  }
}

void ProgramRunner::run(const Region& row, const std::byte* first_image) {
  constexpr auto run_length = static_cast<std::int64_t>(Interpreter::run_length);
  for (std::int64_t done = 0; done < row.width; done += run_length) {
    const Region run{row.x + done, row.y, row.z, std::min(run_length, row.width - done), 1, 1};
    const bool ends_row = run.right() == row.right();
    const Region next{ends_row ? row.x : run.right(), ends_row ? row.y + 1 : row.y, row.z, 1, 1, 1};
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const bool is_given = i == 0 && first_image != nullptr;
      runs_[i] = is_given ? first_image + done * sources_[i].pixel_bytes : sources_[i].fetch(run);
      next_runs_[i] = sources_[i].peek(next);
    }
    interpreter_.run({runs_, writer_.place_for(run)}, {next_runs_, writer_.peek(next)}, run);
  }
}

const std::byte* ProgramRunner::Source::peek(const Region& later) const {
  const Region pixel = point_needs(later, image->bounds);
  return tile != nullptr && tile->pixels.region.contains(pixel) ? tile->pixels.at(pixel.x, pixel.y, pixel.z) : nullptr;
}

/// Returns the stored pixels of a run. If one tile has them all, it points into that tile. Otherwise they are copied
/// into `spare`, with zeros outside the image.
const std::byte* ProgramRunner::Source::fetch(const Region& wanted) {
  const Region run = point_needs(wanted, image->bounds);
  if (tile == nullptr || !tile->pixels.region.contains(run) || !image->bounds.contains(run)) {
    tile = image->tile_around(run);
  }
  if (tile != nullptr) return tile->pixels.at(run.x, run.y, run.z);
  std::memset(spare, 0, run.width * pixel_bytes);
  image->for_each_part(intersection(run, image->bounds), [&](const Tile& holder, const Region& part) {
    std::memcpy(spare + (part.x - run.x) * pixel_bytes, holder.pixels.at(part.x, part.y, part.z),
                part.width * pixel_bytes);
  });
  return spare;
}

}  // namespace kiln
