#include "engine/opencl/device_job.hpp"
#include "tests/drivers/driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {

TEST_CASE("Oclgrind is there, and its reports are heard", "[.][oclgrind]") {
  const auto [body, report] = GENERATE(table<std::string, std::string>({
      {"words[0] = get_global_id(0);", "data race"},
      {"words[get_global_id(0)] += 1;", "Uninitialized"},
      {"words[get_global_id(0) + 1] = 0;", "Invalid write"},
  }));
  const Complaints complaints;
  const std::unique_ptr<Device> device = open_opencl_device(std::nullopt);
  const Tile words = device->allocate({.width = 2, .height = 1}, scalar_data);
  const ClArgument argument = ClBuffer{words.memory.get()};
  device->launch("__kernel void faulty(__global int* words) {" + body + "}",
                 {.kernel = "faulty", .items = {2, 1, 1}, .group = {2, 1, 1}}, {{&argument, 1}});
  device->finish();
  CHECK_THAT(complaints.text(), Mentions(report));
}

TEST_CASE("an image that is larger than any buffer goes through in tiles", "[.][little-memory]") {
  constexpr std::int64_t width = 4096;
  const auto largest = static_cast<std::int64_t>(opencl_devices().at(0).max_allocation);
  REQUIRE(largest <= 1 << 28);
  const std::int64_t height = largest / (width * static_cast<std::int64_t>(rgba.pixel_bytes())) + 16;
  const Node board = Graph{}.add("checkerboard").then("crop", {{"width", width}, {"height", height}});
  const Node small = board.then("downsample", {{"level", 3}});

  Engine engine{{.device = "opencl"}};
  CHECK(difference(engine.render(small), cpu().render(small)) <= 1e-5);
  CHECK_THROWS_WITH(engine.render_on_device(board), Mentions("no buffer so large"));
}

}  // namespace kiln::test
