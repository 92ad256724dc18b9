#include "tests/ops/noise/reference_random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/point_op.hpp>

#include <bit>
#include <cmath>
#include <limits>

namespace kiln::test {
namespace {

const Format four_numbers{.colours = 4, .light = Light::data};

/// Registers a formula for whole pixels as an op on four channels of data.
template <class Op>
struct OnData {
  static constexpr OpInfo info{.name = Op::name, .summary = "A formula under test."};

  static Wire expand(Expansion& node) {
    PointLayout layout{{{node.input(), four_numbers}}, four_numbers};
    if constexpr (requires { Op::prepared(); }) layout.constants = constants_of(Op::prepared());
    if (formula_of<Op>().has_table) layout.table = random_table(0);
    return node.add_point(formula_of<Op>(), layout);
  }
};

struct Angles {
  static constexpr const char* name = "test:angles";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return {sin(in.r), cos(in.r), atan2(in.g, in.b), asin(in.a) - 2 * acos(in.a)};
  }
};

struct Roundings {
  static constexpr const char* name = "test:roundings";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return {round(in.r), ceil(in.r), trunc(in.r), to_float(to_int(in.r))};
  }
};

struct Remainders {
  static constexpr const char* name = "test:remainders";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return {fract(in.r), mod(in.r, in.g), mod(in.r, 360), radians(in.r)};
  }
};

/// Red counts its own turns, and green is doubled where it is above 1. Blue and alpha show which flag ran its body.
struct Skipping {
  static constexpr const char* name = "test:skipping";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    Rgba<F> out{0, in.g, 0, 0};
    for (const F i : varying_range(in.r, 5)) out.r += where(i < in.r, F{1}, 0);
    only_if(most_of(where(in.g > 1, F{1}, 0), 1), [&] { out.g = where(in.g > 1, 2 * in.g, in.g); });
    only_if(Index<F>{0}, [&] { out.b += 1; });
    only_if(Index<F>{1}, [&] { out.a += 1; });
    return out;
  }
};

struct Growth {
  static constexpr const char* name = "test:growth";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return {exp(in.r), log(in.g), tan(in.b), where(isnan(in.a), F{1}, 0)};
  }
};

struct WholeNumbers {
  static constexpr const char* name = "test:integers";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const Int<F> a = to_int(in.r), b = to_int(in.g);
    const Uint<F> wide = Uint<F>{a} * 2654435761U;
    return {to_float(a / b), to_float(a % b), to_float((a >> 2) + (~a & 5) + min(abs(b), 3)),
            to_float((mul_high(wide, Uint<F>{b}) >> 12) ^ (wide % 1000))};
  }
};

template <class F>
struct Series {
  Index<F> terms;
  std::array<F, 2> weights;
  Rgba<F> start;
};

struct Loops {
  static constexpr const char* name = "test:loops";
  static Series<Constant> prepared() { return {.terms = 5, .weights = {0.5, 3}, .start = {1, 2, 3, 4}}; }

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, const Series<F>& series) {
    // Each turn reads the values of the turn before, and a copy must not follow its original.
    F older = in.r, newer = series.start.g, triangle = 0;
    const F first = older;
    Int<F> above = 0;
    for (const Index<F> i : range(series.terms)) {
      const F sum = older + newer * series.weights[0];
      older = newer;
      newer = sum;
      for (const Index<F> j : range(1, i + 1)) triangle += j * series.weights[1];
      above += where(in.r > i, Int<F>{1}, 0);
    }
    return {newer, first, triangle, to_float(above)};
  }
};

struct Dice {
  static constexpr const char* name = "test:dice";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at, Random<F> random) {
    const Uint<F> bits = random.bits(to_int(at.x), to_int(at.y), to_int(in.r));
    return {to_float(bits >> 16), to_float(bits & 0xffff), random.uniform(to_int(at.x), to_int(at.y), 3), at.z};
  }
};

