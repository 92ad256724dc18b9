// A source that is rebound to one frame after another.

#include "tests/graph/simulated_gpu.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

const Region frame_bounds{0, 0, 0, 64, 40, 1};

Image flat_frame(float level, const Region& bounds = frame_bounds) {
  return flat_image(bounds, rgb, {level, level, level});
}

/// A blur, which keeps a flat frame as it is, and then an exposure.
struct Video {
  explicit Video(const EngineOptions& options = {.device = "cpu", .tile = 16}) : engine(options) {}

  /// The one value of all the result's samples.
  float show(const Image& frame) {
    input.rebind(frame);
    const Image image = engine.render(result, {.report = &report});
    const float level = values(image).front();
    CHECK(image.info().bounds == frame.info().bounds);
    CHECK(difference(image, [&](auto...) { return level; }) < 1e-6);
    return level;
  }

  Engine engine;
  Node input = Graph{}.source(flat_frame(0));
  Node result = input.then("gaussian-blur").then("exposure");
  Report report;
};

}  // namespace

TEST_CASE("frames after the first are neither planned nor allocated", "[frames]") {
  Video video{{.device = GENERATE("cpu", "opencl", "auto"), .threads = 1, .tile = 16}};
  for (int frame = 0; frame < 4; ++frame) {
    CHECK(video.show(flat_frame(0.1f * frame)) == Approx(0.1 * frame).margin(1e-6));
    CHECK(video.report.plan_reused == (frame > 0));
    CHECK((video.report.allocated_bytes == 0) == (frame > 0));
    CHECK(video.report.nodes.back().pixels == static_cast<std::uint64_t>(frame_bounds.pixels()));
  }
}

TEST_CASE("a kept plan follows views and destinations wherever they lie", "[frames]") {
  Engine engine{{.device = GENERATE("cpu", "opencl")}};
  const Node input = Graph{}.source(ConstPixels::picture(nullptr, 8, 8, rgb));
  const Node negative = input.then("invert-linear");
  for (const std::int64_t width : {8, 11, 30}) {
    const Image frame = random_image({0, 0, 0, width, 8, 1}, rgb, width);
    Image screen = flat_frame(7, {0, 0, 0, 2 * width, 8, 1});
    const Region used{0, 0, 0, 8, 8, 1};
    Report report;
    input.rebind(frame.pixels().part(used));
    engine.render_into(negative, screen.pixels().part(used), {.report = &report});
    CHECK(report.plan_reused == (width > 8));
    CHECK(difference(screen,
                     [&](auto x, auto y, auto z, int c) { return x < 8 ? 1 - sample(frame, x, y, z, c) : 7; }) == 0);
  }
}

TEST_CASE("any other change makes a new plan", "[frames]") {
  Video video;
  video.show(flat_frame(0.1f));
  float expected = 0.25f;
  Image frame = flat_frame(0.25f);
  SECTION("a parameter") {
    video.result.set({"exposure", 1});
    expected = 0.5f;
  }
  SECTION("a connection") {
    video.result.set({"input", video.input.then("invert-linear")});
    expected = 0.75f;
  }
  SECTION("the size") { frame = flat_frame(0.25f, {0, 0, 0, 70, 41, 1}); }
  SECTION("the format") { frame = flat_image(frame_bounds, grey, {0.25f}); }
  for (const bool reused : {false, true}) {
    CHECK(video.show(frame) == Approx(expected));
    CHECK(video.report.plan_reused == reused);
  }
}

TEST_CASE("no frame is served from the tiles of another", "[frames]") {
  Video video{{.device = "cpu", .tile = 16, .cache = 16 << 20}};
  Image frame = flat_frame(0);
  for (const float level : {0.1f, 0.2f, 0.3f}) {
    convert(flat_frame(level).pixels(), frame.pixels());
    CHECK(video.show(frame) == Approx(level));
  }
}

TEST_CASE("an op that looks at all of its input sees each frame", "[frames]") {
  Engine engine{{.device = "cpu"}};
  const Node input = Graph{}.source(flat_frame(0));
  const Node stretched = input.then("window");
  for (const double top : {1, 10, 100}) {
    input.rebind(make_image({0, 0, 0, 3, 1, 1}, scalar_data, [&](auto x, auto...) { return top * x / 2; }));
    const std::vector<float> levels = values(engine.render(stretched));
    CHECK(levels.at(1) > 0.1);
    CHECK(levels.at(1) < 0.6);
    CHECK(levels.at(2) == Approx(1));
  }
}

TEST_CASE("a file beside the frames is noticed when it changes", "[frames]") {
  const TemporaryFolder folder;
  Video video;
  const auto draw = [&](const std::string& colour) {
    return folder.write("logo.svg",
                        "<svg width='64' height='40'><path d='M0 0H64V40H0Z' fill='" + colour + "'/></svg>");
  };
  const std::string location = GENERATE(as<std::string>{}, "", "file://") + draw("white").string();
  video.result = video.result.then("over", {{"aux", video.input.graph().load(location)}});
  const auto red = [&] {
    video.input.rebind(flat_frame(0.5f));
    return values(video.engine.render(video.result, {.report = &video.report})).front();
  };
  CHECK(red() == Approx(1));
  CHECK(red() == Approx(1));
  CHECK(video.report.plan_reused);
  draw("blue");
  CHECK(red() == 0);
}

TEST_CASE("a file that is decoded is read again for each frame", "[frames]") {
  const TemporaryFolder folder;
  Video video;
  video.engine.save(Graph{}.source(flat_frame(0.5f)), folder / "gain.npy");
  video.result = video.result.then("multiply", {{"aux", video.input.graph().load(folder / "gain.npy")}});
  CHECK(video.show(flat_frame(0.2f)) == Approx(0.1));
  CHECK(video.show(flat_frame(0.8f)) == Approx(0.4));
  CHECK(video.report.plan_reused);
}

TEST_CASE("a frame is finished on the CPU when the device fails under a kept plan", "[frames]") {
  SimulatedGpu gpu;
  Video video;
  video.engine = gpu.engine();
  video.result.set({"device", "opencl"});
  video.show(flat_frame(0.1f));
  gpu.fail(GpuOperation::launch, 0, SimulatedGpu::for_ever);
  CHECK(video.show(flat_frame(0.2f)) == Approx(0.2));
  CHECK(video.report.fallbacks.size() == 1);
  gpu.stop_failing();
  CHECK(video.show(flat_frame(0.3f)) == Approx(0.3));
  CHECK(video.report.kernel_launches > 0);
}

TEST_CASE("only a source can be rebound", "[frames]") {
  CHECK_THROWS_WITH(Graph{}.add("color").rebind(flat_frame(0)), Mentions("color: only a source"));
}

}  // namespace kiln::test
