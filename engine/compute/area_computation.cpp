#include "engine/compute/area_computation.hpp"

#include "engine/compute/flat_areas.hpp"
#include "engine/compute/gather.hpp"
#include "engine/compute/gather_plan.hpp"
#include "engine/compute/pieces.hpp"
#include "engine/compute/result_writer.hpp"
#include "engine/hash.hpp"
#include "engine/opencl/device_job.hpp"
#include "engine/opencl/kernel_code.hpp"
#include "engine/tiles/edges.hpp"

#include <kiln/engine/parallel.hpp>
#include <kiln/engine/row_op.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <typeinfo>

namespace kiln {
namespace {

/// The Job that an area op's `process` gets: the floats of one piece, and scratch memory.
class CpuJob final : public Job {
public:
  CpuJob(Simd simd, Pool* large_scratch) : memory(large_scratch), simd_(simd) {}

  const ConstFloats& input(std::size_t index) const override { return inputs.at(index); }
  const Floats& output(std::size_t index) const override { return outputs.at(index); }
  Region region() const override { return outputs.front().region; }
  const std::any& summary(std::size_t /*index*/) const override { throw Error("its layout has no summary"); }
  Simd simd() const override { return simd_; }
  std::span<float> scratch(std::size_t floats) override { return {memory.floats(floats), floats}; }

  void fill(const Region& part, std::span<const float> pixel) override {
    if (std::ssize(pixel) != outputs.front().channels || !(part.empty() || outputs.front().region.contains(part))) {
      throw Error("it fills pixels that are not those of its job");
    }
    flat_areas.add(part, pixel);
  }

  std::vector<ConstFloats> inputs;
  std::vector<Floats> outputs;
  FlatAreas flat_areas;
  Scratch memory;

private:
  Simd simd_;
};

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

KernelImages kernel_images_of(const AreaWork& area) {
  KernelImages images;
  for (const AreaInput& input : area.inputs) images.inputs.push_back({input.stored, input.wanted, input.edge});
  for (const AreaOutput& output : area.outputs) images.outputs.push_back({output.stored, output.computed});
  return images;
}

/// An area op, the conversions of its inputs, and the conversions or point ops that its outputs pass through.
class AreaComputation final : public Computation {
public:
  explicit AreaComputation(AreaWork area) : area_(std::move(area)) {
    if (row_op_ != nullptr && (area_.inputs.size() != 1 || area_.outputs.size() != 1 || area_.volumetric)) {
      throw Error("a RowOp must have one input and one output, and cannot be volumetric");
    }
    const Region& bounds = area_.outputs.front().bounds;
    traits_ = {.volumetric = area_.volumetric,
               .work = area_.work * area_.outputs.front().computed.channels(),
               .uncut = area_.uncut,
               .first_block = {bounds.x, bounds.y, bounds.z, area_.block[0], area_.block[1], area_.block[2]},
               .reads_areas = true};
    for (const AreaInput& input : area_.inputs) {
      readings_.emplace_back(input.stored, input.wanted);
      traits_.channels = std::max(traits_.channels, input.wanted.channels());
      traits_.work += readings_.back().work();
    }
    for (const AreaOutput& output : area_.outputs) {
      traits_.channels = std::max(traits_.channels, output.computed.channels());
      traits_.work +=
          area_.points ? area_.points->program().work() : writings_.emplace_back(output.computed, output.stored).work();
    }
  }

  std::uint64_t signature() const override {
    // Ops build different kernels for different sizes, so the magnitude of the op's work stands for the size.
    const AreaOp& op = *area_.op;
    return hashed(hashed(hashed(std::ilogb(area_.work), typeid(op).name()), area_.volumetric ? 1 : 0),
                  code_.get().text);
  }

  std::size_t sizing_inputs() const override { return area_.inputs.size(); }

  Region needs(std::size_t input, const Region& output) const override {
    if (input >= sizing_inputs()) return area_.points->needs(input - sizing_inputs() + 1, output);
    return area_.op->needs(input, whole_along(area_.uncut, output, area_.outputs.front().bounds));
  }

  Region footprint(std::size_t input, const Region& output) const override {
    if (input >= sizing_inputs()) return area_.points->footprint(input - sizing_inputs() + 1, output);
    return edge_footprint(needs(input, output), area_.inputs[input].bounds, area_.inputs[input].edge);
  }

