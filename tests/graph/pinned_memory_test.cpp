// Images that an engine allocates, which cross the bus without a copy.

#include "engine/opencl/pinned_memory.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {

TEST_CASE("an engine's own images give the same pixels as any, and outlive it", "[pinned]") {
  const std::string device = GENERATE("cpu", "opencl");
  const std::int64_t tile = GENERATE(0, 16);
  CAPTURE(device, tile);
  const Image noise = random_image({-3, 5, 0, 40, 30, 3}, rgba);
  const Image expected = cpu().render(Graph{}.source(noise).then("invert-linear"), {.format = rgba});

  std::optional<Engine> engine{std::in_place, EngineOptions{.device = device, .tile = tile}};
  Image in = engine->allocate(noise.info()), out = engine->allocate(noise.info());
  copy_pixels(noise.pixels(), in.pixels());
  const Node inverted = Graph{}.source(in).then("invert-linear");
  engine->render_into(inverted, out.pixels());
  // The rows of a part are not packed. Those around it must stay as they are.
  engine->render_into(inverted, out.pixels().part({0, 10, 1, 20, 10, 2}));
  engine.reset();
  CHECK(difference(out, expected) <= 1e-6);
}

TEST_CASE("an engine refuses to allocate an image without end", "[pinned]") {
  CHECK_THROWS_WITH(cpu().engine().allocate({Region::everywhere(), rgba}), Mentions("unbounded"));
}

TEST_CASE("pinned memory is recognised only within one live allocation", "[pinned]") {
  const cl::Device device = find_devices().at(0).device;
  PinnedMemory pinned{cl::Context{device}, device};
  std::shared_ptr<void> memory = pinned.allocate(1000);
  const auto* first = static_cast<const std::byte*>(memory.get());
  const std::byte other{};
  CHECK(pinned.holds(first, 1000));
  CHECK(pinned.holds(first + 990, 10));
  CHECK(!pinned.holds(first + 990, 11));
  CHECK(!pinned.holds(&other, 1));
  memory.reset();
  CHECK(!pinned.holds(first, 1));
}

}  // namespace kiln::test
