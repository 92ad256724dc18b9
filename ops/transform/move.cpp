#include "ops/transform/move.hpp"

#include "kernels/move.hpp"

#include <cstring>

namespace kiln::transform {
namespace {

class Move final : public AreaOp {
public:
  Move(Wire image, Edge edge, std::int64_t x, std::int64_t y, const Region& bounds)
      : image_(std::move(image)), edge_(edge), x_(x), y_(y), bounds_(bounds) {}

  AreaLayout layout() const override {
    const Format& format = image_.format();
    return {.inputs = {{image_, format.working(format.light, format.alpha), edge_}},
            .outputs = {{bounds_, format, image_.metadata()}}};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    return {output.x - x_, output.y - y_, output.z, output.width, output.height, output.depth};
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      std::memcpy(out.row(y), job.input().row(y - y_), out.row_floats() * sizeof(float));
    }
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region(), source = needs(0, region);
    job.launch({.source = kernels::move, .kernel = "move", .items = {region.width, region.height, region.depth}},
               {std::array{static_cast<int>(source.x), static_cast<int>(source.y)}});
  }

private:
  Wire image_;
  Edge edge_;
  std::int64_t x_, y_;
  Region bounds_;
};

}  // namespace

Wire add_move(Expansion& node, const Wire& image, Edge edge, std::int64_t x, std::int64_t y, const Region& bounds) {
  return node.add_area<Move>(image, edge, x, y, bounds);
}

}  // namespace kiln::transform
