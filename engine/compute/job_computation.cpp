#include "engine/compute/job_computation.hpp"

#include "engine/compute/cpu_job.hpp"
#include "engine/compute/gather.hpp"
#include "engine/compute/gather_plan.hpp"
#include "engine/compute/pieces.hpp"
#include "engine/hash.hpp"
#include "engine/opencl/device_job.hpp"
#include "engine/tiles/edges.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

/// The budget does not cover a few MiB for each thread.
double counted_if_large(double bytes) {
  constexpr double uncounted_bytes = 16 << 20;
  return bytes > uncounted_bytes ? bytes : 0;
}

}  // namespace

Region JobLayout::least_job() const {
  const auto side = [&](std::size_t axis) { return block_rule == BlockRule::may_be_cut ? 1 : block.at(axis); };
  return intersection(whole_along(uncut, {bounds.x, bounds.y, bounds.z, side(0), side(1), side(2)}, bounds), bounds);
}

JobComputation::JobComputation(std::vector<AreaInput> inputs, const JobLayout& layout)
    : inputs_(std::move(inputs)), layout_(layout) {
  const Region& bounds = layout.bounds;
  traits_ = {.volumetric = layout.volumetric,
             .work = layout.work,
             .uncut = layout.uncut,
             .first_block = {bounds.x, bounds.y, bounds.z, layout.block[0], layout.block[1], layout.block[2]},
             .block_rule = layout.block_rule,
             .reads_areas = true};
  for (const AreaInput& input : inputs_) {
    traits_.work += readings_.emplace_back(input.stored, input.wanted).work();
    traits_.channels = std::max(traits_.channels, input.wanted.channels());
  }
}

Region JobComputation::needs(std::size_t input, const Region& part) const {
  if (input >= inputs_.size()) return summary_bounds;
  return needs_of_op(input, whole_along(layout_.uncut, part, layout_.bounds));
}

Region JobComputation::footprint(std::size_t input, const Region& part) const {
  if (input >= inputs_.size()) return summary_bounds;
  return edge_footprint(needs(input, part), inputs_[input].bounds, inputs_[input].edge);
}

WorkingMemory JobComputation::working_memory(const Region& tile, bool on_device, bool may_share) const {
  return on_device ? device_memory(tile) : host_memory(tile, may_share);
}

std::vector<KernelImages::Image> JobComputation::kernel_inputs() const {
  std::vector<KernelImages::Image> images;
  images.reserve(inputs_.size());
  for (const AreaInput& input : inputs_)
    images.push_back({input.stored, input.wanted, input.edge, input.is_mirrored_once});
  return images;
}

std::uint64_t JobComputation::signature_of(const std::type_info& op, const KernelCode& code) const {
  // Ops build different kernels for different sizes, so the magnitude of the op's work stands for the size.
  return hashed(hashed(hashed(std::ilogb(layout_.work), op.name()), layout_.volumetric ? 1 : 0), code.get().text);
}

void JobComputation::for_each_cpu_job(const TileWork& work, const CpuSession& session,
                                      const std::function<void(CpuJob&)>& run) const {
  const GatherPlan plan{*this, work.region, session.may_share};
  Scratch shared_memory;
  std::vector<ConstFloats> shared;
  shared.reserve(inputs_.size());
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    shared.push_back(gather_on_all_threads(work.inputs[i], plan.shared(i), inputs_[i].edge, readings_[i], session.simd,
                                           shared_memory));
  }
  const bool is_lone = is_lone_job(plan);
  const auto gather_own = is_lone ? gather_on_all_threads : gather;
  parallel_for(plan.pieces().size(), [&](std::size_t piece) {
    CpuJob job{plan.pieces().tile(piece), work.inputs.subspan(inputs_.size(), layout_.summaries), session.simd,
               is_lone ? &session.pool : session.large_scratch};
    job.is_lone = is_lone;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const Region& needed = plan.needs(i, piece);
      job.inputs.push_back(
          plan.shared(i).empty() || needed.empty()
              ? gather_own(work.inputs[i], needed, inputs_[i].edge, readings_[i], session.simd, job.memory)
              : part_of(shared[i], needed));
    }
    run(job);
  });
}

void JobComputation::bind_inputs(DeviceJob& job, const TileWork& work) const {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    job.bind_input(work.inputs[i], footprint(i, work.region), inputs_[i].stored);
  }
  job.bind_summaries(work.inputs.subspan(inputs_.size(), layout_.summaries));
}

bool JobComputation::is_lone_job(const GatherPlan& plan) const {
  const bool is_only_block = traits_.first_block.contains(layout_.bounds);
  return plan.pieces().size() == 1 && (traits_.has_whole_jobs() || traits_.in_order || is_only_block);
}

double JobComputation::host_scratch(const Region& job) const {
  return layout_.host_scratch_bytes == 0 ? 0 : scratch_basis(job) * static_cast<double>(layout_.host_scratch_bytes);
}

WorkingMemory JobComputation::device_memory(const Region& tile) const {
  if (layout_.device_scratch_bytes == 0) return {};
  const Grid jobs =
      layout_.block_rule == BlockRule::one_per_job ? cpu_pieces(*this, tile) : Grid{tile, extent_of(tile)};
  double pixels = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) pixels = std::max(pixels, scratch_basis(jobs.tile(i)));
  const double bytes = pixels * static_cast<double>(layout_.device_scratch_bytes);
  return {.bytes = bytes, .largest_buffer = pixels > most_device_tile_pixels ? HUGE_VAL : bytes};
}

WorkingMemory JobComputation::host_memory(const Region& tile, bool may_share) const {
  const auto bytes_of = [&](double pixels) { return pixels * traits_.channels * sizeof(float); };
  double as_one_job = unconverted_bytes(tile) + host_scratch(tile);
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    as_one_job += bytes_of_scratch_floats(needs(i, tile), inputs_[i].wanted.channels());
  }
  if (counted_if_large(as_one_job) == 0) return {};

  const GatherPlan plan{*this, tile, may_share};
  if (is_lone_job(plan)) return {.bytes = as_one_job};
  double of_a_job = 0;
  for (std::size_t i = 0; i < plan.pieces().size(); ++i) {
    const Region job = plan.pieces().tile(i);
    of_a_job = std::max(of_a_job, unconverted_bytes(job) + host_scratch(job));
  }
  return {.bytes = counted_if_large(bytes_of(plan.shared_pixels())),
          .bytes_per_thread = counted_if_large(bytes_of(plan.most_pixels_of_a_piece()) + of_a_job)};
}

}  // namespace kiln
