// Which steps share a stage, and that sharing one changes no pixel.

#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>

namespace kiln::test {
namespace {

const Region fusion_bounds{-3, 2, 0, 37, 21, 1};

std::ptrdiff_t compute_stages(const Node& node, Engine& engine = cpu().engine()) {
  return std::ranges::count(engine.explain(node).stages, "compute", &Explanation::Stage::kind);
}

/// Looks each sample up in a table, and adds the pixel's column.
struct LookUpByPlace {
  template <class F>
  static F channel(F in, Position<F> at, Table<F> table) {
    return table[in * table.size()] + at.x;
  }
};

struct ScaledSum {
  static constexpr int inputs = 2;
  template <class F>
  static F channel(F a, F b, F weight) {
    return a * weight + b;
  }
};

Wire scaled_sum(Expansion& node, const Wire& a, const Wire& b, float weight) {
  return node.add_point(formula_of<ScaledSum>(), {{as_it_is(a), as_it_is(b)}, a.format(), {weight}});
}

}  // namespace

TEST_CASE("point ops run in the store of the area op before them, and give the same pixels", "[fusion]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Graph graph;
  const Node source = graph.source(random_image(fusion_bounds, rgba));
  const auto blurred = [](const Node& image) { return image.then("gaussian-blur", {{"std-dev", 1}}); };
  const auto with_everything = [&](const Node& image) {
    const Node patch = image.graph().source(random_image({4, 6, 0, 11, 9, 1}, rgba, 2));
    const Node looked_up = then_test_op(image.then("exposure", {{"exposure", -0.5}}), [](Expansion& node) {
      const Reading input = as_it_is(node.input());
      return node.add_point(formula_of<LookUpByPlace>(),
                            {.inputs = {input}, .format = input.format, .table = {3, 1, 4, 2}});
    });
    return looked_up.then("over", {{"aux", patch}});
  };
  const Node fused = with_everything(blurred(source));
  CHECK(compute_stages(fused, backend.engine()) == 1);

  const Image stored = backend.render(blurred(source), {.format = premultiplied_rgba});
  const Image apart = backend.render(with_everything(Graph{}.source(stored)));
  CHECK(difference(backend.render(fused), apart) == 0);
  CHECK(difference(backend.render(fused, {.region = {5, 7, 0, 20, 9, 1}}, 8), apart) == 0);
}

TEST_CASE("a new number in a fused point op reaches its kernel", "[fusion]") {
  const Node blur = Graph{}.source(random_image(fusion_bounds, scalar_data)).then("gaussian-blur");
  const Image plain = cpu().render(blur);
  for (const double factor : {2, 5}) {
    const Image scaled = backends().back().render(blur.then("multiply", {{"value", factor}}));
    CHECK(difference(scaled, [&](auto... at) { return factor * sample(plain, at...); }) < 1e-5);
  }
}

TEST_CASE("an area op's result is stored if something else needs it", "[fusion]") {
  const Node blur = Graph{}.source(random_image(fusion_bounds, grey)).then("gaussian-blur", {{"id", "blur"}});
  const Node exposed = blur.then("exposure", {{"exposure", 1}});
  CHECK(compute_stages(exposed.then("add", {{"aux", blur.then("gaussian-blur")}})) == 2);

  Engine caching{{.device = "cpu", .cache = 1 << 20}};
  caching.render(exposed);
  exposed.set({"exposure", 2});
  Report report;
  CHECK(difference(caching.render(exposed, {.report = &report}), cpu().render(exposed)) == 0);
  CHECK(std::ranges::find(report.nodes, "blur", &Report::Entry::id)->pixels == 0);
}

TEST_CASE("hundreds of point steps on one image are one stage", "[fusion]") {
  constexpr int terms = 150;
  const Image image = make_image(fusion_bounds, scalar_data, [](auto x, auto y, auto...) { return x + 2 * y; });
  // All the terms come first, so that each waits until the sums after them are done.
  const Node sum = then_test_op(Graph{}.source(image), [](Expansion& node) {
    std::vector<Wire> all;
    all.reserve(terms);
    for (int k = 0; k < terms; ++k) all.push_back(scaled_sum(node, node.input(), node.input(), static_cast<float>(k)));
    Wire total = node.input();
    for (const Wire& term : all) total = scaled_sum(node, term, total, 1);
    return total;
  });
  CHECK(compute_stages(sum) == 1);
  const auto expected = [](auto x, auto y, auto...) { return (x + 2 * y) * (1 + terms * (terms + 1) / 2); };
  CHECK(difference(cpu().render(sum), expected) == 0);
  CHECK(difference(backends().back().render(sum), expected) == 0);
}

TEST_CASE("a stage reads at most eight images", "[fusion]") {
  const Graph graph;
  const auto multiple = [&](int k) {
    return graph.source(make_image(fusion_bounds, scalar_data, [k](auto x, auto...) { return k * x; }));
  };
  Node sum = multiple(0);
  for (int k = 1; k < 20; ++k) sum = sum.then("add", {{"aux", multiple(k)}});
  for (const Explanation::Stage& stage : cpu().engine().explain(sum).stages) CHECK(stage.inputs.size() <= 8);
  CHECK(compute_stages(sum) == 3);
  CHECK(difference(cpu().render(sum), [](auto x, auto...) { return 190 * x; }) == 0);
}

}  // namespace kiln::test
