#include "tests/drivers/driver.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cstdlib>

namespace kiln::test {
namespace {

Image premultiplied_floats(const Image& image) {
  const Format& format = image.info().format;
  Image copy{{image.info().bounds, format.working(format.light, Alpha::premultiplied)}};
  convert(image.pixels(), copy.pixels());
  return copy;
}

}  // namespace

bool has_small_groups() { return std::getenv("POCL_MAX_WORK_GROUP_SIZE") != nullptr; }

LaunchLog check_on_driver(const Node& node, const RenderOptions& options, Kernels kernels, double tolerance,
                          std::int64_t tile) {
  const std::vector<Image> expected = cpu().engine().render_levels(node, options);
  if (const char* forced = std::getenv("KILN_TEST_TILE"); forced != nullptr && tile == 0) tile = std::stoi(forced);
  const EngineOptions on_driver{.device = "opencl", .threads = 1, .tile = tile, .kernels = kernels};
  const Complaints complaints;
  LaunchLog log;
  // A new engine each time, because Oclgrind takes a buffer that is used again for one that is initialised.
  const std::vector<Image> found = log.engine(on_driver).render_levels(node, options);
  // The kernels of a save node run only for its values.
  if (std::ranges::count(node.graph().save_nodes(), node) > 0)
    CHECK(log.engine(on_driver).values(node) == cpu().engine().values(node));
  CHECK_THAT(complaints.text(), Catch::Matchers::Equals(""));
  REQUIRE(found.size() == expected.size());
  for (std::size_t level = 0; level < found.size(); ++level) {
    CAPTURE(level);
    CHECK(difference(premultiplied_floats(found[level]), premultiplied_floats(expected[level])) <= tolerance);
  }
  return log;
}

}  // namespace kiln::test