/// Each of these turns the last bit of a product or a quotient into a visible difference.
struct Touchy {
  static constexpr const char* name = "test:touchy";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at) {
    const F hash = sin(at.x * 12.9898f + at.y * 78.233f) * 43758.5453f, steep = pow(in.r, in.g) * 1e7f;
    return {hash - floor(hash), in.r * in.g - in.g * in.r, steep - floor(steep),
            (in.r / in.g * in.g - sqrt(in.r * in.r)) * 1e7f};
  }
};

struct Blend {
  static constexpr OpInfo info{.name = "test:three-inputs", .summary = "Mixes two images by a third."};
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "One."}, {.name = "other", .doc = "Two."}, {.name = "share", .doc = "Three."}};

  template <class F>
  static F channel(F a, F b, F share) {
    return mix(a, b, share);
  }
};

struct Halving {
  static constexpr const char* name = "test:plain-variable";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    float weight = 1;
    for ([[maybe_unused]] const Index<F> i : range(Index<F>{3})) in += in * (weight /= 2);
    return in;
  }
};

struct Leaving {
  static constexpr const char* name = "test:early-return";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    for (const Index<F> i : range(Index<F>{3})) return in * i;
    return in;
  }
};

template <class F>
F half_of(const F& value) {
  static const F half = 0.5f;
  return value * half;
}

template <int Which>
struct Sharing {
  static constexpr const char* name = Which == 0 ? "test:first-static" : "test:second-static";
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return map_rgb(in + Which, half_of<F>);
  }
};

struct Ramp {
  static constexpr OpInfo info{.name = "test:ramp", .summary = "A source.", .input = Pad::absent};

  template <class F>
  static F channel(Position<F> at) {
    F sum = 0;
    for (const Index<F> i : offsets(1)) sum += at.x + i * at.y * i;
    return sum;
  }
};

const RegisterPointOp<Ramp> ramp;
const RegisterOp<OnData<Halving>> halving;
const RegisterOp<OnData<Leaving>> leaving;
const RegisterOp<OnData<Sharing<0>>> first_static;
const RegisterOp<OnData<Sharing<1>>> second_static;
const RegisterOp<OnData<Angles>> angles;
const RegisterOp<OnData<Roundings>> roundings;
const RegisterOp<OnData<Remainders>> remainders;
const RegisterOp<OnData<Skipping>> skipping;
const RegisterOp<OnData<Growth>> growth;
const RegisterOp<OnData<WholeNumbers>> whole_numbers;
const RegisterOp<OnData<Loops>> loops;
const RegisterOp<OnData<Dice>> dice;
const RegisterOp<OnData<Touchy>> touchy;
const RegisterPointOp<Blend> blend;

/// The largest difference between an op and a function of each pixel's four numbers.
double error_of(const Backend& backend, const char* op, const Image& inputs,
                const std::function<std::array<double, 4>(double, double, double, double)>& expected) {
  return difference(backend.render(Graph{}.source(inputs).then(op)), [&](auto x, auto y, auto z, int c) {
    const auto in = [&](int channel) { return sample(inputs, x, y, z, channel); };
    return expected(in(0), in(1), in(2), in(3)).at(c);
  });
}

Image row_of(const std::vector<std::array<float, 4>>& pixels) {
  return make_image({.width = std::ssize(pixels), .height = 1}, four_numbers,
                    [&](auto x, auto, auto, int c) { return pixels.at(x).at(c); });
}

}  // namespace

TEST_CASE("a formula skips work by a count or a flag", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image inputs = row_of({{-3, 0.5f}, {0, 1}, {2.5f, 3}, {1e30f, -2}, {NAN, 7}});
  CHECK(values(backend.render(Graph{}.source(inputs).then("test:skipping"))) ==
        std::vector<float>{0, 0.5f, 0, 1, 0, 1, 0, 1, 3, 6, 0, 1, 5, -2, 0, 1, 0, 14, 0, 1});
}

