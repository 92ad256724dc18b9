#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"

#include <kiln/engine/row_op.hpp>

namespace kiln::test {
namespace {

/// Subtracts the pixel two to the left and one up from the one two to the right and one down.
class Diagonal final : public RowOp {
public:
  Diagonal(Reading input, std::int64_t rows_down) : input_(std::move(input)), rows_down_(rows_down) {}

  AreaLayout layout() const override {
    return {.inputs = {input_}, .outputs = {{input_.wire.bounds().grown(3, 3), input_.format}}};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override { return output.grown(2, 1); }

  void process_rows(RowJob& job) const override {
    const Region& out = job.region();
    const std::size_t channels = input_.format.channels(), floats = (out.width + 4) * channels;
    const std::span<float> upper = job.scratch(floats), lower = job.scratch(floats), spare = job.scratch(floats);
    for (std::int64_t y = out.y; y < out.bottom(); ++y) {
      static_cast<void>(job.source_of(y + 9));
      const float *above = job.read(y - 1, upper.data()), *below = job.read(y + rows_down_, lower.data());
      float* row = job.place_for(y, spare.data());
      for (std::size_t i = 0; i < out.width * channels; ++i) row[i] = below[i + 4 * channels] - above[i];
      job.write(y, row);
    }
  }

private:
  Reading input_;
  std::int64_t rows_down_;
};

Node diagonal_of(const Node& input, Edge edge, std::int64_t rows_down = 1) {
  return then_test_op(
      input, [=](Expansion& node) { return node.add_area<Diagonal>(as_it_is(node.input(), edge), rows_down); });
}

}  // namespace

TEST_CASE("a row op gets rows that are converted and extended, from any tiles", "[rows]") {
  const auto [name, edge] = GENERATE(table<std::string, Edge>(
      {{"white", Edge::white}, {"clamp", Edge::clamp}, {"loop", Edge::loop}, {"mirror", Edge::mirror}}));
  const SampleType type = GENERATE(SampleType::f32, SampleType::u16);
  const std::int64_t tile = GENERATE(0, 8);
  CAPTURE(name, type, tile);
  const Region bounds{-5, 3, 0, 27, 11, 1};
  const auto value = [](auto x, auto y, auto, int c) { return (x * x + 7 * y + 3 * c) % 16 / 15.0; };
  // A file or an op before it gives the input in tiles. The caller's own image is in one piece.
  Node input = Graph{}.source(make_image(bounds, {.type = type}, value));
  if (tile > 0) input = input.then("multiply", {{"value", 1}});
  const Pattern in = extended(make_image(bounds, rgb, value), name);
  const auto exact = [&](auto x, auto y, auto z, int c) { return in(x + 2, y + 1, z, c) - in(x - 2, y - 1, z, c); };

  const Node rows = diagonal_of(input, edge);
  CHECK(difference(cpu().render(rows, {.format = rgb}, tile), exact) < 1e-6);
  CHECK(difference(cpu().render(rows.then("invert-linear"), {.format = rgb}, tile),
                   [&](auto... at) { return 1 - exact(at...); }) < 1e-6);
}

TEST_CASE("a row op cannot read a row that it did not ask for", "[rows]") {
  const Node input = Graph{}.source(random_image({0, 0, 0, 5, 4, 1}, rgb));
  CHECK_THROWS_WITH(cpu().render(diagonal_of(input, Edge::clamp, 2)), Mentions("needs()"));
}

}  // namespace kiln::test
