#pragma once

#include "engine/compute/computation.hpp"
#include "engine/opencl/kernel_code.hpp"
#include "engine/pixels/converter.hpp"

#include <kiln/engine/wire.hpp>

#include <functional>
#include <typeinfo>
#include <vector>

namespace kiln {

class CpuJob;
class DeviceJob;
class GatherPlan;

/// One image that an op reads: its bounds, its format in memory, the format that the op wants, and its edge rule.
struct AreaInput {
  Region bounds;
  Format stored, wanted;
  Edge edge = Edge::none;
  /// See `KernelInput::is_mirrored_once`.
  bool is_mirrored_once = false;
};

/// What an AreaLayout and a ReductionLayout both say about an op's jobs.
struct JobLayout {
  /// The pixels that the jobs can cover: the bounds of an area op's first output, or of a reduction's first input.
  Region bounds;
  bool volumetric = false;
  /// The arithmetic for each pixel, over all its channels.
  double work = 1;
  std::size_t device_scratch_bytes = 0, host_scratch_bytes = 0;
  std::array<bool, 3> uncut{};
  Extent block{};
  BlockRule block_rule = BlockRule::may_be_cut;
  std::size_t summaries = 0;

  /// The least that a job can cover, at the corner of the bounds.
  Region least_job() const;
};

/// What an area op and a ReductionOp have in common: their work is cut into jobs, and each job is given images as
/// floats, summaries and scratch memory. The first inputs of the computation are those images, and the summaries
/// follow.
class JobComputation : public Computation {
public:
  std::size_t sizing_inputs() const override { return inputs_.size(); }
  Region needs(std::size_t input, const Region& part) const override;
  Region footprint(std::size_t input, const Region& part) const override;
  WorkingMemory working_memory(const Region& tile, bool on_device, bool may_share) const override;

protected:
  JobComputation(std::vector<AreaInput> inputs, const JobLayout& layout);

  /// The op's own `needs`.
  virtual Region needs_of_op(std::size_t input, const Region& part) const = 0;
  /// The bytes of floats that a job on the CPU holds until they are converted and stored.
  virtual double unconverted_bytes(const Region& /*job*/) const { return 0; }

  /// The images and the summaries together.
  std::size_t own_inputs() const { return inputs_.size() + layout_.summaries; }
  std::vector<KernelImages::Image> kernel_inputs() const;
  std::uint64_t signature_of(const std::type_info& op, const KernelCode& code) const;

  /// Gathers the inputs of each job of a tile, and calls `run` with it, on all threads.
  void for_each_cpu_job(const TileWork& work, const CpuSession& session, const std::function<void(CpuJob&)>& run) const;
  void bind_inputs(DeviceJob& job, const TileWork& work) const;

  std::vector<AreaInput> inputs_;
  /// The conversion of each image to the format that the op wants.
  std::vector<Conversion> readings_;
  JobLayout layout_;

private:
  /// Whether a tile is one job that cannot be cut, and so may be as large as the image. All threads then work on that
  /// job, and its memory counts once, for its task, rather than for each thread.
  bool is_lone_job(const GatherPlan& plan) const;
  /// The pixels for each of which the op takes scratch memory.
  double scratch_basis(const Region& part) const { return volume_of(inputs_.empty() ? part : needs(0, part)); }
  double host_scratch(const Region& job) const;
  WorkingMemory device_memory(const Region& tile) const;
  WorkingMemory host_memory(const Region& tile, bool may_share) const;
};

}  // namespace kiln