TEST_CASE("a formula's trigonometry agrees with the C library's", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto by_library = [](double angle, double y, double x, double ratio) {
    return std::array{std::sin(angle), std::cos(angle), std::atan2(y, x), std::asin(ratio) - 2 * std::acos(ratio)};
  };
  const Image sweep = make_image({0, 0, 0, 20001, 1, 1}, four_numbers, [](auto x, auto, auto, int c) {
    const double t = (x - 10000) / 10000.0;
    return std::array{2e7 * std::pow(t, 9), std::sin(40 * t) * std::exp2(30 * t), std::cos(40 * t) * std::exp2(30 * t),
                      t}
        .at(c);
  });
  CHECK(error_of(backend, "test:angles", sweep, by_library) < 5e-7);

  constexpr float inf = std::numeric_limits<float>::infinity(), nan = std::numeric_limits<float>::quiet_NaN();
  const Image ends = row_of({{0, 0, 0, 1},
                             {inf, 0, -0.0f, -1},
                             {nan, -0.0f, -1, 2},
                             {0, inf, -inf, nan},
                             {0, 1, 0, 0},
                             {0, nan, 1, 0},
                             {0, 0, nan, 0}});
  CHECK(error_of(backend, "test:angles", ends, by_library) < 5e-7);
}

TEST_CASE("a formula's roundings and exponentials agree with the C library's", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image numbers =
      row_of({{0.5f}, {1.5f}, {-2.5f}, {-0.3f}, {0.49999997f}, {8388607.5f}, {16777215}, {-3e9f}, {NAN}});
  CHECK(error_of(backend, "test:roundings", numbers, [](double x, double, double, double) {
          return std::array{std::nearbyint(x), std::ceil(x), std::trunc(x),
                            std::isnan(x) ? 0 : std::max(std::trunc(x), -0x1p31)};
        }) == 0);

  const Image sweep = make_image({0, 0, 0, 2001, 1, 1}, four_numbers, [](auto x, auto, auto, int c) {
    const double t = (x - 1000) / 1000.0;
    return std::array<double, 4>{88 * t, std::exp(80 * t), 1.5 * t, x % 2 == 0 ? NAN : INFINITY}.at(c);
  });
  CHECK(error_of(backend, "test:growth", sweep, [](double a, double b, double c, double d) {
          return std::array{std::exp(a), std::log(b), std::tan(c), std::isnan(d) ? 1.0 : 0.0};
        }) < 5e-7);
}

TEST_CASE("a formula's remainders are never negative", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image numbers = row_of({{7.25f, 2}, {-7.25f, 2}, {-6, 3}, {-450, 0.75f}, {0, 1}});
  CHECK(error_of(backend, "test:remainders", numbers, [](double x, double period, double, double) {
          const auto rest = [x](double divisor) { return std::fmod(std::fmod(x, divisor) + divisor, divisor); };
          return std::array{rest(1), rest(period), rest(360), x * std::numbers::pi / 180};
        }) < 2e-7);
}

TEST_CASE("a formula that works in place changes each pixel once, however long the row is", "[formula]") {
  // The CPU computes several vectors together, and repeats the last one where a row ends.
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t width = GENERATE(1, 5, 17, 33, 50, 65, 257);
  CAPTURE(backend, width);
  const Image ramp = make_image({.width = width, .height = 1}, scalar_data, [](auto x, auto, auto, int) { return x; });
  const Node node = Graph{}.source(ramp).then("add", {{"value", 1}}).then("multiply", {{"value", 3}});
  CHECK(difference(backend.render(node), [](auto x, auto, auto, int) { return 3 * (x + 1); }) == 0);
}

TEST_CASE("a formula's integers compute as C's do, and never trap", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image pairs = row_of({{17, 5}, {-17, 5}, {17, -5}, {123456, 77}, {9, 0}, {-9, -1}, {-0x1p31f, -1}});
  CHECK(error_of(backend, "test:integers", pairs, [](double first, double second, double, double) {
          const auto a = static_cast<std::int64_t>(first), b = static_cast<std::int64_t>(second);
          const auto wide = static_cast<std::uint32_t>(a * 2654435761LL);
          const std::uint64_t high = std::uint64_t{wide} * static_cast<std::uint32_t>(b) >> 32U;
          return std::array<double, 4>{b == 0 ? 0.0 : static_cast<std::int32_t>(a / b),
                                       static_cast<double>(b == 0 ? a : a % b),
                                       static_cast<float>((a >> 2) + (~a & 5) + std::min<std::int64_t>(std::abs(b), 3)),
                                       static_cast<double>((high >> 12U) ^ (wide % 1000))};
        }) == 0);
}

