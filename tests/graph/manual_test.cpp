// The manual's code that is in no example. scripts/manual_code.py holds the pages to it.

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/kiln.hpp>

#include <atomic>
#include <cmath>

namespace kiln::test {
namespace {

/// The working folder while it lives. It holds a grey photo.
struct Desk {
  Desk() {
    current_path(folder.path());
    cpu().engine().save(Graph{}.source(flat_image({0, 0, 0, 16, 8, 1}, rgb, {0.5f, 0.5f, 0.5f})), "photo.jpg");
  }
  ~Desk() { current_path(before); }
  Desk(const Desk&) = delete;
  Desk& operator=(const Desk&) = delete;

  static float level_of(const char* file) { return values(cpu().render(Graph{}.load(file))).front(); }

  std::filesystem::path before = std::filesystem::current_path();
  TemporaryFolder folder;
};

/// The fields of OpenCV's cv::Mat.
struct Mat {
  unsigned char* data;
  int rows, cols;
  std::size_t step;
};

}  // namespace

TEST_CASE("the README's program blurs a photo", "[manual]") {
  const Desk desk;
  const Image edge = make_image({0, 0, 0, 64, 8, 1}, rgb, [](auto x, auto, auto, int) { return x >= 32; });
  cpu().engine().save(Graph{}.source(edge), "photo.jpg");

  kiln::Graph graph;
  const auto soft = graph.load("photo.jpg").then("gaussian-blur", {{"std-dev", 4}});
  kiln::Engine{}.save(soft, "soft.png");

  // A Gaussian turns a step into the normal distribution's integral.
  const auto blurred_step = [](auto x, auto, auto, int) { return std::erfc((31.5 - x) / (4 * std::sqrt(2.0))) / 2; };
  CHECK(difference(cpu().render(Graph{}.load("soft.png")), blurred_step) < 0.01);
}

TEST_CASE("a program reads a graph file and gives it another input", "[manual]") {
  const Desk desk;
  std::filesystem::rename("photo.jpg", "pier.jpg");
  desk.folder.write("glow.xml", "<gegl><exposure exposure='-1'/><load id='photo' path='none.jpg'/></gegl>");

  kiln::Graph graph;
  const kiln::Node result = kiln::read_graph_file(graph, "glow.xml");
  graph.at("photo").set({"path", "pier.jpg"});
  kiln::Engine{}.save(result, "pier-glow.png");

  CHECK(Desk::level_of("pier-glow.png") == Approx(0.25).margin(0.01));
}

TEST_CASE("a program paints on a canvas that an engine has cached", "[manual]") {
  const Graph graph;
  Image image = flat_image({0, 0, 0, 90, 20, 1}, grey, {0});
  const Pixels pixels = image.pixels();
  const Region stroke{0, 0, 0, 45, 20, 1};
  const auto paint = [](const Pixels& on, const Region& part) {
    convert(flat_image(part, grey, {1}).pixels(), on.part(part));
  };

  kiln::Engine engine{{.cache = 1 << 30}};
  const auto canvas = graph.source(pixels);
  const auto soft = canvas.then("gaussian-blur", {{"std-dev", 8}});
  engine.render(soft);

  paint(pixels, stroke);
  canvas.changed(stroke);  // only the tiles that this rectangle reaches are computed again
  engine.render(soft);

  CHECK(values(engine.render(soft)).front() == Approx(1).margin(1e-3));
}

TEST_CASE("a program wraps a matrix of OpenCV's", "[manual]") {
  std::array<unsigned char, 8> bytes{255, 0, 0, 99, 0, 0, 255, 99};
  const Mat mat{bytes.data(), 2, 1, 4};

  const auto view = kiln::Pixels::picture(mat.data, mat.cols, mat.rows, kiln::Format::bgr8(), mat.step);

  cpu().engine().render_into(Graph{}.source(view).then("invert-gamma"), view);
  CHECK(bytes == std::array<unsigned char, 8>{0, 255, 255, 99, 255, 255, 0, 99});
}

TEST_CASE("a program watches a render, and stops it", "[manual]") {
  const Node node = Graph{}.add("checkerboard");
  std::atomic<double> shown = 0;
  std::atomic<bool> stop = false;
  const auto render = [&] {
    kiln::Engine engine{{.threads = 4, .memory = 256 << 20}};
    kiln::Report report;
    const auto progress = [&](double done) {
      shown = done;
      return !stop;
    };
    const kiln::Image corner =
        engine.render(node, {.region = {.width = 512, .height = 512}, .progress = progress, .report = &report});

    CHECK(report.nodes.back().pixels == static_cast<std::uint64_t>(corner.info().bounds.pixels()));
  };
  render();
  CHECK(shown == 1);
  stop = true;
  CHECK_THROWS_AS(render(), Cancelled);
}

}  // namespace kiln::test
