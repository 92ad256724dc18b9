#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/graph/files.hpp>

namespace kiln::test {
namespace {

Node quarter_grey_through(const std::string& chain) {
  return Graph{}.source(flat_image({0, 0, 0, 6, 20, 1}, grey, {0.25})).then("gegl", {{"string", chain}});
}

}  // namespace

TEST_CASE("gegl runs the chain in its string on its input", "[text]") {
  const Image image =
      cpu().render(quarter_grey_through("id=in # it's the input\n"
                                        "gegl string='invert multiply value=2' add aux=[ ref=in ]\n"
                                        "crop width=0.1rel height=0.5rel"));
  CHECK(image.info().bounds == Region{0, 0, 0, 2, 10, 1});
  CHECK(sample(image, 0, 0, 0, 0) == 1.75f);
  CHECK(sample(cpu().render(quarter_grey_through("# nothing")), 0, 0, 0, 0) == 0.25f);
}

TEST_CASE("gegl reports the mistakes and slips in its string by line", "[text]") {
  const auto [chain, message] = GENERATE(table<std::string, std::string>({
      {"invert\ncrpo", "gegl: line 2: unknown op 'crpo'"},
      {"tile\nresize width=3", "gegl: line 2: resize: the input is unbounded"},
      {"save path=a.png", "cannot save"},
      {"invert device=cpu", "set device on gegl"},
  }));
  CHECK_THROWS_WITH(cpu().render(quarter_grey_through(chain)), Mentions(message));
  Report report;
  cpu().engine().render(quarter_grey_through("invert ]"), {.report = &report});
  CHECK(report.warnings == std::vector<std::string>{"gegl: line 1: a ']' closes nothing, and is ignored"});
}

TEST_CASE("the files in gegl's string are known, and confined by the sandbox", "[text]") {
  const TemporaryFolder inside, outside;
  const auto file = outside / "white.png";
  cpu().engine().save(Graph{}.source(flat_image({0, 0, 0, 1, 1, 1}, grey, {1})), file);
  const Node node =
      quarter_grey_through("gegl string='over aux=[ load path=" + file.string() + " ]' box-blur radius=0.1rel");
  CHECK(files_loaded_by(node, {}) == std::vector{file});
  CHECK(sample(cpu().render(node), 0, 0, 0, 0) > 0.25f);
  CHECK_THROWS_WITH((Engine{{.device = "cpu", .sandbox = inside.path()}}.render(node)), Mentions("sandbox"));
}

}  // namespace kiln::test
