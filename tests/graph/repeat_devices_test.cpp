// Repeats whose state is large, or whose round cannot run on the device.

#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>

namespace kiln::test {
namespace {

/// Takes 1 from each sample, down to 0. It has no kernel.
class CountDownOnHost : public AreaOp {
public:
  explicit CountDownOnHost(const Wire& input) : input_(as_it_is(input)) {}

  AreaLayout layout() const override {
    return {.inputs = {input_}, .outputs = {{input_.wire.bounds(), input_.format}}};
  }

  void process(Job& job) const override {
    const Region& part = job.output().region;
    for (std::int64_t y = part.y; y < part.bottom(); ++y) {
      for (std::int64_t x = part.x; x < part.right(); ++x)
        *job.output().at(x, y) = std::max(*job.input().at(x, y) - 1, 0.0f);
    }
  }

private:
  Reading input_;
};

}  // namespace

TEST_CASE("a repeat goes on while only the last sample of a large state changes", "[repeat]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  CAPTURE(backend);
  const Image image = make_image({0, 0, 0, 1023, 301, 1}, scalar_data,
                                 [](auto x, auto y, auto...) { return x == 1022 && y == 300 ? 4 : 0; });
  const Node node = then_test_op(Graph{}.source(image), [](Expansion& expansion) {
    return expansion.add_repeat(expansion.input(), 9, [&](const Wire& state) {
      return expansion.add("expression", {state}, {{"formula", "max(in - 1, 0)"}});
    });
  });
  CHECK(sample(backend.render(node), 1022, 300, 0, 0) == 0);
}

TEST_CASE("a repeat runs on the CPU if a step of its round has no kernel", "[repeat]") {
  const Image ramp = make_image({0, 0, 0, 5, 2, 1}, scalar_data, [](auto x, auto...) { return x; });
  const Node node = then_test_op(Graph{}.source(ramp), [](Expansion& expansion) {
    return expansion.add_repeat(expansion.input(), 9,
                                [&](const Wire& state) { return expansion.add_area<CountDownOnHost>(state); });
  });
  CHECK(values(backends().back().engine().render(node)) == std::vector<float>(10));
}

}  // namespace kiln::test
