#pragma once

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/cl_job.hpp>
#include <kiln/engine/simd.hpp>
#include <kiln/engine/view.hpp>
#include <kiln/engine/wire.hpp>

#include <any>
#include <array>
#include <span>
#include <vector>

namespace kiln {

/// One piece of the work of an AreaOp or a ReductionOp on the CPU, valid until `process()` returns. Only the engine
/// implements it.
class Job {
public:
  /// Covers exactly what `AreaOp::needs` asked for, already converted and extended.
  virtual const ConstFloats& input(std::size_t index = 0) const = 0;
  /// Every pixel of it must be written or filled.
  virtual const Floats& output(std::size_t index = 0) const = 0;
  /// The instructions to use.
  virtual Simd simd() const = 0;
  /// Uninitialised memory, aligned to 64 bytes, that lasts until `process()` returns.
  virtual std::span<float> scratch(std::size_t floats) = 0;
  /// Gives all pixels in a part of the first output the same samples. The engine then converts one pixel to the stored
  /// format, and not each. The op must not read, write or fill that part in any other way.
  virtual void fill(const Region& part, std::span<const float> pixel) = 0;
  /// The pixels that the job is to fill, or for a ReductionOp to look at.
  virtual Region region() const = 0;
  /// What `Accumulator::finish` returned for one of the layout's `summaries`. Other jobs read it at the same time.
  virtual const std::any& summary(std::size_t index = 0) const = 0;

protected:
  ~Job() = default;
};

/// What an area op reads and writes.
struct AreaLayout {
  /// Any number, in the order of `Job::input`.
  std::vector<Reading> inputs{};
  /// The op writes floats with the channels, light and alpha of each format; the engine stores them in its type.
  /// Work is divided over the first output. A job that covers [a, b) of its n pixels along an axis covers
  /// [a m / n, b m / n), rounded down, of an output that has m; so the first must be the smallest.
  std::vector<ImageInfo> outputs;
  /// Whether `process()` takes several slices at once.
  bool volumetric = false;
  /// Roughly how many arithmetic operations one sample of the first output costs; a multiply-add is one.
  /// The engine keeps jobs short by this figure, and a cancelled render stops between them.
  double work = 1;
  /// The most that `cl_process()` takes from `ClJob::scratch`, for each pixel that it needs of its first input.
  std::size_t device_scratch_bytes = 0;
  /// Every output pixel is a copy of a pixel of the one input, or zero, and the op does no arithmetic on samples.
  /// Where input and output have one format, even samples that a float cannot hold then arrive bit for bit.
  bool only_moves_samples = false;
  /// The axes, of x, y and z, along which every job covers the whole of the first output, on any device and whatever
  /// region is rendered. With `{true, false, false}` a job has whole rows. An uncut z makes the op volumetric.
  std::array<bool, 3> uncut{};
  /// For an op that computes a whole block however little of it a job covers, as an FFT does: the size of its blocks,
  /// which lie side by side from the corner of the first output's bounds. A Job lies within one, and a ClJob may have
  /// many. They are cut only by the side of a region, by a forced tile, and along z if memory is short. If the op has
  /// an uncut axis too, which its blocks must span, then only the side of a region cuts them.
  std::array<std::int64_t, 3> block{};
  /// Like `device_scratch_bytes`, for what `process()` takes from `Job::scratch`; a few MiB need not be declared. For
  /// an op that has no input, both count the pixels of the job.
  std::size_t host_scratch_bytes = 0;
  /// Any number, in the order of `Job::summary`. The op's jobs wait for them.
  std::vector<Summary> summaries{};
  /// Inputs that are stored as u32 or i32 and read in that same format, and outputs of those types, pass bit for bit in
  /// the memory of the floats. Use `std::bit_cast`, or `as_uint()` and `as_float()` in a kernel. Other images are
  /// converted as usual.
  bool integers_as_bits = false;
};

/// An op whose CPU and OpenCL code are written by hand. Its constructor prepares whatever all jobs share.
///
/// It sees no threads, tiles, edges or transfers, but owes the law: a pixel's value may not depend on which job it
/// falls in. The const functions are called from many threads at once.
class AreaOp {
public:
  virtual ~AreaOp() = default;

  /// Asked once, when the op is added.
  virtual AreaLayout layout() const = 0;

  /// The part of an input that this part of the first output depends on; it may reach outside the input's bounds.
  /// The answer for a region must contain the answer for each of its parts. It may be as large as the whole input:
  /// jobs that need much the same pixels share them.
  virtual Region needs(std::size_t /*input*/, const Region& output) const { return output; }

  /// Fills the job's outputs. Whatever it throws ends the render, with a message that names the node. An op whose jobs
  /// are few and large, because of uncut axes or blocks, should use `parallel_for` within each.
  virtual void process(Job& job) const = 0;

  /// Launches kernels that fill the job's region. An op that leaves this out always runs on the CPU.
  virtual void cl_process(ClJob& /*job*/) const {}
};

}  // namespace kiln
