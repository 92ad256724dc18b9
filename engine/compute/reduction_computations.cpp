#include "engine/compute/reduction_computations.hpp"

#include "engine/compute/gather.hpp"
#include "engine/compute/pieces.hpp"
#include "engine/hash.hpp"
#include "engine/opencl/device_job.hpp"
#include "engine/opencl/kernel_code.hpp"
#include "engine/tiles/edges.hpp"
#include "kernels/accumulate.hpp"
#include "kernels/finish_reduction.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>

namespace kiln {
namespace {

std::size_t words_in(const ReductionShape& shape) { return shape.cells() * Cells::words_per_cell(shape.fold); }

std::span<std::uint32_t> words_in(const Tile& cells) {
  return {reinterpret_cast<std::uint32_t*>(cells.pixels.data), static_cast<std::size_t>(cells.pixels.region.width)};
}

std::vector<ClDefine> fold_defines(Fold fold) {
  return {{"FOLD", static_cast<std::int64_t>(fold)}, {"WORDS", static_cast<std::int64_t>(Cells::words_per_cell(fold))}};
}

KernelImages loads_of(const std::vector<AreaInput>& inputs, const Region& covered) {
  KernelImages images;
  for (const AreaInput& input : inputs) {
    // Where no pixel outside the image counts, clamping does as well. It needs no test, and no constants on the device.
    images.inputs.push_back({input.stored, input.wanted, input.bounds.contains(covered) ? Edge::clamp : input.edge});
  }
  return images;
}

/// Folds each tile of an image into the cells.
class Accumulation final : public Computation {
public:
  Accumulation(const ReductionShape& shape, std::vector<AreaInput> inputs) : shape_(shape), inputs_(std::move(inputs)) {
    traits_.work = shape.work();
    traits_.accumulator_words = static_cast<std::int64_t>(words_in(shape));
    for (const AreaInput& input : inputs_) {
      traits_.work += readings_.emplace_back(input.stored, input.wanted).work();
      traits_.channels = std::max(traits_.channels, input.wanted.channels());
    }
  }

  std::uint64_t signature() const override {
    return hashed(hashed(static_cast<std::uint64_t>(shape_.fold), "accumulate"), code_.get().text);
  }

  std::size_t sizing_inputs() const override { return inputs_.size(); }
  Region needs(std::size_t /*input*/, const Region& output) const override { return output; }

  Region footprint(std::size_t input, const Region& output) const override {
    return edge_footprint(output, inputs_[input].bounds, inputs_[input].edge);
  }

  void run_on_cpu(const TileWork& work, const CpuSession& session) const override {
    const std::span<std::uint32_t> words = words_in(work.outputs.front());
    if (is_first(work.region)) std::ranges::fill(words, 0);
    const Cells all{shape_.fold, words, true};
    const Grid pieces = cpu_pieces(*this, work.region);
    parallel_for(pieces.size(), [&](std::size_t i) {
      const Region piece = pieces.tile(i);
      const std::size_t first_cell = slice_of(piece.z) * shape_.cells_per_slice();
      if (std::cmp_greater(words_per_slice(), piece.pixels())) {
        return fold_piece(work.inputs, piece, all, first_cell, session.simd);
      }
      // Threads would contend for so few cells, so each piece has its own at first.
      std::vector<std::uint32_t> own(words_per_slice());
      fold_piece(work.inputs, piece, {shape_.fold, own, false}, 0, session.simd);
      all.merge(first_cell, own);
    });
  }

  void run_on_device(const TileWork& work, DeviceSession& session) const override {
    DeviceJob job{session, code_.get()};
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      job.bind_input(work.inputs[i], footprint(i, work.region), inputs_[i].stored);
    }
    const ClBuffer cells{work.outputs.front().memory.get()};
    ClLaunch accumulate = best_launch(job);
    job.for_each_piece(device_pieces(*this, work.region, session.device.info()), [&](const Region& piece) {
      if (is_first(piece)) clear(job, accumulate, cells);
      accumulate.items = {piece.width, divide_up(piece.height, rows_per_item()), piece.depth};
      job.launch(accumulate, {cells, box_of(piece), static_cast<std::int32_t>(shape_.result.width),
                              static_cast<std::int32_t>(shape_.covered.z),
                              static_cast<std::int32_t>(shape_.per_slice ? words_per_slice() : 0)});
    });
  }

private:
  /// A work-item folds this many pixels of a column in its registers. More rows save atomic operations, but pay only
  /// where the loads do not wait for each other.
  std::int64_t rows_per_item() const { return shape_.fold == Fold::range && !shape_.has_bins ? 64 : 16; }

  bool is_first(const Region& part) const {
    return part.x == shape_.covered.x && part.y == shape_.covered.y && part.z == shape_.covered.z;
  }

  std::size_t slice_of(std::int64_t z) const { return shape_.per_slice ? z - shape_.covered.z : 0; }
  std::size_t words_per_slice() const { return shape_.cells_per_slice() * Cells::words_per_cell(shape_.fold); }

