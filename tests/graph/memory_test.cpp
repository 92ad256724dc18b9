// Pixels in and out of the caller's own memory.

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <atomic>
#include <thread>

namespace kiln::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

Format bytes_in_order(ChannelOrder order) {
  Format format = Format::rgba8();
  format.order = order;
  return format;
}

/// One pixel, from one format to another by way of an op.
Bytes one_pixel(Engine& engine, const Bytes& pixel, const Format& from, const char* op, const Format& to) {
  Bytes result(to.channels());
  engine.render_into(Graph{}.source(ConstPixels::picture(pixel.data(), 1, 1, from)).then(op),
                     Pixels::picture(result.data(), 1, 1, to));
  return result;
}

ConstPixels upside_down(const ConstPixels& pixels) {
  return {pixels.row(pixels.region.bottom() - 1), pixels.region, pixels.format, -pixels.row_stride};
}

}  // namespace

TEST_CASE("a view's channels may lie in any order", "[memory]") {
  const auto [order, stored] = GENERATE(table<ChannelOrder, Bytes>({{ChannelOrder::rgba, {10, 20, 30, 200}},
                                                                    {ChannelOrder::bgra, {30, 20, 10, 200}},
                                                                    {ChannelOrder::argb, {200, 10, 20, 30}},
                                                                    {ChannelOrder::abgr, {200, 30, 20, 10}}}));
  const Format format = bytes_in_order(order);
  CAPTURE(to_string(format));
  Engine& engine = cpu().engine();
  // These move samples, run a formula on encoded values, and filter in linear light.
  CHECK(one_pixel(engine, stored, format, "crop", Format::rgba8()) == Bytes{10, 20, 30, 200});
  CHECK(one_pixel(engine, stored, format, "invert-gamma", Format::rgb8()) == Bytes{245, 235, 225});
  CHECK(one_pixel(engine, stored, format, "gaussian-blur", Format::bgr8()) == Bytes{30, 20, 10});
  CHECK(one_pixel(engine, {10, 20, 30, 200}, Format::rgba8(), "gaussian-blur", format) == stored);
  CHECK(one_pixel(engine, stored, format, "nop", format) == stored);
}

TEST_CASE("a device reorders channels as it loads and stores", "[memory]") {
  Engine& engine = backends().back().engine();
  CHECK(one_pixel(engine, {30, 20, 10}, Format::bgr8(), "gaussian-blur", bytes_in_order(ChannelOrder::argb)) ==
        Bytes{255, 10, 20, 30});
  CHECK(one_pixel(engine, {200, 30, 20, 10}, bytes_in_order(ChannelOrder::abgr), "exposure", Format::bgra8()) ==
        Bytes{30, 20, 10, 200});
}

TEST_CASE("blue comes first in memory alone: not for ops, luminance or files", "[memory]") {
  const Bytes red{0, 0, 255};
  const Node source = Graph{}.source(ConstPixels::picture(red.data(), 1, 1, Format::bgr8()));
  CHECK(cpu().engine().describe(source).format == Format::rgb8());
  CHECK(values(cpu().render(source, {.format = grey})).front() == Approx(0.2225).margin(1e-3));

  const TemporaryFolder folder;
  cpu().engine().save(source, folder / "red.png");
  CHECK(values(cpu().render(Graph{}.load(folder / "red.png"), {.format = Format::rgb8()})) ==
        std::vector{1.0f, 0.0f, 0.0f});
}

TEST_CASE("a view is read and written where it lies", "[memory]") {
  const Image frame = random_image({0, 0, 0, 300, 200, 1}, Format::bgra8());
  Image screen{{frame.info().bounds, Format::bgr8()}};
  Report report;
  for (const char* op : {"exposure", "gaussian-blur"}) {
    Engine{{.device = "cpu"}}.render_into(Graph{}.source(frame.pixels()).then(op), screen.pixels(),
                                          {.report = &report});
    CHECK(report.allocated_bytes == 0);
  }
}

TEST_CASE("rows may run backwards", "[memory]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const Image image = random_image({0, 0, 0, 40, 30, 1}, rgb);
  const Image flipped = make_image(image.info().bounds, rgb,
                                   [&](auto x, auto y, auto z, int c) { return sample(image, x, 29 - y, z, c); });
  const Graph graph;
  CHECK(difference(backend.render(graph.source(upside_down(image.pixels())).then("gaussian-blur"), {}, 8),
                   backend.render(graph.source(flipped).then("gaussian-blur"))) == 0);

  Image canvas{image.info()};
  const Pixels packed = canvas.pixels();
  backend.engine().render_into(graph.source(flipped), {packed.row(29), packed.region, rgb, -packed.row_stride});
  CHECK(difference(canvas, image) == 0);
}