  WorkingMemory working_memory(const Region& tile, bool on_device, bool may_share) const override {
    return on_device ? device_scratch(tile) : gathered_memory(tile, may_share && row_op_ == nullptr);
  }

  void run_on_cpu(const TileWork& work, const CpuSession& session) const override {
    SharedByPieces shared{.large_scratch = session.large_scratch};
    if (area_.points) {
      // The first image of the point ops is the op's result, which they are given row by row.
      shared.inputs_of_points.emplace_back();
      std::ranges::copy(work.inputs.subspan(sizing_inputs()), std::back_inserter(shared.inputs_of_points));
      shared.constants = area_.points->constants(shared.inputs_of_points);
    }
    if (row_op_ != nullptr) {
      const Grid pieces = cpu_pieces(*this, work.region);
      return parallel_for(pieces.size(),
                          [&](std::size_t i) { stream_piece(work, pieces.tile(i), shared, session.simd); });
    }

    const GatherPlan plan{*this, work.region, session.may_share};
    Scratch memory;
    for (std::size_t i = 0; i < sizing_inputs(); ++i) {
      shared.inputs.push_back(gather_on_all_threads(work.inputs[i], plan.shared(i), area_.inputs[i].edge, readings_[i],
                                                    session.simd, memory));
    }
    parallel_for(plan.pieces().size(), [&](std::size_t piece) { run_piece(work, plan, piece, shared, session.simd); });
  }

  void run_on_device(const TileWork& work, DeviceSession& session) const override {
    DeviceJob job{session, code_.get()};
    for (std::size_t i = 0; i < sizing_inputs(); ++i) {
      job.bind_input(work.inputs[i], footprint(i, work.region), area_.inputs[i].stored);
    }
    if (area_.points) area_.points->bind(job, 1, work.inputs.subspan(sizing_inputs()), work.region);
    job.for_each_piece(device_pieces(*this, work.region, session.device.info()), [&](const Region& piece) {
      for (std::size_t i = 0; i < area_.outputs.size(); ++i) job.bind_output(work.outputs[i], output_region(i, piece));
      area_.op->cl_process(job);
    });
  }

private:
  /// What is prepared once for all the pieces of a tile on the CPU.
  struct SharedByPieces {
    /// One for each of the op's inputs. It is empty if each piece gathers its own.
    std::vector<ConstFloats> inputs;
    std::vector<TiledImage> inputs_of_points;
    std::vector<float> constants;
    Pool* large_scratch = nullptr;
  };

  /// The pixels for each of which the op takes scratch memory.
  double scratch_basis(const Region& part) const { return volume_of(area_.inputs.empty() ? part : needs(0, part)); }

  WorkingMemory device_scratch(const Region& tile) const {
    if (area_.device_scratch_bytes == 0) return {};
    const double pixels = scratch_basis(tile), bytes = pixels * static_cast<double>(area_.device_scratch_bytes);
    return {.bytes = bytes, .largest_buffer = pixels > most_device_tile_pixels ? HUGE_VAL : bytes};
  }

  WorkingMemory gathered_memory(const Region& tile, bool may_share) const {
    // The budget does not cover a few MiB for each thread.
    constexpr double uncounted_bytes = 16 << 20;
    const auto counted_bytes = [&](double pixels) {
      const double bytes = pixels * traits_.channels * sizeof(float);
      return bytes > uncounted_bytes ? bytes : 0;
    };
    const double unconverted = unconverted_pixels(tile);
    double needed = unconverted + scratch_pixels(tile);
    for (std::size_t i = 0; i < sizing_inputs(); ++i) needed += volume_of(needs(i, tile));
    if (counted_bytes(needed) == 0) return {};
    const GatherPlan plan{*this, tile, may_share};
    double scratch = 0;
    for (std::size_t i = 0; i < plan.pieces().size(); ++i) {
      scratch = std::max(scratch, scratch_pixels(plan.pieces().tile(i)));
    }
    return {.bytes = counted_bytes(plan.shared_pixels()),
            .bytes_per_thread = counted_bytes(plan.most_pixels_of_a_piece() + unconverted + scratch)};
  }

