// The part of Sweep that plans, and that launches kernels.

#include "ops/shadow/sweep.hpp"

#include "kernels/long_shadow.hpp"
#include "ops/shadow/rays.hpp"

#include <cmath>

namespace kiln::shadow {
namespace {

/// The Sweep of kernels/long_shadow.cl.
struct KernelSweep {
  std::int32_t beams, crossings, capacity, rows, endless;
  float last_row, faintest;
};

}  // namespace

AreaLayout Sweep::layout() const {
  // A job first follows the beams through the rows above it, so it should be several times as tall as the shadow.
  constexpr std::int64_t least_side = 256, lengths_of_side = 4;
  const std::int64_t side = std::max(least_side, lengths_of_side * std::min(falloff_.rows(), mask_.bounds().height));
  // For each pixel of the mask, a device holds the parts of this many pixels, and fewer than two entries of queues.
  const std::int64_t growth =
      std::min(divide_up(bounds_.pixels(), mask_.bounds().pixels()), lengths_of_side * lengths_of_side);
  constexpr std::size_t part_bytes = pixels_of_beam * sizeof(float), entry_bytes = sizeof(Rays) + sizeof(std::int32_t);
  constexpr double work = 400;
  return {.inputs = {{mask_, mask_.format()}},
          .outputs = {{bounds_, mask_.format(), mask_.metadata()}},
          .work = work,
          .device_scratch_bytes = part_bytes * growth + (falloff_.endless ? 0 : 2 * entry_bytes),
          .block = {falloff_.endless ? bounds_.width : side, falloff_.endless ? bounds_.height : side, 1}};
}

Region Sweep::needs(std::size_t /*input*/, const Region& output) const {
  const std::int64_t above = falloff_.endless ? bounds_.height : falloff_.rows();
  const auto left = static_cast<std::int64_t>(std::ceil(slope_ * static_cast<double>(above)));
  Region reached = output.grown(pixels_of_beam, 0);
  reached.x -= left;
  reached.width += left;
  reached.y -= above;
  reached.height += above;
  return intersection(reached, mask_.bounds());
}

std::int64_t Sweep::queue_capacity(const Region& input) const {
  // Only rows that cast a shadow are queued, and a slanting beam soon leaves a narrow mask by its side.
  auto rows = static_cast<double>(std::min(falloff_.rows(), input.height));
  if (slope_ > 0) rows = std::min(rows, static_cast<double>(input.width + pixels_of_beam) / slope_ + 2);
  return static_cast<std::int64_t>(rows) + 1;
}

void Sweep::cl_process(ClJob& job) const {
  const Region out = job.region(), in = needs(0, out);
  const Beams beams{slope_, in, out};
  const ClLaunch for_pixels{.source = kernels::long_shadow,
                            .kernel = beams.count == 0 ? "clear_shadow" : "add_parts",
                            .items = {out.width, out.height, out.depth}};
  if (beams.count == 0) return job.launch(for_pixels);

  const KernelSweep sweep{.beams = static_cast<std::int32_t>(beams.count),
                          .crossings = static_cast<std::int32_t>(beams.rows.size()),
                          .capacity = static_cast<std::int32_t>(queue_capacity(in)),
                          .rows = static_cast<std::int32_t>(falloff_.rows()),
                          .endless = falloff_.endless ? 1 : 0,
                          .last_row = falloff_.last_row,
                          .faintest = faintest};
  const std::array<std::int32_t, 6> box =
      std::apply([](auto... sizes) { return std::array{static_cast<std::int32_t>(sizes)...}; },
                 std::tuple{in.x, in.y, in.z, in.width, in.height, in.depth});
  const ClBuffer crossings = job.upload(std::as_bytes(std::span{beams.rows}));
  const ClBuffer parts = job.scratch(out.pixels() * pixels_of_beam * sizeof(float));
  const std::int64_t entries = beams.count * sweep.capacity * out.depth;
  job.launch({.source = kernels::long_shadow, .kernel = "follow_beams", .items = {beams.count, 1, out.depth}},
             {sweep, box, crossings, job.table(std::as_bytes(std::span{falloff_.shares})),
              job.scratch(entries * sizeof(Rays)), job.scratch(entries * sizeof(std::int32_t)), parts});
  job.launch(for_pixels, {sweep, box, crossings, parts});
}

}  // namespace kiln::shadow
