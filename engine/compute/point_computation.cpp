#include "engine/compute/point_computation.hpp"

#include "engine/compute/output_writer.hpp"
#include "engine/hash.hpp"
#include "engine/opencl/device_job.hpp"
#include "engine/pixels/converter.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

namespace kiln {
namespace {

/// Returns the stored pixels of a part of a row. If one tile has them all, it points into that tile. Otherwise they are
/// copied into `spare`, with zeros outside the image. `last` remembers the tile from one run to the next, because
/// searching for it costs as much as a short formula.
const std::byte* fetch_run(const TiledImage& image, const Region& wanted, std::size_t pixel_bytes, std::byte* spare,
                           const Tile*& last) {
  const Region run = point_needs(wanted, image.bounds);
  if (last == nullptr || !last->pixels.region.contains(run) || !image.bounds.contains(run))
    last = image.tile_around(run);
  if (last != nullptr) return last->pixels.at(run.x, run.y, run.z);
  std::memset(spare, 0, run.width * pixel_bytes);
  image.for_each_part(intersection(run, image.bounds), [&](const Tile& tile, const Region& part) {
    std::memcpy(spare + (part.x - run.x) * pixel_bytes, tile.pixels.at(part.x, part.y, part.z),
                part.width * pixel_bytes);
  });
  return spare;
}

/// A PixelProgram, which the CPU interprets and the device gets as one kernel.
class PointComputation : public Computation {
public:
  PointComputation(PixelProgram program, std::vector<Region> input_bounds)
      : slotted_(std::move(program)), bounds_(std::move(input_bounds)) {
    traits_.channels = slotted_.program().output_format().channels();
    traits_.work = slotted_.program().work();
  }

  std::uint64_t signature() const override { return hashed(0, code().text); }

  std::size_t input_count() const override { return bounds_.size(); }

  Region needs(std::size_t input, const Region& output) const override { return point_needs(output, bounds_[input]); }

  Region footprint(std::size_t input, const Region& output) const override {
    return intersection(needs(input, output), bounds_[input]);
  }

  void run_on_cpu(const Piece& piece, Simd simd) const override {
    constexpr auto run_length = static_cast<std::int64_t>(Interpreter::run_length);
    const auto& inputs = slotted_.program().inputs();
    Scratch scratch;
    Interpreter interpreter{slotted_, simd, scratch};
    std::vector<std::byte*> spares(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
      spares[i] = scratch.bytes(run_length * inputs[i].format.pixel_bytes());

    std::vector<const std::byte*> from(inputs.size());
    std::vector<const Tile*> last_tiles(inputs.size());
    const Region& all = piece.region;
    const Pixels& out = piece.outputs.front().pixels;
    const OutputWriter writer{out, scratch};
    if (writer.bypasses_caches()) interpreter.prefetch_no_output();
    for (std::int64_t y = all.y; y < all.bottom(); ++y) {
      for (std::int64_t x = all.x; x < all.right(); x += run_length) {
        const Region run{x, y, all.z, std::min(run_length, all.right() - x), 1, 1};
        for (std::size_t i = 0; i < from.size(); ++i) {
          from[i] = fetch_run(piece.inputs[i], run, inputs[i].format.pixel_bytes(), spares[i], last_tiles[i]);
        }
        writer.write(out.at(x, y, all.z), run.width, [&](std::byte* to) { interpreter.run(from, to, run); });
      }
    }
  }

  void run_on_device(const Piece& piece, DeviceSession& session) const override {
    DeviceJob job{session, code()};
    for (std::size_t i = 0; i < bounds_.size(); ++i) {
      job.bind_input(piece.inputs[i], footprint(i, piece.region), slotted_.program().inputs()[i].format);
    }
    job.bind_output(piece.outputs.front(), piece.region);
    job.launch({.kernel = "point_program", .items = extent_of(piece.region)}, {});
    job.finish();
  }

private:
  const GeneratedCode& code() const {
    const std::scoped_lock lock{mutex_};
    return code_ ? *code_ : code_.emplace(point_kernel(slotted_.program()));
  }

  SlottedProgram slotted_;
  std::vector<Region> bounds_;
  mutable std::mutex mutex_;
  mutable std::optional<GeneratedCode> code_;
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
      : PointComputation(copy_program(from, to), {input_bounds}), conversion_(from, to) {}

  void run_on_cpu(const Piece& piece, Simd simd) const override {
    Scratch scratch;
    Converter convert{conversion_, simd, scratch};
    const Pixels& out = piece.outputs.front().pixels;
    const OutputWriter writer{out, scratch};
    piece.inputs.front().for_each_part(needs(0, piece.region), [&](const Tile& tile, const Region& part) {
      for (std::int64_t y = part.y; y < part.bottom(); ++y) {
        writer.convert(convert, tile.pixels.at(part.x, y, part.z), out.at(part.x, y, piece.region.z), part.width);
      }
    });
  }

private:
  Conversion conversion_;
};

}  // namespace

Region point_needs(Region output, const Region& bounds) {
  if (bounds.depth == 1) {
    output.z = bounds.z;
    output.depth = 1;
  }
  return output;
}

std::shared_ptr<const Computation> point_computation(PixelProgram program, std::vector<Region> input_bounds) {
  return std::make_shared<PointComputation>(std::move(program), std::move(input_bounds));
}

std::shared_ptr<const Computation> copy_computation(const Format& from, const Format& to, const Region& input_bounds) {
  return std::make_shared<CopyComputation>(from, to, input_bounds);
}

}  // namespace kiln
