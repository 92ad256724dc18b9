#include "engine/compute/area_computation.hpp"

#include "engine/compute/cpu_job.hpp"
#include "engine/compute/gather.hpp"
#include "engine/compute/pieces.hpp"
#include "engine/compute/result_writer.hpp"
#include "engine/opencl/device_job.hpp"

#include <kiln/engine/parallel.hpp>
#include <kiln/engine/row_op.hpp>

#include <algorithm>
#include <iterator>

namespace kiln {
namespace {

/// The RowJob that a row op gets. It gathers each row of the input when that is asked for.
class CpuRowJob final : public RowJob {
public:
  CpuRowJob(const Region& region, const Region& needed, RowGatherer& input, ResultWriter& output, Simd simd,
            Scratch& memory)
      : region_(region), needed_(needed), input_(input), output_(output), simd_(simd), memory_(memory) {}

  const Region& region() const override { return region_; }
  Simd simd() const override { return simd_; }
  std::span<float> scratch(std::size_t floats) override { return {memory_.floats(floats), floats}; }

  const float* read(std::int64_t y, float* spare) override {
    if (!is_needed(y)) throw Error("it reads a row that its needs() did not ask for");
    return input_.row(y, needed_.z, spare);
  }

  std::span<const std::byte> source_of(std::int64_t y) override {
    return is_needed(y) ? input_.stored(y, needed_.z) : std::span<const std::byte>{};
  }

  float* place_for(std::int64_t y, float* spare) override { return output_.place_for(output_row(y), spare); }
  void write(std::int64_t y, const float* row) override { output_.write(output_row(y), row); }

private:
  bool is_needed(std::int64_t y) const { return !needed_.empty() && y >= needed_.y && y < needed_.bottom(); }

  Region output_row(std::int64_t y) const {
    if (y < region_.y || y >= region_.bottom()) throw Error("it writes a row outside its job");
    return {region_.x, y, region_.z, region_.width, 1, 1};
  }

  Region region_, needed_;
  RowGatherer& input_;
  ResultWriter& output_;
  Simd simd_;
  Scratch& memory_;
};

/// An area op, the conversions of its inputs, and the conversions or point ops that its outputs pass through.
class AreaComputation final : public JobComputation {
public:
  explicit AreaComputation(AreaWork area)
      : JobComputation(std::move(area.inputs), area.jobs),
        op_(std::move(area.op)),
        outputs_(std::move(area.outputs)),
        points_(std::move(area.points)) {
    if (row_op_ != nullptr && (own_inputs() != 1 || inputs_.empty() || outputs_.size() != 1 || layout_.volumetric)) {
      throw Error("a RowOp must have one input and one output, and cannot be volumetric");
    }
    for (const AreaOutput& output : outputs_) {
      traits_.channels = std::max(traits_.channels, output.computed.channels());
      traits_.work +=
          points_ ? points_->program().work() : writings_.emplace_back(output.computed, output.stored).work();
    }
  }

  std::uint64_t signature() const override {
    const AreaOp& op = *op_;
    return signature_of(typeid(op), code_);
  }

  Region needs(std::size_t input, const Region& output) const override {
    return input < own_inputs() ? JobComputation::needs(input, output)
                                : points_->needs(input - own_inputs() + 1, output);
  }

  Region footprint(std::size_t input, const Region& output) const override {
    return input < own_inputs() ? JobComputation::footprint(input, output)
                                : points_->footprint(input - own_inputs() + 1, output);
  }

  WorkingMemory working_memory(const Region& tile, bool on_device, bool may_share) const override {
    return JobComputation::working_memory(tile, on_device, may_share && row_op_ == nullptr);
  }

  void run_on_cpu(const TileWork& work, const CpuSession& session) const override {
    Destination destination{.tiles = work.outputs, .simd = session.simd};
    if (points_) {
      // The first image of the point ops is the op's result, which they are given row by row.
      destination.inputs_of_points.emplace_back();
      std::ranges::copy(work.inputs.subspan(own_inputs()), std::back_inserter(destination.inputs_of_points));
      destination.constants = points_->constants(destination.inputs_of_points);
    }
    if (row_op_ == nullptr) return for_each_cpu_job(work, session, [&](CpuJob& job) { run_job(job, destination); });
    const Grid pieces = cpu_pieces(*this, work.region);
    parallel_for(pieces.size(),
                 [&](std::size_t i) { stream_piece(work.inputs.front(), pieces.tile(i), destination, session); });
  }

