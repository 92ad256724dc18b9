#include "kernels/shift.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/engine/random.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace kiln::distort {
namespace {

/// This is no remap, because that would draw a random number for each pixel, and could not copy whole rows.
class Shift final : public AreaOp {
public:
  static constexpr OpInfo info{
      .name = "shift", .summary = "Slides each row or each column by a random distance.", .tolerance = 0};
  // clang-format off
  static constexpr Param params[]{
      {.name = "shift", .type = ParamType::integer, .initial = 5, .min = 0, .max = 200, .unit = "pixels", .example = 9,
       .doc = "The greatest distance. The bounds grow by as much at both ends of the lines."},
      {.name = "direction", .type = ParamType::choice, .initial = "horizontal", .choices = "horizontal vertical",
       .doc = "With horizontal the rows slide, and with vertical the columns."},
      seed_param};
  // clang-format on

  explicit Shift(const Expansion& node)
      : input_(node.input()),
        most_(static_cast<int>(node.params().integer("shift"))),
        slides_rows_(node.params().text("direction") == "horizontal"),
        random_(random_parts(seed_of(node.params()))) {}

  AreaLayout layout() const override {
    const Format& stored = input_.format();
    const Region& bounds = input_.bounds();
    return {.inputs = {{input_, stored.working(stored.light, stored.alpha), Edge::clamp}},
            .outputs = {{bounds.empty() ? bounds : intersection(reach_of(bounds), Region::everywhere()), stored,
                         input_.metadata()}},
            .only_moves_samples = true};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override { return reach_of(output); }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    const Region& region = out.region;
    const std::vector<int> distances = distances_in(region);
    for (std::int64_t y = region.y; y < region.bottom(); ++y) {
      if (slides_rows_) {
        std::copy_n(in.at(region.x + distances[y - region.y], y), out.row_floats(), out.row(y));
      } else {
        for (std::int64_t x = region.x; x < region.right(); ++x) {
          std::copy_n(in.at(x, y + distances[x - region.x]), out.channels, out.at(x, y));
        }
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region();
    const std::vector<int> distances = distances_in(region);
    job.launch(
        {.source = kernels::shift, .kernel = "shift_lines", .items = {region.width, region.height, region.depth}},
        {job.upload(std::as_bytes(std::span{distances})), slides_rows_ ? 1 : 0});
  }

private:
  Region reach_of(const Region& region) const { return slides_rows_ ? region.grown(most_, 0) : region.grown(0, most_); }

  /// How far ahead each line of a region finds its pixels. That follows from GEGL's random number at (line, 0).
  std::vector<int> distances_in(const Region& region) const {
    constexpr std::uint64_t hash_per_line = 103423;
    std::vector<int> distances(slides_rows_ ? region.height : region.width);
    std::int64_t line = slides_rows_ ? region.y : region.x;
    for (int& distance : distances) {
      const std::uint64_t hash = hash_per_line * static_cast<std::uint64_t>(line++);
      std::uint32_t number = 0;
      for (const std::span<const std::uint32_t> part : random_) number ^= part[hash % part.size()];
      distance = static_cast<int>(number % (2 * most_ + 1)) - most_;
    }
    return distances;
  }

  Wire input_;
  int most_;
  bool slides_rows_;
  std::array<std::span<const std::uint32_t>, 3> random_;
};

const RegisterOp<Shift> shift;

}  // namespace
}  // namespace kiln::distort
