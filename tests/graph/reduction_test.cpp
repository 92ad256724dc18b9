// Reductions, and the steps that read their results.

#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace kiln::test {
namespace {

using Fold = Reduction::Fold;

const Region reduced_bounds{-7, 2, 1, 131, 37, 3};
const Format three_values{.colours = 3, .light = Light::data};

/// Multiples of 2^-8 of either sign, so that doubles sum them exactly, and a few samples that are not finite.
double reduced_value(std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
  const std::int64_t hash = ((x + 7) * 7919 + y * 104729 + z * 1299709 + channel * 15485863) % 100003;
  if (hash % 97 < 2) return hash % 97 == 0 ? std::nan("") : -HUGE_VAL;
  return std::ldexp(static_cast<double>(hash - 40000), static_cast<int>(hash % 17) - 8);
}

/// It gives runs of equal bins, and some that are out of range.
double bin_value(std::int64_t x, std::int64_t y, std::int64_t z, int /*channel*/) {
  const std::int64_t whole = (x + 7) / 3 + y / 5 + z;
  return static_cast<double>(whole) - 2.5;
}

struct Asked {
  Fold fold;
  /// 0 for a reduction without bins.
  std::int64_t bins;
  bool per_slice;
};

struct BinOfPlace {
  template <class F>
  static F channel(F /*in*/, Position<F> at) {
    return floor((at.x + 7.5f) / 3) + floor((at.y + 0.5f) / 5) + at.z - 2.5f;
  }
};

Node reduced(const Node& input, const Asked& asked) {
  return then_test_op(input, [asked](Expansion& node) {
    Reduction reduction{.fold = asked.fold, .per_slice = asked.per_slice};
    if (asked.fold != Fold::count) reduction.values = as_it_is(node.input());
    if (asked.bins > 0) {
      reduction.bins = as_it_is(node.add_point(formula_of<BinOfPlace>(), {{as_it_is(node.input())}, scalar_data}));
      reduction.bin_count = asked.bins;
    }
    return node.add_reduction(reduction);
  });
}

/// The result by plain loops over doubles.
Image expected_reduction(const Asked& asked) {
  constexpr double largest = std::numeric_limits<float>::max();
  const Region& all = reduced_bounds;
  std::map<std::array<std::int64_t, 3>, std::vector<double>> samples;  // by bin, slice and channel
  make_image(all, three_values, [&](auto x, auto y, auto z, int c) {
    const auto bin = static_cast<std::int64_t>(asked.bins > 0 ? std::floor(bin_value(x, y, z, c)) : 0);
    const double value = asked.fold == Fold::count ? 1 : reduced_value(x, y, z, c);
    if (std::isfinite(value)) samples[{bin, asked.per_slice ? z - all.z : 0, c}].push_back(value);
    return 0;
  });
  const Region bounds{0, 0, 0, std::max<std::int64_t>(asked.bins, 1), 2, asked.per_slice ? all.depth : 1};
  return make_image(bounds, asked.fold == Fold::count ? scalar_data : three_values,
                    [&](auto bin, auto row, auto z, int c) {
                      double least = largest, greatest = -largest, sum = 0;
                      for (const double value : samples[{bin, z, c}]) {
                        least = std::min(least, value);
                        greatest = std::max(greatest, value);
                        sum += value;
                      }
                      if (asked.fold == Fold::range) return row == 0 ? least : greatest;
                      return row == 0 ? sum : sum - static_cast<float>(sum);
                    });
}

/// Divides by the two numbers of a sum.
struct ShareOfSum {
  template <class F>
  static F channel(F in, F factor, F sum, F rest) {
    return in * factor / (sum + rest);
  }
};

struct LookUpCount {
  template <class F>
  static F channel(F in, F offset, Table<F> counts) {
    return counts[in] + offset;
  }
};

Node in_percent(const Node& input) {
  return then_test_op(input, [](Expansion& node) {
    const Reading image = as_it_is(node.input());
    return node.add_point(formula_of<ShareOfSum>(), {.inputs = {image},
                                                     .format = image.format,
                                                     .constants = {100},
                                                     .computed_constants = node.add_reduction({Fold::sum, image})});
  });
}

Image ramp_image(const Region& bounds, double slope = 1) {
  return make_image(bounds, scalar_data, [&](auto x, auto y, auto...) { return slope * static_cast<double>(x + y); });
}

std::uint64_t pixels_of(const Report& report, const std::string& op) {
  return std::ranges::find(report.nodes, op, &Report::Entry::op)->pixels;
}

}  // namespace

