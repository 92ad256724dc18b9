#include "engine/compute/area_computation.hpp"

#include "engine/compute/gather.hpp"
#include "engine/compute/output_writer.hpp"
#include "engine/hash.hpp"
#include "engine/opencl/device_job.hpp"
#include "engine/opencl/preludes.hpp"
#include "engine/tiles/edges.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <typeinfo>

namespace kiln {
namespace {

/// The Job that an area op's `process` gets: the floats of one piece, and scratch memory.
class CpuJob final : public Job {
public:
  explicit CpuJob(Simd simd) : simd_(simd) {}

  const ConstFloats& input(std::size_t index) const override { return inputs.at(index); }
  const Floats& output(std::size_t index) const override { return outputs.at(index); }
  Simd simd() const override { return simd_; }
  std::span<float> scratch(std::size_t floats) override { return {memory.floats(floats), floats}; }

  std::vector<ConstFloats> inputs;
  std::vector<Floats> outputs;
  Scratch memory;

private:
  Simd simd_;
};

void store_floats(const Floats& from, const Pixels& to, Converter convert, Scratch& scratch) {
  const OutputWriter writer{to, scratch};
  for (std::int64_t z = from.region.z; z < from.region.back(); ++z) {
    for (std::int64_t y = from.region.y; y < from.region.bottom(); ++y) {
      writer.convert(convert, reinterpret_cast<const std::byte*>(from.row(y, z)), to.at(from.region.x, y, z),
                     from.region.width);
    }
  }
}

/// An area op, and the conversions of its inputs and outputs.
class AreaComputation final : public Computation {
public:
  AreaComputation(std::shared_ptr<const AreaOp> op, std::vector<AreaInput> inputs, std::vector<AreaOutput> outputs,
                  const Traits& traits)
      : op_(std::move(op)), inputs_(std::move(inputs)), outputs_(std::move(outputs)) {
    traits_ = traits;
    traits_.work *= outputs_.front().computed.channels();
    kernel_size_ = std::ilogb(traits.work);
    for (const AreaInput& input : inputs_) {
      readings_.emplace_back(input.stored, input.wanted);
      traits_.channels = std::max(traits_.channels, input.wanted.channels());
      traits_.work += readings_.back().work();
    }
    writings_.reserve(outputs_.size());
    for (const AreaOutput& output : outputs_) {
      writings_.emplace_back(output.computed, output.stored);
      traits_.channels = std::max(traits_.channels, output.computed.channels());
      traits_.work += writings_.back().work();
    }
  }

  std::uint64_t signature() const override {
    const AreaOp& op = *op_;
    return hashed(hashed(hashed(kernel_size_, typeid(op).name()), traits_.volumetric ? 1 : 0), prelude().text);
  }

  std::size_t input_count() const override { return inputs_.size(); }

  Region needs(std::size_t input, const Region& output) const override { return op_->needs(input, output); }

  Region footprint(std::size_t input, const Region& output) const override {
    return edge_footprint(needs(input, output), inputs_[input].bounds, inputs_[input].edge);
  }

  void run_on_cpu(const Piece& piece, Simd simd) const override {
    CpuJob job{simd};
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      job.inputs.push_back(
          gather(piece.inputs[i], needs(i, piece.region), inputs_[i].edge, readings_[i], simd, job.memory));
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const Region region = output_region(i, piece);
      job.outputs.push_back(writings_[i].is_copy()
                                ? as_floats(piece.outputs[i].pixels.part(region))
                                : scratch_floats(region, outputs_[i].computed.channels(), job.memory));
    }
    op_->process(job);
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      if (!writings_[i].is_copy())
        store_floats(job.outputs[i], piece.outputs[i].pixels, {writings_[i], simd, job.memory}, job.memory);
    }
  }

  void run_on_device(const Piece& piece, DeviceSession& session) const override {
    DeviceJob job{session, prelude()};
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      job.bind_input(piece.inputs[i], footprint(i, piece.region), inputs_[i].stored);
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i) job.bind_output(piece.outputs[i], output_region(i, piece));
    op_->cl_process(job);
    job.finish();
  }

private:
  Region output_region(std::size_t output, const Piece& piece) const {
    return in_proportion(piece.region, outputs_.front().bounds, outputs_[output].bounds);
  }

  const GeneratedCode& prelude() const {
    const std::scoped_lock lock{mutex_};
    if (prelude_) return *prelude_;
    KernelImages images;
    for (const AreaInput& input : inputs_) images.inputs.push_back({input.stored, input.wanted, input.edge});
    for (const AreaOutput& output : outputs_) images.outputs.push_back({output.stored, output.computed});
    prelude_ = prelude_for(images);
    return *prelude_;
  }

  std::shared_ptr<const AreaOp> op_;
  std::vector<AreaInput> inputs_;
  std::vector<AreaOutput> outputs_;
  /// The conversions of the inputs, and those of the outputs.
  std::vector<Conversion> readings_, writings_;
  /// The binary logarithm of the op's work. Ops build different kernels for different sizes, so this goes into the
  /// signature as an estimate of the size.
  int kernel_size_ = 0;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const GeneratedCode> prelude_;
};

}  // namespace

std::shared_ptr<const Computation> area_computation(std::shared_ptr<const AreaOp> op, std::vector<AreaInput> inputs,
                                                    std::vector<AreaOutput> outputs,
                                                    const Computation::Traits& traits) {
  return std::make_shared<AreaComputation>(std::move(op), std::move(inputs), std::move(outputs), traits);
}

}  // namespace kiln
