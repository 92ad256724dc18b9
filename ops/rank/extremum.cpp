#include "ops/rank/extremum.hpp"

#include "kernels/extremum.hpp"

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace kiln::rank {
namespace {

/// How many entries of one table make an entry of the next.
constexpr int fan_in = 4;

/// A pass over a table whose entries are each the extremum of a run of pixels. The input itself is the first table.
struct Stage {
  /// The entries that count towards the result, from the neighbourhood's corner.
  std::vector<Triple> taps;
  /// Those that make an entry of the next table.
  std::vector<Triple> widening;
};

std::vector<std::ptrdiff_t> offsets_in(const ConstFloats& image, const std::vector<Triple>& points) {
  std::vector<std::ptrdiff_t> offsets;
  offsets.reserve(points.size());
  for (const auto& [x, y, z] : points) {
    offsets.push_back(x * image.channels + y * image.row_stride + z * image.slice_stride);
  }
  return offsets;
}

/// Sets each pixel of `to` to the extremum of some points of `from`, and of its own value if `merge`. The images are
/// aligned at their corners, and may be the same.
void fold(Simd simd, Extreme extreme, const ConstFloats& from, const std::vector<Triple>& points, const Floats& to,
          bool merge) {
  constexpr float infinity = std::numeric_limits<float>::infinity(), nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<std::ptrdiff_t> offsets = offsets_in(from, points);
  const auto row_work = static_cast<std::int64_t>(to.row_floats() * offsets.size());
  CancellationCheck check;
  vectorised(simd, [&]<class F>() {
    for (std::int64_t z = 0; z < to.region.depth; ++z) {
      for (std::int64_t y = 0; y < to.region.height; ++y) {
        check.after(row_work);
        const float* in = from.row(from.region.y + y, from.region.z + z);
        float* out = to.row(to.region.y + y, to.region.z + z);
        for_each_vector<F>(to.row_floats(), [&](std::size_t i, std::size_t n) {
          // They stay crossed only if every value is NaN.
          F low = infinity, high = -infinity;
          const auto take = [&](const F& value) {
            low = min(low, value);
            high = max(high, value);
          };
          if (merge) take(F::load(out + i, n));
          for (const std::ptrdiff_t offset : offsets) take(F::load(in + offset + i, n));
          where(low <= high, extreme == Extreme::least ? low : high, nan).store(out + i, n);
        });
      }
    }
  });
}

/// The entries of the next table that can be made from those of a region.
Region widened(Region table, const Stage& stage) {
  table.width -= stage.widening.back()[0];
  table.height -= stage.widening.back()[1];
  table.depth -= stage.widening.back()[2];
  return table;
}

/// The Box of kernels/images.cl.
std::array<std::int32_t, 6> grid_of(const Region& region) {
  std::array<std::int32_t, 6> grid{};
  std::ranges::copy(std::array{region.x, region.y, region.z, region.width, region.height, region.depth}, grid.begin());
  return grid;
}

/// Covers each line of a neighbourhood with a few runs, which may overlap, and looks up their extrema in tables.
class Extremum final : public AreaOp {
public:
  Extremum(Reading input, Extreme extreme, Neighbourhood window, const Region& bounds)
      : input_(std::move(input)), extreme_(extreme), window_(std::move(window)), bounds_(bounds) {
    const Triple& size = window_.size();
    for (std::size_t axis = 1; axis < 3; ++axis) {
      if (size[axis] == size[0] * size[1] * size[2]) cover({}, axis, size[axis]);
    }
    if (!stages_.empty()) return;
    for (int z = 0; z < size[2]; ++z) {
      for (int y = 0; y < size[1]; ++y) cover({window_.line(y, z).start, y, z}, 0, window_.line(y, z).length);
    }
  }

  AreaLayout layout() const override {
    double taps = 0;
    for (const Stage& stage : stages_) taps += stage.taps.size() + stage.widening.size();
    return {.inputs = {input_},
            .outputs = {{bounds_, input_.format, input_.wire.metadata()}},
            .volumetric = window_.size()[2] > 1,
            .work = 2 * taps,
            .device_scratch_bytes = stages_.size() > 1 ? 3 * vector_bytes() : 0};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    return window_.around(output, extreme_ == Extreme::greatest);
  }

  void process(Job& job) const override {
    ConstFloats table = job.input();
    const auto row = static_cast<std::ptrdiff_t>(table.row_floats()), slice = row * table.region.height;
    float* memory = stages_.size() > 1 ? job.scratch(slice * table.region.depth).data() : nullptr;
    bool started = false;
    for (const Stage& stage : stages_) {
      if (!stage.taps.empty())
        fold(job.simd(), extreme_, table, stage.taps, job.output(), std::exchange(started, true));
      if (stage.widening.empty()) break;
      const Floats next{memory, widened(table.region, stage), table.channels, row, slice};
      fold(job.simd(), extreme_, table, stage.widening, next, false);
      table = {memory, next.region, next.channels, row, slice};
    }
  }

  void cl_process(ClJob& job) const override {
    const Region out = job.region();
    Region held = needs(0, out);
    const auto room_for = [&](const Region& region) { return job.scratch(region.pixels() * vector_bytes()); };
    // The kernel takes a null table for the input, and a null destination for the output.
    ClBuffer table, spare, partial;
    const auto launch = [&](const std::vector<Triple>& points, ClBuffer merged, ClBuffer to, const Region& region) {
      job.launch(
          {.source = kernels::extremum, .kernel = "fold", .items = {region.width, region.height, region.depth}},
          {extreme_ == Extreme::greatest ? 1 : 0, table, grid_of(held), job.table(std::as_bytes(std::span{points})),
           static_cast<std::int32_t>(points.size()), merged, to, grid_of(region)});
    };
    for (const Stage& stage : std::span{stages_}.first(stages_.size() - 1)) {
      if (!stage.taps.empty()) {
        const ClBuffer merged = partial;
        if (partial.handle == nullptr) partial = room_for(out);
        launch(stage.taps, merged, partial, out);
      }
      const Region next = widened(held, stage);
      if (spare.handle == nullptr) spare = room_for(next);
      launch(stage.widening, {}, spare, next);
      std::swap(table, spare);
      held = next;
    }
    launch(stages_.back().taps, partial, {}, out);
  }

private:
  /// Adds the taps for a line of pixels, from the first table that has it in `fan_in` entries or fewer.
  void cover(const Triple& start, std::size_t axis, int length) {
    const auto along = [&](Triple point, int distance) {
      point[axis] += distance;
      return point;
    };
    std::size_t level = 0;
    int run = 1;
    for (;; ++level, run *= fan_in) {
      if (level == stages_.size()) stages_.emplace_back();
      if (length <= run * fan_in) break;
      std::vector<Triple>& widening = stages_[level].widening;
      while (widening.size() < fan_in) widening.push_back(along({}, run * static_cast<int>(widening.size())));
    }
    for (int at = 0; at < length; at += run) stages_[level].taps.push_back(along(start, std::min(at, length - run)));
  }

  /// Of a pixel in a kernel, where a float3 takes the room of a float4.
  std::size_t vector_bytes() const { return sizeof(float) * std::bit_ceil<unsigned>(input_.format.channels()); }

  Reading input_;
  Extreme extreme_;
  Neighbourhood window_;
  Region bounds_;
  std::vector<Stage> stages_;
};

}  // namespace

Wire add_extremum(Expansion& node, Reading input, Extreme extreme, Shape shape, const Triple& size,
                  const Region& bounds) {
  constexpr int most_for_one_pass = 9;
  if (shape != Shape::box || size[0] * size[1] * size[2] <= most_for_one_pass) {
    return node.add_area<Extremum>(input, extreme, Neighbourhood{shape, size}, bounds);
  }
  // Along z first, so that the slices which wait are still in the input's narrow type.
  for (const std::size_t axis : {2, 1, 0}) {
    Triple line{1, 1, 1};
    line[axis] = size[axis];
    if (size[axis] > 1) input.wire = node.add_area<Extremum>(input, extreme, Neighbourhood{shape, line}, bounds);
  }
  return input.wire;
}

}  // namespace kiln::rank