TEST_CASE("a view that cannot be right is refused", "[memory]") {
  std::vector<float> memory(100);
  const Graph graph;
  CHECK_THROWS_WITH(graph.source(ConstPixels::picture(memory.data(), 4, 2, rgb, 12)), Mentions("less than a row"));
  CHECK_THROWS_WITH(graph.source(ConstPixels::picture(memory.data(), 4, 2, rgb, 50)), Mentions("whole number"));
  CHECK_THROWS_WITH(graph.source(ConstPixels::picture(reinterpret_cast<char*>(memory.data()) + 1, 4, 2, rgb)),
                    Mentions("not aligned"));
  CHECK_THROWS_WITH(cpu().render(graph.source(ConstPixels::picture(nullptr, 4, 2, rgb))), Mentions("null pointer"));

  const Node square = graph.add("color").then("crop", {{"width", 3}, {"height", 3}});
  Engine& engine = cpu().engine();
  CHECK_THROWS_WITH(engine.render_into(square, Pixels::picture(memory.data(), 4, 2, rgb)),
                    Mentions("4x2") && Mentions("3x3"));
  CHECK_THROWS_WITH(engine.render_into(square, Pixels::picture(nullptr, 2, 2, rgb)), Mentions("null pointer"));
  CHECK_THROWS_WITH(engine.render_into(square, Pixels::picture(memory.data(), 2, 2, rgb, 4)), Mentions("destination"));
}

TEST_CASE("a result may replace its source", "[memory]") {
  Image image = random_image({0, 0, 0, 60, 50, 1}, rgb);
  const Node blurred = Graph{}.source(image.pixels()).then("gaussian-blur");
  const Image expected = cpu().render(blurred);
  cpu().engine(8).render_into(blurred, image.pixels());
  CHECK(difference(image, expected) == 0);
}

TEST_CASE("several results share their work", "[memory]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const Region bounds{0, 0, 0, 60, 50, 1};
  const Node soft = Graph{}.source(random_image(bounds, rgb)).then("gaussian-blur", {{"id", "soft"}});
  const Node negative = soft.then("invert-linear");
  const Image expected = backend.render(soft);
  const auto inverted = [&](auto... at) { return 1 - sample(expected, at...); };

  Report report;
  const std::vector<Image> both = backend.engine(16).render_all({soft, negative, soft}, {.report = &report});
  CHECK(difference(both.at(0), expected) == 0);
  CHECK(difference(both.at(1), inverted) == 0);
  CHECK(difference(both.at(2), expected) == 0);
  CHECK(report.nodes.at(1).pixels == static_cast<std::uint64_t>(bounds.pixels()));

  Image corner{{{50, 40, 0, 10, 10, 1}, rgb}}, all{{bounds, rgb}};
  backend.engine().render_into({{soft, corner.pixels()}, {negative, all.pixels()}});
  CHECK(difference(corner, expected) == 0);
  CHECK(difference(all, inverted) == 0);
  CHECK_THROWS_WITH(backend.engine().render_all({soft, Graph{}.add("color")}), Mentions("one graph"));
}

TEST_CASE("one engine serves many threads", "[memory][threads]") {
  Engine engine{GENERATE(EngineOptions{.device = "cpu", .tile = 16}, EngineOptions{.device = "cpu", .threads = 1},
                         EngineOptions{.tile = 16, .cache = 100'000}, EngineOptions{.device = "opencl", .tile = 32})};
  const Region bounds{0, 0, 0, 64, 48, 1};
  const auto soften = [](const Node& node) { return node.then("gaussian-blur").then("invert-linear"); };
  // Noise shows a tile that went to another thread's frame, or to another place in its own.
  const auto noise = [&](int seed) { return random_image(bounds, rgb, seed); };
  const Node shared = soften(Graph{}.source(noise(100)));
  const Image shared_result = cpu().render(shared);
  std::vector<Image> results;
  results.reserve(60);
  for (int seed = 0; seed < 60; ++seed) results.push_back(cpu().render(soften(Graph{}.source(noise(seed)))));

  // Catch2's assertions are for one thread.
  std::atomic<int> right = 0;
  const auto count_if_equal = [&](const Image& image, const Image& expected) {
    right += difference(image, [&](auto... at) { return sample(expected, at...); }) < 1e-5 ? 1 : 0;
  };
  const auto work = [&](int thread) {
    const Node input = Graph{}.source(Image{{bounds, rgb}}), own = soften(input);
    for (int frame = 0; frame < 10; ++frame) {
      input.rebind(noise(10 * thread + frame));
      count_if_equal(engine.render(own), results[10 * thread + frame]);
      count_if_equal(engine.render(shared), shared_result);
      try {
        engine.render(soften(Graph{}.source(Image{{bounds, rgb}})), {.progress = [](double) { return false; }});
      } catch (const Cancelled&) {
        ++right;
      }
    }
  };
  {
    std::vector<std::jthread> threads(6);
    for (int thread = 0; thread < 6; ++thread) threads[thread] = std::jthread{work, thread};
  }
  CHECK(right == 6 * 10 * 3);
}

}  // namespace kiln::test
