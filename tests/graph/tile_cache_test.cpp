#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <map>

namespace kiln::test {
namespace {

/// An engine with a cache, whose every render is checked against one without.
class CachingEngine {
public:
  explicit CachingEngine(EngineOptions options = {.device = "cpu", .tile = 32, .cache = 64 << 20}) : engine_(options) {
    options.cache = 0;
    plain_.emplace(options);
  }

  /// By id, the pixels that were computed.
  std::map<std::string, std::uint64_t> render(const Node& node, const Region& region = Region::everywhere()) {
    Report report;
    const Image image = engine_.render(node, {.region = region, .report = &report});
    CHECK(difference(image, plain_->render(node, {.region = region})) == 0);
    std::map<std::string, std::uint64_t> pixels;
    for (const Report::Entry& entry : report.nodes) pixels[entry.id] = entry.pixels;
    return pixels;
  }

private:
  Engine engine_;
  std::optional<Engine> plain_;
};

/// Counts the bands that it is given.
class BandCounter final : public Writer {
public:
  explicit BandCounter(int& bands) : bands_(bands) {}
  void write(std::size_t /*level*/, const ConstPixels& /*band*/) override { ++bands_; }
  void finish() override {}

private:
  int& bands_;
};

const Region sixteen_tiles{0, 0, 0, 128, 128, 1};
constexpr std::uint64_t one_tile = 32 * 32;

void paint(Image& image, const Region& region, float value) {
  convert(flat_image(region, image.info().format, {value, value, value, value}).pixels(), image.pixels().part(region));
}

}  // namespace

TEST_CASE("a changed parameter recomputes only what follows it", "[tile-cache]") {
  CachingEngine engine{{.device = GENERATE("cpu", "opencl"), .tile = 32, .cache = 64 << 20}};
  const Node blur = Graph{}.source(random_image(sixteen_tiles, rgba)).then("gaussian-blur", {{"id", "blur"}});
  const Node noise = blur.then("noise-hurl", {{"id", "noise"}});
  CHECK(engine.render(noise).at("blur") == 16 * one_tile);
  CHECK(engine.render(noise).at("noise") == 0);

  noise.set({"seed", 5});
  auto pixels = engine.render(noise);
  CHECK(pixels.at("blur") == 0);
  CHECK(pixels.at("noise") == 16 * one_tile);

  blur.set({"std-dev", 1});
  CHECK(engine.render(noise).at("noise") == 16 * one_tile);
}

TEST_CASE("a changed rectangle recomputes only the tiles that it reaches", "[tile-cache]") {
  CachingEngine engine;
  Image image = random_image(sixteen_tiles, grey);
  const Node source = Graph{}.source(image);
  const std::string edge = GENERATE("clamp", "loop");
  const Node first = source.then("gaussian-blur", {{"id", "first"}, {"abyss-policy", edge}});
  const Node second = first.then("gaussian-blur", {{"id", "second"}});
  engine.render(second);

  // Each blur reaches 5 pixels, so only the second crosses into the tile to the right.
  const Region spot{50, 45, 0, 6, 4, 1};
  paint(image, spot, 7);
  source.changed(spot);
  const auto pixels = engine.render(second);
  CHECK(pixels.at("first") == one_tile);
  CHECK(pixels.at("second") == 2 * one_tile);
  CHECK(engine.render(second).at("second") == 0);

  for (int stroke = 0; stroke < 40; ++stroke) {
    const Region dab{stroke * 3, stroke % 2 * 126, 0, 2, 2, 1};
    paint(image, dab, static_cast<float>(stroke));
    source.changed(dab);
    if (stroke % 19 == 0) engine.render(second, {0, 0, 0, 60, 128, 1});
  }
  engine.render(second);
}

TEST_CASE("a change anywhere spoils all of an op that looks at the whole image", "[tile-cache]") {
  CachingEngine engine;
  Image image = random_image(sixteen_tiles, scalar_data);
  const Node source = Graph{}.source(image), view = source.then("window");
  engine.render(view);
  paint(image, {0, 0, 0, 1, 1, 1}, 50);
  source.changed({0, 0, 0, 1, 1, 1});
  engine.render(view);
}

TEST_CASE("an op that scans does so again only when its input has changed", "[tile-cache]") {
  Image image = make_image({0, 0, 0, 8, 1, 1}, scalar_data, [](auto x, auto...) { return x + 3; });
  const Graph graph;
  const Node other = graph.source(random_image(sixteen_tiles, scalar_data)).then("gaussian-blur");
  const Node source = graph.source(image);
  int scans = 0;
  // It crops its input to the width that the first pixel holds.
  const Node cropped = then_test_op(source, [&](Expansion& node) {
    Region bounds = node.input().bounds();
    node.scan(node.input(), scalar_data, [&](std::size_t, const ConstPixels& band) {
      ++scans;
      bounds.width = static_cast<std::int64_t>(*reinterpret_cast<const float*>(band.data));
    });
    node.warn()("it has cropped");
    return node.add("add", {node.add_copy(node.input(), scalar_data, bounds)}, {{"value", 10}});
  });
  Engine engine{{.device = "cpu", .cache = 1 << 20}};
  CHECK(values(engine.render(cropped)) == std::vector<float>{13, 14, 15});
  // Here the steps of other nodes come first, and the pixels are wanted by a new node.
  Report report;
  const Node doubled = cropped.then("multiply", {{"value", 2}});
  CHECK(values(engine.render_all({other, doubled}, {.report = &report}).back()) == std::vector<float>{26, 28, 30});
  CHECK_THAT(report.warnings.at(0), Mentions("it has cropped"));
  CHECK(scans == 1);

  *reinterpret_cast<float*>(image.pixels().data) = 2;
  source.changed({0, 0, 0, 1, 1, 1});
  CHECK(values(engine.render(cropped)) == std::vector<float>{12, 14});
  CHECK(scans == 2);
}

TEST_CASE("an op that scans and saves still writes after it has only passed its input on", "[tile-cache]") {
  int bands = 0;
  const Graph graph;
  const Node saver = then_test_op(graph.source(random_image({0, 0, 0, 8, 1, 1}, scalar_data)), [&](Expansion& node) {
    node.scan(node.input(), scalar_data, [](std::size_t, const ConstPixels&) {});
    node.add_writer(node.input(), scalar_data, [&](const auto&) { return std::make_unique<BandCounter>(bands); });
    return node.input();
  });
  OpDefinition saving = *NodeAccess::data(saver).op;
  saving.info.saves = true;
  NodeAccess::data(saver).op = &saving;
  Engine engine{{.device = "cpu", .cache = 1 << 20}};
  engine.render(saver);
  engine.run(graph);
  CHECK(bands == 1);
}

TEST_CASE("the steps that prepare a result for the caller are not taken from another image", "[tile-cache]") {
  Engine engine{{.device = "cpu", .cache = 1 << 20}};
  for (const float grey_level : {0.25f, 0.75f}) {
    const Image image = flat_image({0, 0, 0, 4, 4, 1}, rgba, {grey_level, grey_level, grey_level, 1});
    // An alpha that is only guessed passes through a step that checks it before it is premultiplied.
    const Node source = Graph{}.source(image.pixels(), {.alpha_is_guessed = true});
    CHECK(difference(engine.render(source, {.format = premultiplied_rgba}), image) == 0);
    float scanned = 0;
    engine.render(then_test_op(source, [&](Expansion& node) {
      node.scan(node.input(), premultiplied_rgba,
                [&](std::size_t, const ConstPixels& band) { scanned = *reinterpret_cast<const float*>(band.data); });
      return node.input();
    }));
    CHECK(scanned == grey_level);
  }
}

TEST_CASE("a moved view computes only what it has not seen", "[tile-cache]") {
  CachingEngine engine;
  const Node blur = Graph{}.source(random_image(sixteen_tiles, grey)).then("gaussian-blur", {{"id", "blur"}});
  engine.render(blur, {0, 0, 0, 64, 64, 1});
  CHECK(engine.render(blur, {10, 7, 0, 86, 50, 1}).at("blur") == 32 * 50);
}

TEST_CASE("a file is read once, and again when it has changed", "[tile-cache]") {
  const TemporaryFolder folder;
  const auto save = [&](const std::string& name, unsigned seed) {
    cpu().engine().save(Graph{}.source(random_image(sixteen_tiles, rgb, seed)), folder / name);
  };
  save("a1.png", 1);
  save("a2.png", 2);
  CachingEngine engine;
  const Node file = Graph{}.add("load", {{"path", folder / GENERATE("a2.png", "a*.png")}, {"id", "file"}});
  const Node blur = file.then("gaussian-blur");
  const std::uint64_t all = cpu().engine().describe(file).bounds.pixels();
  CHECK(engine.render(blur, {0, 0, 0, 20, 20, 2}).at("file") == all);
  CHECK(engine.render(blur).at("file") == 0);
  save("a2.png", 3);
  CHECK(engine.render(blur).at("file") == all);
}

TEST_CASE("a cache that is too small only costs time", "[tile-cache]") {
  CachingEngine engine{{.device = "cpu", .tile = 32, .cache = 3 * one_tile * sizeof(float)}};
  const Node blur = Graph{}.source(random_image(sixteen_tiles, grey)).then("gaussian-blur", {{"id", "blur"}});
  engine.render(blur);
  CHECK(engine.render(blur).at("blur") == 13 * one_tile);
}

}  // namespace kiln::test