TEST_CASE("a reduction is exact on every device, with any tiles", "[reduction]") {
  const Backend backend = GENERATE(from_range(backends()));
  // The most bins do not fit a work-group's local memory, or a piece's own cells.
  const Asked asked =
      GENERATE(Asked{Fold::range, 0, false}, Asked{Fold::range, 40, true}, Asked{Fold::sum, 0, true},
               Asked{Fold::sum, 40, false}, Asked{Fold::count, 40, true}, Asked{Fold::count, 9000, false});
  CAPTURE(backend, static_cast<int>(asked.fold), asked.bins, asked.per_slice);
  const Node node = reduced(Graph{}.source(make_image(reduced_bounds, three_values, reduced_value)), asked);
  const Image expected = expected_reduction(asked);
  for (const std::int64_t tile : {0, 30}) {
    const Image found = backend.render(node, {}, tile);
    CHECK(found.info().bounds == expected.info().bounds);
    CHECK(difference(found, expected) == 0);
  }
}

TEST_CASE("a sum loses nothing to large samples that cancel", "[reduction]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const std::array samples{3e38f, 0x1p-100f, 3e38f, -0x1p-60f, -3e38f, -3e38f};
  const Image image = make_image({0, 0, 0, 6, 50, 1}, scalar_data, [&](auto x, auto...) { return samples.at(x); });
  const Image sum = backend.render(reduced(Graph{}.source(image), {Fold::sum, 0, false}));
  CHECK(values(sum) == std::vector{-50 * 0x1p-60f, 50 * 0x1p-100f});
}

TEST_CASE("a reduction of nothing is empty, and one of too much is refused", "[reduction]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const Node nothing =
      Graph{}.source(ramp_image({0, 0, 0, 4, 4, 1})).then("crop", {{"x", 9}, {"width", 2}, {"height", 0}});
  CHECK(values(backend.render(reduced(nothing, {Fold::sum, 0, true}))) == std::vector{0.0f, 0.0f});
  CHECK_THROWS_WITH(backend.render(reduced(Graph{}.add("color"), {Fold::sum, 0, false})), Mentions("unbounded: crop"));
  CHECK_THROWS_WITH(backend.render(reduced(nothing, {Fold::count, 1 << 25, false})), Mentions("from 1 to 2^24"));
  CHECK_THROWS_WITH(backend.render(reduced(nothing, {Fold::count, 0, false})), Mentions("takes only bins"));
}

TEST_CASE("a formula reads a reduction as constants or as its table, in any region", "[reduction]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const std::int64_t tile = GENERATE(0, 5);
  const Region part{3, 4, 0, 9, 2, 1};
  // The samples run from 0 to 28, and sum to 2800.
  const Node ramp = Graph{}.source(ramp_image({0, 0, 0, 20, 10, 1}));
  const Image shares = backend.render(in_percent(ramp), {.region = part}, tile);
  CHECK(difference(shares, [](auto x, auto y, auto...) { return (x + y) / 28.0; }) < 1e-6);

  // The filter keeps every pixel, and has the formula in its store.
  const Node counts = then_test_op(ramp, [](Expansion& node) {
    const Reading image = as_it_is(node.input());
    const Wire kept = node.add("convolution-matrix", {node.input()});
    const Wire histogram = node.add_reduction({.fold = Fold::count, .bins = image, .bin_count = 29});
    return node.add_point(
        formula_of<LookUpCount>(),
        {.inputs = {as_it_is(kept)}, .format = image.format, .constants = {0.5f}, .computed_table = histogram});
  });
  const auto on_diagonal = [](auto x, auto y, auto...) { return std::min<double>(x + y + 1, 10) + 0.5; };
  CHECK(difference(backend.render(counts, {.region = part}, tile), on_diagonal) == 0);
}

TEST_CASE("a reduction is planned without pixels, and needs all of its input", "[reduction]") {
  const Region bounds{0, 0, 0, 300, 200, 1};
  const Node source = Graph{}.source(ConstPixels::packed(nullptr, bounds, rgba));
  const std::vector<Argument> cutoff{{"alpha-cutoff", 0.5}};
  for (const Node& node : {source.then("window"), source.then("stretch-contrast"), source.then("mipmap", cutoff)}) {
    CHECK(std::ranges::count(cpu().engine().explain(node).stages, "reduce", &Explanation::Stage::kind) > 0);
  }
  CHECK(cpu().engine().needs(source.then("window"), source, {{5, 5, 0, 1, 1, 1}}).front() == std::vector{bounds});
}

