// The values of nodes: in reports, from Engine::values, and sent to writers.

#include "tests/graph/integer_sum.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/registry.hpp>

namespace kiln::test {
namespace {

/// Notes each call that it gets.
class TableLog final : public TableWriter {
public:
  explicit TableLog(std::string& log) : log_(log) { log_ += "open "; }
  void write(const ValueTable& table) override { log_ += std::to_string(static_cast<int>(table["sum"].front())); }
  void publish() override { log_ += " publish"; }

private:
  std::string& log_;
};

std::string table_log;

/// A save node that passes its input on, and sends its sum to `table_log`.
Node sum_saver(const Node& input, const std::filesystem::path& path) {
  static constexpr Param params[]{{.name = "path", .type = ParamType::path}};
  static const OpDefinition op{.info = {.name = "test:sum-saver", .saves = true},
                               .params = params,
                               .expand =
                                   [](Expansion& node) {
                                     const auto sum = std::make_shared<IntegerSum>(node.input(), ReductionLayout{});
                                     node.add_values(node.add_summary(sum),
                                                     [] { return std::make_unique<TableLog>(table_log); });
                                     return node.input();
                                   },
                               .inputs = find_op("nop").inputs};
  Node node = input.then("nop");
  NodeAccess::data(node).op = &op;
  NodeAccess::data(node).params = Params{params};
  node.set({"path", path});
  return node;
}

/// Its sum is 30.
Node six_fives() {
  return Graph{}.source(make_image({0, 0, 0, 3, 2, 1}, whole_numbers, [](auto...) { return 5; }));
}

/// Passes its input on. Its values are the input's range, which only `uses_range` makes the render compute.
Node with_range(const Node& input, bool uses_range) {
  return then_test_op(input, [uses_range](Expansion& node) {
    const Wire range = node.add_reduction({.values = as_it_is(node.input())});
    node.add_values(node.input(), {"replaced", "too"});
    node.add_values(range, {"first", "second"});
    return uses_range ? range : node.input();
  });
}

}  // namespace

TEST_CASE("a table finds its columns by name", "[values]") {
  const ValueTable table{{{"a", {1, 2}}, {"b", {3, 4}}}};
  CHECK(table.rows() == 2);
  CHECK(table["b"] == std::vector{3.0, 4.0});
  CHECK_THROWS_WITH(table["c"], Mentions("no column 'c'") && Mentions("a, b"));
  CHECK(ValueTable{}.rows() == 0);
}

TEST_CASE("a small image is reported whole if the render needs any of it, or if it is asked for", "[values]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const Node source = Graph{}.source(make_image({0, 0, 0, 9, 4, 1}, {.colours = 2, .light = Light::data},
                                                [](auto x, auto, auto, int c) { return x + 10 * c; }));
  const ValueTable expected{{{"first", {0, 8}}, {"second", {10, 18}}}};
  Report report;
  backend.engine().render(with_range(source, true), {.region = {0, 1, 0, 1, 1, 1}, .report = &report});
  CHECK(report.nodes.back().values == expected);

  const Node unused = with_range(source, false);
  backend.engine().render(unused, {.report = &report});
  CHECK(report.nodes.back().values.columns.empty());
  CHECK(backend.engine().values(unused, {.report = &report}) == expected);
  CHECK(report.nodes.back().values == expected);
  CHECK(backend.engine().values(source).columns.empty());
}

TEST_CASE("identical nodes both report their values", "[values]") {
  const Node first = plus_sum(six_fives()), second = first.graph().add("nop");
  NodeAccess::data(second) = NodeAccess::data(first);
  Report report;
  cpu().engine().render_all({first, second}, {.report = &report});
  CHECK(report.nodes.at(1).values["sum"] == std::vector{30.0});
  CHECK(report.nodes.at(2).values["sum"] == std::vector{30.0});
}

TEST_CASE("a table is written only when its graph is run, and published with the other outputs", "[values]") {
  const TemporaryFolder folder;
  const Node saver = sum_saver(six_fives(), folder / "sum.csv");
  Engine& engine = cpu().engine();
  table_log.clear();
  Report report;
  engine.render(saver, {.report = &report});
  CHECK(report.nodes.back().values.columns.empty());
  CHECK(engine.values(saver)["sum"] == std::vector{30.0});
  CHECK(table_log.empty());

  engine.run(saver.graph(), {.report = &report});
  CHECK(table_log == "open 30 publish");
  CHECK(report.nodes.back().values["sum"] == std::vector{30.0});

  table_log.clear();
  saver.then("save", {{"path", folder / "out.npy"}});
  CHECK_THROWS_AS(engine.run(saver.graph(), {.progress = [](double done) { return done < 1; }}), Cancelled);
  CHECK(!table_log.ends_with("publish"));

  sum_saver(saver, folder / "out.npy");
  CHECK_THROWS_WITH(engine.run(saver.graph()), Mentions("also written by"));
}

}  // namespace kiln::test