  void run_on_device(const TileWork& work, DeviceSession& session) const override {
    DeviceJob job{session, code_.get()};
    bind_inputs(job, work);
    if (points_) points_->bind(job, 1, work.inputs.subspan(own_inputs()), work.region);
    job.for_each_piece(device_pieces(*this, work.region, session.device.info()), [&](const Region& piece) {
      for (std::size_t i = 0; i < outputs_.size(); ++i) job.bind_output(work.outputs[i], output_region(i, piece));
      op_->cl_process(job);
    });
  }

private:
  /// What all the pieces of a tile on the CPU need in order to store their results.
  struct Destination {
    std::span<const Tile> tiles;
    Simd simd;
    std::vector<TiledImage> inputs_of_points;
    std::vector<float> constants;
  };

  Region needs_of_op(std::size_t input, const Region& part) const override { return op_->needs(input, part); }

  double unconverted_bytes(const Region& job) const override {
    // Only uncut axes and blocks can make a job large.
    if (!traits_.has_whole_jobs() && traits_.first_block.empty()) return 0;
    double bytes = 0;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      if (!is_written_in_place(i))
        bytes += bytes_of_scratch_floats(output_region(i, job), outputs_[i].computed.channels());
    }
    return bytes;
  }

  void run_job(CpuJob& job, const Destination& destination) const {
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const Region region = output_region(i, job.region());
      job.outputs.push_back(is_written_in_place(i)
                                ? as_floats(destination.tiles[i].pixels.part(region))
                                : scratch_floats(region, outputs_[i].computed.channels(), job.memory));
    }
    op_->process(job);

    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      FlatAreas flat_areas = i == 0 ? std::move(job.flat_areas) : FlatAreas{};
      if (is_written_in_place(i)) {
        flat_areas.write_into(job.outputs[i]);
      } else if (job.is_lone && flat_areas.empty() && !job.outputs[i].region.empty()) {
        store_on_all_threads(i, job.outputs[i], destination);
      } else {
        writer_of(i, destination, job.memory).write(job.outputs[i], flat_areas, job.memory);
      }
    }
  }

  void store_on_all_threads(std::size_t output, const Floats& floats, const Destination& destination) const {
    const Grid bands = bands_for_threads(floats.region);
    parallel_for(bands.size(), [&](std::size_t band) {
      Scratch memory;
      FlatAreas none;
      writer_of(output, destination, memory).write(part_of(floats, bands.tile(band)), none, memory);
    });
  }

  void stream_piece(const TiledImage& image, const Region& piece, const Destination& destination,
                    const CpuSession& session) const {
    Scratch memory{session.large_scratch};
    const Region needed = needs(0, piece);
    RowGatherer input{image, axes_of(needed)[0], inputs_.front().edge, readings_.front(), session.simd, memory};
    ResultWriter output = writer_of(0, destination, memory);
    CpuRowJob job{piece, needed, input, output, session.simd, memory};
    row_op_->process_rows(job);
  }

  ResultWriter writer_of(std::size_t output, const Destination& to, Scratch& memory) const {
    const Pixels& pixels = to.tiles[output].pixels;
    if (points_) return {*points_, to.inputs_of_points, to.constants, pixels, to.simd, memory};
    return {writings_[output], pixels, to.simd, memory};
  }

  bool is_written_in_place(std::size_t output) const { return !points_ && writings_[output].is_copy(); }

  Region output_region(std::size_t output, const Region& piece) const {
    return in_proportion(piece, layout_.bounds, outputs_[output].bounds);
  }

  KernelImages kernel_images() const {
    KernelImages images{.inputs = kernel_inputs()};
    for (const AreaOutput& output : outputs_) images.outputs.push_back({output.stored, output.computed});
    return images;
  }

  std::shared_ptr<const AreaOp> op_;
  std::vector<AreaOutput> outputs_;
  std::optional<FusedProgram> points_;
  /// The op, if it streams rows.
  const RowOp* row_op_ = dynamic_cast<const RowOp*>(op_.get());
  /// The conversions of the outputs, unless point ops follow.
  std::vector<Conversion> writings_;
  KernelCode code_{kernel_images(), points_ ? &points_->program() : nullptr};
};

}  // namespace

std::shared_ptr<const Computation> area_computation(AreaWork work) {
  return std::make_shared<AreaComputation>(std::move(work));
}

}  // namespace kiln
