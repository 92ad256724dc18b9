#pragma once

#include <kiln/engine/area_op.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln {

/// One piece of a RowOp's work on the CPU, valid until `process_rows()` returns. Only the engine implements it.
class RowJob {
public:
  /// The part of the output to fill. It has one slice.
  virtual const Region& region() const = 0;
  /// As in Job.
  virtual Simd simd() const = 0;
  virtual std::span<float> scratch(std::size_t floats) = 0;

  /// Returns a row of what `AreaOp::needs` asked for, converted and extended. If the input is stored as those floats,
  /// the result points into it. Otherwise the row is made in `spare`, which must have room for it.
  virtual const float* read(std::int64_t y, float* spare) = 0;
  /// The memory from which `read` takes most of that row, so that the op can prefetch it. It may be empty.
  virtual std::span<const std::byte> source_of(std::int64_t y) = 0;
  /// Returns where best to compute a row of the region: in the output if that takes floats as they are, or in `spare`.
  virtual float* place_for(std::int64_t y, float* spare) = 0;
  /// Stores a row of the region, wherever it was computed. Every row must be written once.
  virtual void write(std::int64_t y, const float* row) = 0;

protected:
  ~RowJob() = default;
};

/// An area op that streams on the CPU: it reads its one input and writes its one output a row at a time, and keeps
/// only the rows that it still needs. A row is then converted, filtered and stored while it is in the nearest caches.
/// That pays for an op that does so little arithmetic that memory limits it. It cannot be volumetric.
class RowOp : public AreaOp {
public:
  /// Fills the job's region. The engine calls it in place of `process()`.
  virtual void process_rows(RowJob& job) const = 0;

private:
  void process(Job& /*job*/) const final {}
};

}  // namespace kiln
