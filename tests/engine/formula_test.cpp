#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/point_op.hpp>

#include <cmath>
#include <limits>

namespace kiln::test {
namespace {

struct FourFunctions {
  static constexpr OpInfo info{.name = "test:functions", .summary = "A function in each channel."};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return {log2(in.r), exp2(in.g), pow(in.b, 2.4f), floor(in.a) + sqrt(abs(in.a))};
  }
};

struct LookUp {
  static constexpr OpInfo info{.name = "test:look-up", .summary = "Entries of a table."};

  template <class F>
  static F channel(F index, F gain, Table<F> table) {
    return gain * table[index];
  }

  static Wire expand(Expansion& node) {
    return node.add_point(formula_of<LookUp>(), {{{node.input(), scalar_data}}, scalar_data, {2}, {10, 20, 30}});
  }
};

const RegisterPointOp<FourFunctions> four_functions;
const RegisterOp<LookUp> look_up;

}  // namespace

TEST_CASE("a formula's functions agree with the C library's", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image inputs = make_image({0, 0, 0, 4001, 1, 1}, rgba, [](auto x, auto, auto, int c) {
    const double t = (x - 2000) / 2000.0;
    return std::array{std::exp2(100 * t), 100 * t, 2 * (t + 1), 1000 * t * t * t}.at(c);
  });
  const Image image = backend.render(Graph{}.source(inputs).then("test:functions"));
  CHECK(difference(image, [&](auto x, auto y, auto z, int c) {
          const double v = sample(inputs, x, y, z, c);
          return std::array{std::log2(v), std::exp2(v), std::pow(v, 2.4), std::floor(v) + std::sqrt(std::abs(v))}.at(c);
        }) < 1e-6);
}

TEST_CASE("a table's index is rounded down and clamped", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::array<double, 7> indices{-5, 0, 0.9, 1, 2.5, 1e20, std::nan("")};
  const Image image =
      make_image({0, 0, 0, 7, 1, 1}, scalar_data, [&](auto x, auto, auto, int) { return indices.at(x); });
  CHECK(values(backend.render(Graph{}.source(image).then("test:look-up"))) ==
        std::vector<float>{20, 20, 20, 40, 60, 60, 20});
}

TEST_CASE("a formula's functions hold at the ends of the floats", "[formula]") {
  using Limits = std::numeric_limits<float>;
  const Backend backend = GENERATE(from_range(backends()));
  const float x = GENERATE(0.0f, Limits::denorm_min(), 1e-40f, Limits::min(), 127.9f, 128.0f, 3e38f, -126.6f, -140.0f,
                           -200.0f, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN());
  CAPTURE(backend, x);
  const Image pixel = flat_image({0, 0, 0, 1, 1, 1}, rgba, {x, x, x, 1});
  const std::vector<float> found = values(backend.render(Graph{}.source(pixel).then("test:functions")));
  const std::array expected{std::log2(x), std::exp2(x), x <= 0 ? 0 : std::pow(x, 2.4f)};
  for (std::size_t c = 0; c < expected.size(); ++c) {
    CAPTURE(c, found[c], expected[c]);
    CHECK((std::isnan(expected[c])   ? std::isnan(found[c])
           : std::isinf(expected[c]) ? found[c] == expected[c]
                                     : std::abs(found[c] - expected[c]) <= 2e-6 * std::abs(expected[c])));
  }
}

}  // namespace kiln::test
