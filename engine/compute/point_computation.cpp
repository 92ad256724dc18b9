#include "engine/compute/point_computation.hpp"

#include "engine/compute/output_writer.hpp"
#include "engine/compute/pieces.hpp"
#include "engine/hash.hpp"
#include "engine/opencl/device_job.hpp"
#include "engine/opencl/kernel_code.hpp"
#include "engine/pixels/converter.hpp"
#include "kernels/point_program.hpp"

#include <kiln/engine/parallel.hpp>

namespace kiln {
namespace {

/// A FusedProgram, which the CPU interprets and the device gets as one kernel.
class PointComputation : public Computation {
public:
  explicit PointComputation(FusedProgram fused) : fused_(std::move(fused)) {
    traits_.channels = fused_.program().output_format().channels();
    traits_.work = fused_.program().work();
  }

  std::uint64_t signature() const override { return hashed(0, code_.get().text); }
  std::size_t sizing_inputs() const override { return fused_.image_count(); }
  Region needs(std::size_t input, const Region& output) const override { return fused_.needs(input, output); }
  Region footprint(std::size_t input, const Region& output) const override { return fused_.footprint(input, output); }

  void run_on_cpu(const TileWork& work, const CpuSession& session) const override {
    const std::vector<float> constants = fused_.constants(work.inputs);
    const Grid pieces = cpu_pieces(*this, work.region);
    parallel_for(pieces.size(), [&](std::size_t i) {
      fused_.run(work.inputs, constants, work.outputs.front().pixels, pieces.tile(i), session.simd);
    });
  }

  void run_on_device(const TileWork& work, DeviceSession& session) const override {
    DeviceJob job{session, code_.get()};
    fused_.bind(job, 0, work.inputs, work.region);
    job.for_each_piece(device_pieces(*this, work.region, session.device.info()), [&](const Region& piece) {
      job.bind_output(work.outputs.front(), piece);
      const auto with_rows = [&](std::int64_t rows) -> ClLaunch {
        return {kernels::point_program,
                "point_program",
                {{"ROWS", rows}},
                {piece.width, divide_up(piece.height, rows), piece.depth}};
      };
      // A GPU needs more than one small pixel for each work-item to keep its memory busy. A long program does not, and
      // would take longer to build.
      constexpr double short_program = 200;
      constexpr std::int64_t tuned_rows = 4;
      const bool is_light =
          fused_.program().output_format().pixel_bytes() <= sizeof(float) && traits_.work < short_program;
      job.launch(is_light && job.suits(with_rows(tuned_rows), 0, 0) ? with_rows(tuned_rows) : with_rows(1), {});
    });
  }

private:
  FusedProgram fused_;
  KernelCode code_{{}, &fused_.program()};
};

/// The program for a copy. Between equal formats it leaves out the data's scale and offset, which could round the
/// values.
PixelProgram copy_program(Format from, Format to) {
  if (from == to) {
    from.scale = to.scale = 1;
    from.offset = to.offset = 0;
  }
  return PixelProgram::conversion(from, to);
}

/// A copy or a conversion. On the CPU it converts whole rows, without the interpreter's short runs.
class CopyComputation final : public PointComputation {
public:
  CopyComputation(const Format& from, const Format& to, const Region& input_bounds)
      : PointComputation({copy_program(from, to), {input_bounds}}), conversion_(from, to) {}

  void run_on_cpu(const TileWork& work, const CpuSession& session) const override {
    const Grid pieces = cpu_pieces(*this, work.region);
    parallel_for(pieces.size(), [&](std::size_t i) {
      copy_piece(work.inputs.front(), work.outputs.front().pixels, pieces.tile(i), session.simd);
    });
  }

private:
  void copy_piece(const TiledImage& image, const Pixels& out, const Region& piece, Simd simd) const {
    Scratch scratch;
    Converter convert{conversion_, simd, scratch};
    OutputWriter writer{out, simd, scratch};
    image.for_each_part(needs(0, piece), [&](const Tile& tile, const Region& part) {
      for (std::int64_t y = part.y; y < part.bottom(); ++y) {
        writer.convert(convert, tile.pixels.at(part.x, y, part.z), {part.x, y, piece.z, part.width, 1, 1});
      }
    });
  }

  Conversion conversion_;
};

}  // namespace

std::shared_ptr<const Computation> point_computation(FusedProgram program) {
  return std::make_shared<PointComputation>(std::move(program));
}

std::shared_ptr<const Computation> copy_computation(const Format& from, const Format& to, const Region& input_bounds) {
  return std::make_shared<CopyComputation>(from, to, input_bounds);
}

}  // namespace kiln