  /// The scratch memory that the op takes for a piece, as a number of pixels of floats.
  double scratch_pixels(const Region& piece) const {
    if (area_.host_scratch_bytes == 0) return 0;
    return scratch_basis(piece) * static_cast<double>(area_.host_scratch_bytes) / sizeof(float) / traits_.channels;
  }

  /// The pixels that a piece holds as floats before it stores them. Only uncut axes and blocks can make those many.
  double unconverted_pixels(const Region& tile) const {
    if (std::ranges::count(area_.uncut, true) == 0 && traits_.first_block.empty()) return 0;
    const auto side = [&](std::size_t axis) { return std::max<std::int64_t>(area_.block.at(axis), 1); };
    const Region block = intersection({tile.x, tile.y, tile.z, side(0), side(1), side(2)}, tile);
    const Region smallest_piece = whole_along(area_.uncut, block, tile);
    double pixels = 0;
    for (std::size_t i = 0; i < area_.outputs.size(); ++i) {
      if (!is_written_in_place(i)) pixels += volume_of(output_region(i, smallest_piece));
    }
    return pixels;
  }

  void run_piece(const TileWork& work, const GatherPlan& plan, std::size_t index, const SharedByPieces& shared,
                 Simd simd) const {
    CpuJob job{simd, shared.large_scratch};
    for (std::size_t i = 0; i < sizing_inputs(); ++i) {
      const Region& needed = plan.needs(i, index);
      job.inputs.push_back(plan.shared(i).empty() || needed.empty()
                               ? gather(work.inputs[i], needed, area_.inputs[i].edge, readings_[i], simd, job.memory)
                               : part_of(shared.inputs[i], needed));
    }
    for (std::size_t i = 0; i < area_.outputs.size(); ++i) {
      const Region region = output_region(i, plan.pieces().tile(index));
      job.outputs.push_back(is_written_in_place(i)
                                ? as_floats(work.outputs[i].pixels.part(region))
                                : scratch_floats(region, area_.outputs[i].computed.channels(), job.memory));
    }
    area_.op->process(job);

    for (std::size_t i = 0; i < area_.outputs.size(); ++i) {
      FlatAreas flat_areas = i == 0 ? std::move(job.flat_areas) : FlatAreas{};
      if (is_written_in_place(i)) {
        flat_areas.write_into(job.outputs[i]);
      } else {
        writer_of(i, work, shared, simd, job.memory).write(job.outputs[i], flat_areas, job.memory);
      }
    }
  }

  void stream_piece(const TileWork& work, const Region& piece, const SharedByPieces& shared, Simd simd) const {
    Scratch memory{shared.large_scratch};
    const Region needed = needs(0, piece);
    RowGatherer input{
        work.inputs.front(), axes_of(needed)[0], area_.inputs.front().edge, readings_.front(), simd, memory};
    ResultWriter output = writer_of(0, work, shared, simd, memory);
    CpuRowJob job{piece, needed, input, output, simd, memory};
    row_op_->process_rows(job);
  }

  ResultWriter writer_of(std::size_t output, const TileWork& work, const SharedByPieces& shared, Simd simd,
                         Scratch& memory) const {
    const Pixels& pixels = work.outputs[output].pixels;
    if (area_.points) return {*area_.points, shared.inputs_of_points, shared.constants, pixels, simd, memory};
    return {writings_[output], pixels, simd, memory};
  }

  bool is_written_in_place(std::size_t output) const { return !area_.points && writings_[output].is_copy(); }

  Region output_region(std::size_t output, const Region& piece) const {
    return in_proportion(piece, area_.outputs.front().bounds, area_.outputs[output].bounds);
  }

  AreaWork area_;
  /// The op, if it streams rows.
  const RowOp* row_op_ = dynamic_cast<const RowOp*>(area_.op.get());
  /// The conversions of the inputs, and those of the outputs unless point ops follow.
  std::vector<Conversion> readings_, writings_;
  KernelCode code_{kernel_images_of(area_), area_.points ? &area_.points->program() : nullptr};
};

}  // namespace

std::shared_ptr<const Computation> area_computation(AreaWork work) {
  return std::make_shared<AreaComputation>(std::move(work));
}

}  // namespace kiln
