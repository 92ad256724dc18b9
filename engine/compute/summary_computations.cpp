#include "engine/compute/summary_computations.hpp"

#include "engine/compute/cpu_job.hpp"
#include "engine/compute/pieces.hpp"
#include "engine/opencl/device_job.hpp"

#include <stdexcept>

namespace kiln {
namespace {

std::shared_ptr<Accumulator> started(const ReductionOp& op) {
  std::shared_ptr<Accumulator> accumulator = op.start();
  if (!accumulator) throw std::logic_error("the start() of its ReductionOp returns no Accumulator");
  return accumulator;
}

Accumulator& accumulator_in(const Tile& tile) { return *static_cast<Accumulator*>(tile.memory.get()); }

/// Shows each tile of an image to the accumulator.
class SummaryAccumulation final : public JobComputation {
public:
  SummaryAccumulation(const SummaryShape& shape, std::vector<AreaInput> inputs)
      : JobComputation(std::move(inputs), shape.jobs), op_(shape.op) {
    traits_.in_order = shape.in_order;
    traits_.object_bytes = shape.state_bytes;
  }

  std::uint64_t signature() const override {
    const ReductionOp& op = *op_;
    return signature_of(typeid(op), code_);
  }

  std::shared_ptr<void> new_object() const override { return started(*op_); }

  void run_on_cpu(const TileWork& work, const CpuSession& session) const override {
    for_each_cpu_job(work, session, [&](CpuJob& job) { accumulator_in(work.outputs.front()).process(job); });
  }

  void run_on_device(const TileWork& work, DeviceSession& session) const override {
    DeviceJob job{session, code_.get()};
    bind_inputs(job, work);
    job.for_each_piece(device_pieces(*this, work.region, session.device.info()), [&](const Region& piece) {
      job.bind_region(piece);
      accumulator_in(work.outputs.front()).cl_process(job);
    });
  }

private:
  Region needs_of_op(std::size_t input, const Region& part) const override { return op_->needs(input, part); }

  std::shared_ptr<const ReductionOp> op_;
  KernelCode code_{{.inputs = kernel_inputs(), .has_job_region = true}};
};

/// Turns the accumulator into a HeldSummary.
class SummaryResult final : public Computation {
public:
  explicit SummaryResult(const SummaryShape& shape) : op_(shape.op), covered_(shape.jobs.bounds) {
    traits_.object_bytes = shape.state_bytes;
  }

  std::uint64_t signature() const override { return 0; }
  std::size_t sizing_inputs() const override { return 0; }
  Region needs(std::size_t /*input*/, const Region& /*output*/) const override { return covered_; }
  Region footprint(std::size_t /*input*/, const Region& /*output*/) const override { return covered_; }
  std::shared_ptr<void> new_object() const override { return std::make_shared<HeldSummary>(); }

  void run_on_cpu(const TileWork& work, const CpuSession& /*session*/) const override {
    const std::shared_ptr<Accumulator> unused = work.inputs.empty() ? started(*op_) : nullptr;
    Accumulator& accumulator = unused ? *unused : accumulator_in(work.inputs.front().tile(0));
    HeldSummary& summary = summary_in(work.outputs.front());
    summary.bytes = accumulator.bytes();
    summary.value = accumulator.finish();
  }

  void run_on_device(const TileWork& /*work*/, DeviceSession& /*session*/) const override {
    throw std::logic_error("a summary is finished on the host");
  }

private:
  std::shared_ptr<const ReductionOp> op_;
  Region covered_;
};

}  // namespace

std::shared_ptr<const Computation> summary_accumulation(const SummaryShape& shape, std::vector<AreaInput> inputs) {
  return std::make_shared<SummaryAccumulation>(shape, std::move(inputs));
}

std::shared_ptr<const Computation> summary_result(const SummaryShape& shape) {
  return std::make_shared<SummaryResult>(shape);
}

}  // namespace kiln
