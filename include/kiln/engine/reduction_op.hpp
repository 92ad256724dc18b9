#pragma once

#include <kiln/engine/area_op.hpp>

#include <any>
#include <array>
#include <memory>
#include <vector>

namespace kiln {

/// The state of one run of a ReductionOp. Its jobs have inputs, scratch and summaries, and no outputs. All the jobs of
/// a run are on one device, and each pixel is in exactly one of them. The result may not depend on how they are cut.
class Accumulator {
public:
  virtual ~Accumulator() = default;

  /// Takes in the pixels of `Job::region`. It is called from many threads at once, unless `ReductionLayout::in_order`.
  virtual void process(Job& job) = 0;
  /// The same on an OpenCL device, where calls never overlap. The job's buffers last only for the call, so it
  /// downloads what it needs to keep. Its kernels have `load()` and `JOB`, and no `store()`.
  virtual void cl_process(ClJob& job) = 0;

  /// Returns the summary. It is called once, after the last job, and may use `parallel_for`. An empty image has no job.
  virtual std::any finish() = 0;
  /// About how much memory the summary will take, which the tile cache counts. It is asked just before `finish()`.
  virtual std::size_t bytes() const = 0;
};

/// What a ReductionOp reads, and how its work may be cut into jobs.
struct ReductionLayout {
  /// At least one, in the order of `Job::input`. The jobs together cover the bounds of the first, which must be finite.
  std::vector<Reading> inputs{};
  /// Any number, in the order of `Job::summary`. The op's jobs wait for them.
  std::vector<Summary> summaries{};
  /// Roughly how many arithmetic operations one sample of the first input costs.
  double work = 1;
  /// These two are as in AreaLayout.
  bool volumetric = false, integers_as_bits = false;
  /// The jobs form one grid, and come one at a time, in the order z, y, x. Such a job may use `parallel_for`. It is not
  /// cut by its `work`, so an op that does much for each pixel should set `block` too.
  bool in_order = false;
  /// The axes along which every job covers the whole of the first input.
  std::array<bool, 3> uncut{};
  /// If set, each job is exactly one such block, on either device and whatever the size of tiles. Blocks lie side by
  /// side from the corner of the first input's bounds, which cut the last ones short.
  std::array<std::int64_t, 3> block{};
  /// The most that a job takes from its `scratch`, for each pixel that it needs of its first input.
  std::size_t host_scratch_bytes = 0, device_scratch_bytes = 0;
  /// The host memory that the accumulator, and then the summary, takes however the jobs are cut, as far as that is
  /// known ahead. It counts against the budget.
  std::size_t state_bytes = 0;
  /// If false, the op always runs on the CPU, and `Accumulator::cl_process` is never called.
  bool opencl = true;
};

/// A reduction that is written by hand, for results that Reduction's folds cannot give, such as a table of unknown
/// length. `Expansion::add_summary` adds one.
class ReductionOp {
public:
  virtual ~ReductionOp() = default;

  /// Asked once, when the op is added.
  virtual ReductionLayout layout() const = 0;

  /// The part of an input that a job reads to look at this part of the first. It is as `AreaOp::needs`.
  virtual Region needs(std::size_t /*input*/, const Region& part) const { return part; }

  /// Begins a run. There may be several, also at once, and a run may be abandoned. The op outlives them all.
  virtual std::unique_ptr<Accumulator> start() const = 0;
};

}  // namespace kiln