TEST_CASE("a formula's loops carry values from turn to turn, and its constants have names", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  CHECK(error_of(backend, "test:loops", row_of({{-1}, {0.5f}, {2.5f}, {40}}), [](double x, double, double, double) {
          double older = x, newer = 2;
          for (int i = 0; i < 5; ++i) older = std::exchange(newer, older + newer / 2);
          return std::array{newer, x, 3.0 * (1 + 3 + 6 + 10), std::clamp(std::ceil(x), 0.0, 5.0)};
        }) == 0);
}

TEST_CASE("a formula draws GEGL's random numbers, and knows its slice", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto counter = [](std::int64_t x, std::int64_t y) { return static_cast<std::int32_t>(x * y * 0x100000); };
  const Image counters =
      make_image({-20, -9, 2, 45, 19, 2}, four_numbers, [&](auto x, auto y, auto, int) { return counter(x, y); });
  CHECK(difference(backend.render(Graph{}.source(counters).then("test:dice")), [&](auto x, auto y, auto z, int c) {
          const std::uint32_t number = reference_number(x, y, counter(x, y));
          return std::array<double, 4>{static_cast<double>(number >> 16U), static_cast<double>(number & 0xffffU),
                                       reference_fraction(x, y, 3), static_cast<double>(z)}
              .at(c);
        }) == 0);
}

TEST_CASE("a formula gives the same bits on every device", "[formula]") {
  const Node node = Graph{}.source(random_image({1000, 2000, 0, 64, 64, 1}, four_numbers)).then("test:touchy");
  const Image first = backends().front().render(node);
  CHECK(sample(first, 1003, 2005, 0, 0) != sample(first, 1004, 2005, 0, 0));
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    CHECK(difference(backend.render(node), first) == 0);
  }
}

TEST_CASE("a point op gets a pixel from each of its named inputs", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Region bounds{0, 0, 0, 9, 5, 1};
  const Image a = random_image(bounds, grey, 1), b = random_image(bounds, rgb, 2),
              share = random_image(bounds, grey, 3);
  const Graph graph;
  const Image mixed = backend.render(
      graph.source(a).then("test:three-inputs", {{"other", graph.source(b)}, {"share", graph.source(share)}}));
  REQUIRE(mixed.info().format == rgb);
  CHECK(difference(mixed, [&](auto x, auto y, auto z, int c) {
          return std::lerp(sample(a, x, y, z, 0), sample(b, x, y, z, c), sample(share, x, y, z, 0));
        }) < 1e-6);
}

TEST_CASE("a formula that a kernel could not follow is refused with the cause", "[formula]") {
  const Node source = Graph{}.source(row_of({{1, 2, 3, 4}}));
  CHECK_THROWS_WITH(cpu().render(source.then("test:plain-variable")), Mentions("plain C++ variable"));
  CHECK_THROWS_WITH(cpu().render(source.then("test:early-return")), Mentions("`break` or `return`"));
  CHECK(values(cpu().render(source.then("test:first-static"))).front() == 0.5f);
  CHECK_THROWS_WITH(cpu().render(source.then("test:second-static")), Mentions("static or global F"));
}

TEST_CASE("a point op without an input is a source", "[formula]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Image image = backend.render(Graph{}.add("test:ramp"), {.region = Region{-3, 5, 0, 9, 4, 1}});
  REQUIRE(image.info().format == grey);
  CHECK(difference(image, [](auto x, auto y, auto, int) { return 3.0 * x + 2.0 * y; }) == 0);
}

}  // namespace kiln::test