  void fold_piece(std::span<const TiledImage> images, const Region& piece, const Cells& cells, std::size_t first_cell,
                  Simd simd) const {
    Scratch scratch;
    std::vector<ConstFloats> inputs;
    inputs.reserve(inputs_.size());
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      inputs.push_back(gather(images[i], piece, inputs_[i].edge, readings_[i], simd, scratch));
    }
    const ConstFloats &values = inputs.front(), &bins = inputs.back();
    const auto bin_count = static_cast<float>(shape_.result.width);
    for (std::int64_t y = piece.y; y < piece.bottom(); ++y) {
      if (!shape_.has_bins) {
        cells.fold(first_cell, values.row(y), piece.width, shape_.channels, simd);
        continue;
      }
      // Neighbours that share a bin are folded together.
      const float* row = bins.row(y);
      for (std::int64_t start = 0, end = 1; start < piece.width; start = end++) {
        const float bin = row[start * bins.channels];
        while (end < piece.width && row[end * bins.channels] == bin) ++end;
        const bool is_counted = bin >= 0 && bin < bin_count;
        if (!is_counted) continue;
        cells.fold(first_cell + static_cast<std::size_t>(bin) * shape_.channels, values.at(piece.x + start, y),
                   end - start, shape_.channels, simd);
      }
    }
  }

  /// If the cells are few, each work-group first folds into its own, in local memory.
  ClLaunch best_launch(DeviceJob& job) const {
    constexpr std::int64_t local_words_for_one_bin = 64, local_words_for_many = 4096;
    const auto with_local_words = [&](std::int64_t words) {
      ClLaunch launch{.source = kernels::accumulate, .kernel = "accumulate", .defines = fold_defines(shape_.fold)};
      launch.defines.insert(launch.defines.end(),
                            {{"HAS_BINS", shape_.has_bins ? 1 : 0}, {"ROWS", rows_per_item()}, {"LOCAL_WORDS", words}});
      if (words > 0) launch.group = {64, 4, 1};
      return launch;
    };
    const std::int64_t words = shape_.has_bins ? local_words_for_many : local_words_for_one_bin;
    const ClLaunch tuned = with_local_words(words);
    const bool fits =
        std::cmp_less_equal(words_per_slice(), words) && job.suits(tuned, words * sizeof(std::uint32_t), 0);
    return fits ? tuned : with_local_words(0);
  }

  /// It keeps the macros of the other kernel, so that both are in one program.
  void clear(DeviceJob& job, const ClLaunch& accumulate, ClBuffer cells) const {
    job.launch({.source = accumulate.source,
                .kernel = "clear_cells",
                .defines = accumulate.defines,
                .items = {traits_.accumulator_words, 1, 1}},
               {cells, static_cast<std::int32_t>(traits_.accumulator_words)});
  }

  ReductionShape shape_;
  std::vector<AreaInput> inputs_;
  std::vector<Conversion> readings_;
  KernelCode code_{loads_of(inputs_, shape_.covered)};
};

/// Turns the cells into floats.
class ReductionResult final : public Computation {
public:
  explicit ReductionResult(const ReductionShape& shape) : shape_(shape) {
    constexpr double work_per_word = 10;
    traits_ = {.volumetric = true,
               .work = work_per_word * shape.channels * static_cast<double>(Cells::words_per_cell(shape.fold)),
               .uncut = {true, true, true},
               .channels = shape.channels};
  }

  std::uint64_t signature() const override {
    return hashed(hashed(static_cast<std::uint64_t>(shape_.fold), "finish"), code_.get().text);
  }

  std::size_t sizing_inputs() const override { return 0; }
  Region needs(std::size_t /*input*/, const Region& /*output*/) const override { return shape_.covered; }
  Region footprint(std::size_t /*input*/, const Region& /*output*/) const override { return shape_.covered; }

  void run_on_cpu(const TileWork& work, const CpuSession& /*session*/) const override {
    std::vector<std::uint32_t> zeros(work.inputs.empty() ? words_in(shape_) : 0);
    const Cells cells{shape_.fold, work.inputs.empty() ? zeros : words_in(work.inputs.front().tile(0)), false};
    const Floats out = as_floats(work.outputs.front().pixels);
    CancellationCheck check;
    for (std::int64_t z = 0; z < shape_.result.depth; ++z) {
      for (std::size_t i = 0; i < shape_.cells_per_slice(); ++i) {
        const auto [first, second] = cells.result(z * shape_.cells_per_slice() + i);
        out.row(0, z)[i] = first;
        out.row(1, z)[i] = second;
        check.after(static_cast<std::int64_t>(traits_.work));
      }
    }
  }

  void run_on_device(const TileWork& work, DeviceSession& session) const override {
    DeviceJob job{session, code_.get()};
    const std::vector<std::uint32_t> zeros(work.inputs.empty() ? words_in(shape_) : 0);
    const ClBuffer cells = work.inputs.empty() ? job.upload(std::as_bytes(std::span{zeros}))
                                               : ClBuffer{work.inputs.front().tile(0).memory.get()};
    job.for_each_piece({work.region, extent_of(work.region)}, [&](const Region& all) {
      job.bind_output(work.outputs.front(), all);
      job.launch({.source = kernels::finish_reduction,
                  .kernel = "finish_reduction",
                  .defines = fold_defines(shape_.fold),
                  .items = {all.width * all.depth, 1, 1}},
                 {cells});
    });
  }

private:
  ReductionShape shape_;
  Format format_{.colours = shape_.channels, .light = Light::data};
  KernelCode code_{{.outputs = {{format_, format_}}}};
};

}  // namespace

std::shared_ptr<const Computation> accumulation(const ReductionShape& shape, std::vector<AreaInput> inputs) {
  return std::make_shared<Accumulation>(shape, std::move(inputs));
}

std::shared_ptr<const Computation> reduction_result(const ReductionShape& shape) {
  return std::make_shared<ReductionResult>(shape);
}

}  // namespace kiln
