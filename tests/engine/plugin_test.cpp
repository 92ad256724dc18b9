#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/registry.hpp>

namespace kiln::test {
namespace {

/// Found from the test program's own place, so that the two can be copied to another machine.
std::filesystem::path test_plugin() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/libkiln-test-plugin.so";
}

}  // namespace

TEST_CASE("a plugin's point op runs on every backend, fused with built-in ones", "[plugin]") {
  load_plugin(test_plugin());
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Node source = Graph{}.source(flat_image({0, 0, 0, 67, 3, 1}, rgba, {0.25f, 4, -0.5f, 0.3f}));
  Report report;
  const Image image =
      backend.render(source.then("acme:midtones", {{"gamma", 2}}).then("invert-linear"), {.report = &report});
  CHECK(difference(image, flat_image(image.info().bounds, rgba, {0.5f, -1, 1.5f, 0.3f})) < 1e-6);
  CHECK(report.kernel_launches == (backend.is_opencl() ? 1 : 0));
}

TEST_CASE("a plugin's area op gets its halo, edges and conversions from the engine", "[plugin]") {
  load_plugin(test_plugin());
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Format counts{.colours = 1, .light = Light::data, .type = SampleType::i16};
  const Image squares = make_image({0, 0, 0, 20, 3, 2}, counts, [](auto x, auto, auto, int) { return x * x; });
  const Image slopes = backend.render(Graph{}.source(squares).then("acme:slope"), {}, 6);
  CHECK(difference(slopes, [](auto x, auto, auto, int) { return x == 0 ? 1 : x == 19 ? 37 : 4 * x; }) == 0);
}

TEST_CASE("a second plugin with the same op is refused", "[plugin]") {
  load_plugin(test_plugin());
  const TemporaryFolder folder;
  copy_file(test_plugin(), folder / "twin.so");
  CHECK_THROWS_WITH(load_plugin(folder / "twin.so"), Mentions("twin.so") && Mentions("acme:"));
}

}  // namespace kiln::test
