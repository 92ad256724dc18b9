#include "engine/registry.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/plugins.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/registry.hpp>

#include <cmath>

namespace kiln::test {
namespace {

Node small_picture() { return Graph{}.source(random_image({0, 0, 0, 9, 4, 1}, rgb)); }

/// A copy of a plugin, in which some bytes are replaced by as many others.
std::filesystem::path altered_plugin(const TemporaryFolder& folder, const std::string& from, const std::string& to) {
  std::string bytes = read_file(test_plugin("acme"));
  REQUIRE(bytes.find(from) != std::string::npos);
  for (std::size_t at = 0; (at = bytes.find(from, at)) != std::string::npos;) bytes.replace(at, from.size(), to);
  return folder.write("altered.so", bytes);
}

}  // namespace

TEST_CASE("a plugin's point op runs on every backend, fused with built-in ones", "[plugin]") {
  load_plugin(test_plugin("acme"));
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Node source = Graph{}.source(flat_image({0, 0, 0, 67, 3, 1}, rgba, {0.25f, 4, -0.5f, 0.3f}));
  Report report;
  const Image image =
      backend.render(source.then("acme:midtones", {{"gamma", 2}}).then("invert-linear"), {.report = &report});
  CHECK(difference(image, flat_image(image.info().bounds, rgba, {0.5f, -1, 1.5f, 0.3f})) < 1e-6);
  CHECK(report.kernel_launches == (backend.is_opencl() ? 1 : 0));
  CHECK_THROWS_WITH(source.then("acme:midtones", {{"gamma", 11}}), Mentions("acme:midtones: gamma"));
}

TEST_CASE("a plugin's area op gets its halo, edges and conversions from the engine", "[plugin]") {
  load_plugin(test_plugin("acme"));
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Format counts{.colours = 1, .light = Light::data, .type = SampleType::i16};
  const Image slope =
      make_image({0, 0, 0, 20, 9, 2}, counts, [](auto x, auto y, auto z, int) { return x - 30 * y + z; });
  const Image dilated = backend.render(Graph{}.source(slope).then("acme:dilate", {{"radius", 2}}), {}, 6);
  CHECK(difference(dilated, [](std::int64_t x, std::int64_t y, std::int64_t z, int) {
          return std::min<std::int64_t>(x + 2, 19) - 30 * std::max<std::int64_t>(y - 2, 0) + z;
        }) == 0);
}

TEST_CASE("a plugin can add a source, a compound op, a summary and a file format", "[plugin]") {
  load_plugin(test_plugin("kinds"));
  const Backend backend = GENERATE(cpu(), backends().back());
  const Node ramp = Graph{}.add("kinds:ramp", {{"slope", 0.25}});
  const RenderOptions window{.region = {-2, 0, 0, 6, 2, 1}};
  CHECK(difference(backend.render(ramp, window), [](auto x, auto, auto, int) { return 0.25 * x; }) == 0);
  CHECK(difference(backend.render(ramp.then("kinds:high-pass"), window), [](auto...) { return 0; }) < 1e-5);
  const Node counted = ramp.then("crop", {{"width", 6}, {"height", 2}}).then("kinds:count-bright");
  CHECK(backend.engine().values(counted)["bright"] == std::vector{6.0});

  const TemporaryFolder folder;
  backend.engine().save(Graph{}.load(folder.write("in.png", "DOTS\2\1\12\377")).then("invert-gamma"),
                        folder / "a.dots");
  CHECK(read_file(folder / "a.dots") == std::string{"DOTS\2\1\365\0", 8});
  CHECK_THROWS_WITH(backend.render(Graph{}.load(folder.write("cut.dots", "DOTS\2\1\12"))),
                    Mentions("cut.dots") && Mentions("truncated"));
}

TEST_CASE("a plugin with a name that is taken is refused whole, each time", "[plugin]") {
  load_plugin(test_plugin("acme"));
  const TemporaryFolder folder;
  const auto twin = altered_plugin(folder, "acme:midtones", "twin:midtones");
  for (int time = 0; time < 2; ++time) {
    CHECK_THROWS_WITH(load_plugin(twin), Mentions("altered.so: there is already an op named 'acme:grain'"));
  }
  CHECK_THROWS_WITH(find_op("twin:midtones"), Mentions("unknown op"));
}

TEST_CASE("a file that is no plugin for this kiln is refused", "[plugin]") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(load_plugin(altered_plugin(folder, "ABI <" KILN_ABI_VERSION ">", "ABI <0>")),
                    Mentions("altered.so: it was built for ABI version 0") && Mentions("build it again"));
  CHECK_THROWS_WITH(load_plugin(folder.write("text.so", "hello")), Mentions("text.so: it is no plugin"));
  CHECK_THROWS_WITH(load_plugin("/bin/sh"), Mentions("it is no plugin"));
  CHECK_THROWS_WITH(load_plugin(folder / "missing.so"), Mentions("missing.so") && Mentions("No such file"));
  CHECK_THROWS_WITH(load_plugin(folder.path()), Mentions("folder"));
}

TEST_CASE("what a plugin declares is checked as it loads", "[plugin]") {
  static constexpr Param out_of_range[]{{.name = "size", .initial = 9, .max = 5}};
  static constexpr Param twice[]{{.name = "std_dev"}, {.name = "std-dev"}};
  static constexpr Param reserved[]{{.name = "device"}};
  const auto offer = [](std::string_view name, std::span<const Param> params) {
    register_plugin({.ops = {{{.name = name}, params}}});
  };
  CHECK_THROWS_WITH(offer("crop", {}), Mentions("already an op named 'crop'"));
  CHECK_THROWS_WITH(offer("shiny", {}), Mentions("VENDOR:NAME"));
  CHECK_THROWS_WITH(offer("gegl:shiny", {}), Mentions("VENDOR:NAME"));
  CHECK_THROWS_WITH(offer("my:op", out_of_range), Mentions("my:op: size"));
  CHECK_THROWS_WITH(offer("my:op", twice), Mentions("two parameters"));
  CHECK_THROWS_WITH(offer("my:op", reserved), Mentions("'device'"));
  CHECK_THROWS_WITH(register_plugin({.formats = {{.name = "png"}}}), Mentions("already a file format"));
  CHECK_THROWS_WITH(register_plugin({}), Mentions("registers no op"));
}

TEST_CASE("whatever an op throws names its node, and a kernel that does not build shows its log", "[plugin]") {
  load_plugin(test_plugin("faulty"));
  const auto render = [](const Backend& backend, const char* op) {
    backend.render(small_picture().then(op, {{"id", "mine"}}));
  };
  CHECK_THROWS_WITH(render(cpu(), "faulty:throws"), "faulty:throws (id 'mine'): lost the plot");
  CHECK_THROWS_WITH(render(cpu(), "faulty:throws-number"), Mentions("faulty:throws-number (id 'mine'): it threw"));
  CHECK_THROWS_WITH(render(cpu(), "faulty:needs-throws"), "faulty:needs-throws (id 'mine'): no halo today");
  CHECK_THROWS_WITH(render(backends().back(), "faulty:syntax"), Mentions("(id 'mine')") && Mentions("misspelt"));
}

}  // namespace kiln::test