TEST_CASE("a reduction on the device stays there, and its plan serves the next frame", "[reduction]") {
  const Region bounds{0, 0, 0, 20, 10, 1};
  Engine engine{{.device = "opencl"}};
  const auto frame = [&](double slope) { return engine.render_on_device(Graph{}.source(ramp_image(bounds, slope))); };
  const Node input = Graph{}.source(frame(1)), window = input.then("window");
  for (const double slope : {2, 3, 5}) {
    input.rebind(frame(slope));
    Report report;
    const Format shown{.colours = 1, .light = Light::encoded};
    const DeviceImage result = engine.render_on_device(window, {.format = shown, .report = &report});
    CHECK(report.plan_reused == (slope > 2));
    CHECK(report.downloaded_bytes == 0);
    CHECK(report.kernel_launches == 5);
    const Image seen = engine.render(Graph{}.source(result), {.format = shown});
    CHECK(difference(seen, [](auto x, auto y, auto...) { return (x + y) / 28.0; }) < 1e-6);
  }
}

TEST_CASE("the result of a reduction is cached until its input changes", "[reduction]") {
  Engine engine{{.device = GENERATE("cpu", "opencl"), .tile = 8, .cache = 1 << 20}};
  Image image = ramp_image({0, 0, 0, 20, 10, 1});
  const Node source = Graph{}.source(image), shares = in_percent(source);
  const auto reductions_for = [&](const Region& pixel, double expected) {
    Report report;
    CHECK(values(engine.render(shares, {.region = pixel, .report = &report, .trace = true})).front() ==
          Approx(expected));
    return std::ranges::count(report.timeline, "reduce", &Report::Event::kind);
  };
  CHECK(reductions_for({7, 0, 0, 1, 1, 1}, 0.25) == 6);
  CHECK(reductions_for({19, 9, 0, 1, 1, 1}, 1) == 0);
  *reinterpret_cast<float*>(image.pixels().at(0, 0)) = 2800;
  source.changed({0, 0, 0, 1, 1, 1});
  CHECK(reductions_for({19, 9, 0, 1, 1, 1}, 0.5) == 6);
}

TEST_CASE("a file that is reduced and then used is held if it is small, and else read twice", "[reduction]") {
  const TemporaryFolder folder;
  const Region bounds{0, 0, 0, 256, 2048, 1};
  const Format bytes{.alpha = Alpha::straight, .light = Light::encoded, .type = SampleType::u8};
  cpu().engine().save(Graph{}.source(random_image(bounds, bytes)), folder / "in.png");
  const Node file = Graph{}.load(folder / "in.png");
  // A mip chain has two reductions for each level.
  const bool is_chain = GENERATE(false, true);
  const Node node =
      is_chain ? file.then("mipmap", {{"alpha-cutoff", 0.7}, {"levels", 4}}) : file.then("stretch-contrast");
  const char* device = GENERATE("cpu", "opencl");
  CAPTURE(is_chain, device);

  constexpr std::uint64_t tight = 1 << 20;
  Report held, streamed;
  const std::vector<Image> expected = Engine{{.device = device}}.render_levels(node, {.report = &held});
  const std::vector<Image> found =
      Engine{{.device = device, .memory = tight, .device_memory = tight}}.render_levels(node, {.report = &streamed});
  CHECK(difference(found.back(), expected.back()) == 0);
  CHECK(std::cmp_equal(pixels_of(held, "load"), bounds.pixels()));
  CHECK(std::cmp_equal(pixels_of(streamed, "load"), 2 * bounds.pixels()));
  CHECK(streamed.peak_host_bytes <= tight);
  CHECK(streamed.spilled_bytes == 0);
}

TEST_CASE("reductions may follow each other, under any budget", "[reduction]") {
  const Image image =
      make_image({0, 0, 0, 200, 500, 1}, scalar_data, [](auto x, auto y, auto...) { return x + y % 3; });
  const Node tripled = Graph{}.source(image).then("multiply", {{"value", 3}});
  const Node twice = tripled.then("stretch-contrast").then("add", {{"value", 5}}).then("stretch-contrast");
  for (const std::uint64_t budget : {0, 100 << 10}) {
    const Image found = Engine{{.device = "cpu", .memory = budget}}.render(twice);
    CHECK(difference(found, [](auto x, auto y, auto...) { return (x + y % 3) / 201.0; }) < 1e-5);
  }
}

}  // namespace kiln::test
