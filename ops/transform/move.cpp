#include "ops/transform/move.hpp"

#include "kernels/move.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <cmath>
#include <cstring>

namespace kiln::transform {
namespace {

class Move final : public AreaOp {
public:
  Move(Wire image, Edge edge, const Matrix& to_source, const Region& bounds)
      : image_(std::move(image)),
        edge_(edge),
        to_source_(to_source),
        bounds_(bounds),
        across_{static_cast<int>(to_source.u.x), static_cast<int>(to_source.v.x)},
        down_{static_cast<int>(to_source.u.y), static_cast<int>(to_source.v.y)} {}

  AreaLayout layout() const override {
    const Format& format = image_.format();
    return {.inputs = {{image_, format.working(format.light, format.alpha), edge_}},
            .outputs = {{bounds_, format, moved_metadata(image_.info(), to_source_.in_space(), bounds_)}},
            .only_moves_samples = true};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    Region needed = enclosing(source_of(output.x, output.y), source_of(output.right() - 1, output.bottom() - 1));
    needed.z = output.z;
    needed.depth = output.depth;
    return needed;
  }

  void process(Job& job) const override {
    const ConstFloats in = job.input();
    const Floats out = job.output();
    const std::ptrdiff_t step = across_[0] * in.channels + across_[1] * in.row_stride;
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      const Region start = source_of(out.region.x, y);
      const float* from = in.at(start.x, start.y);
      float* to = out.row(y);
      if (step == in.channels) {
        std::memcpy(to, from, out.row_floats() * sizeof(float));
        continue;
      }
      for (int channel = 0; channel < out.channels; ++channel) {
        for (std::int64_t x = 0; x < out.region.width; ++x) to[x * out.channels + channel] = from[x * step + channel];
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region(), start = source_of(region.x, region.y);
    const ClLaunch plain{
        .source = kernels::move, .kernel = "move", .items = {region.width, region.height, region.depth}};
    // A square group reads whole cache lines even when it walks down the columns.
    ClLaunch square = plain;
    square.group = {16, 16, 1};
    job.launch(across_[0] == 0 && job.suits(square, 0) ? square : plain,
               {Step{static_cast<int>(start.x), static_cast<int>(start.y)}, across_, down_});
  }

private:
  using Step = std::array<int, 2>;

  /// The pixel of the image that a pixel of the result shows.
  Region source_of(std::int64_t x, std::int64_t y) const {
    const auto whole = [&](const Linear& coordinate) {
      return std::llround(coordinate(static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5) - 0.5);
    };
    return {.x = whole(to_source_.u), .y = whole(to_source_.v), .width = 1, .height = 1};
  }

  Wire image_;
  Edge edge_;
  Matrix to_source_;
  Region bounds_;
  /// The steps in the image that lead to the result's next column and its next row.
  Step across_, down_;
};

}  // namespace

Wire add_move(Expansion& node, const Wire& image, Edge edge, const Matrix& to_source, const Region& bounds) {
  return node.add_area<Move>(image, edge, to_source, bounds);
}

}  // namespace kiln::transform
