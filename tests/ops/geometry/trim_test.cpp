#include "tests/ops/io/files.hpp"
#include "tests/ops/vector/svg_file.hpp"

#include <limits>

namespace kiln::test {
namespace {

constexpr Region sheet{-4, 7, 0, 96, 80, 1}, card{26, 35, 0, 40, 30, 1}, ink{35, 44, 0, 11, 6, 1};

bool is_within(const Region& box, std::int64_t x, std::int64_t y) { return box.contains({x, y, 0, 1, 1, 1}); }

/// A number from 0 to 8 that looks random.
double grain_at(std::int64_t x, std::int64_t y) {
  return static_cast<double>((x * x * 7 + y * y * 5 + x * y + 999) % 9);
}

/// An 8-bit grey picture whose codes come from a function of x and y.
template <class Codes>
Node sheet_of(const Codes& codes) {
  return Graph{}.source(
      make_image(sheet, Format::grey8(), [&](auto x, auto y, auto, int) { return codes(x, y) / 255; }));
}

Node ink_on_faint_card() {
  return sheet_of([](auto x, auto y) { return is_within(ink, x, y) ? 0.0 : is_within(card, x, y) ? 250 : 255; });
}

Region trimmed_bounds(const Node& node, const std::vector<Argument>& arguments = {}) {
  return cpu().engine().describe(node.then("trim", arguments)).bounds;
}

constexpr Region at_origin(const Region& box) { return {0, 0, 0, box.width, box.height, box.depth}; }

}  // namespace

TEST_CASE("trim undoes pad, on either device and in any tiles", "[trim]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Image image = noise_image({0, 0, 0, 21, 13, 1}, Format::rgb8());
  const Node source = Graph{}.source(image);
  // The second has a picture in its top left corner.
  for (const Node& padded : {source.then("pad", {{"all", 9}, {"left", 30}, {"color", "#123456"}}),
                             source.then("pad", {{"right", 5}, {"color", "white"}})}) {
    CHECK(same_samples(backend.render(padded.then("trim"), {.format = Format::rgb8()}, 16), image));
  }
}

TEST_CASE("a transparent border is one whatever colour hides under it", "[trim]") {
  const Region kept = GENERATE(Region{card}, Region{sheet.x, sheet.y, 0, 10, 20, 1});
  const Node logo = Graph{}.source(make_image(sheet, Format::rgba8(), [&](auto x, auto y, auto, int channel) {
    if (channel == 3) return is_within(kept, x, y) ? 1 / 255.0 : 0;
    return grain_at(x + channel, y) / 8;
  }));
  CHECK(trimmed_bounds(logo) == at_origin(kept));
  CHECK(trimmed_bounds(logo, {{"tolerance", 0}}) == at_origin(kept));
}

TEST_CASE("trim keeps what is faint inside a clean border, unless the tolerance covers it", "[trim]") {
  CHECK(trimmed_bounds(ink_on_faint_card()) == at_origin(card));
  CHECK(trimmed_bounds(ink_on_faint_card(), {{"tolerance", 4.0 / 255}}) == at_origin(card));
  CHECK(trimmed_bounds(ink_on_faint_card(), {{"tolerance", 5.0 / 255}}) == at_origin(ink));
}

TEST_CASE("trim sees through the noise of a scan and the ringing of a JPEG", "[trim]") {
  const Node scan = sheet_of([](auto x, auto y) { return is_within(ink, x, y) ? 30 : 240 + grain_at(x, y); });
  CHECK(trimmed_bounds(scan) == at_origin(ink));
  CHECK(trimmed_bounds(scan, {{"tolerance", 0}}) == at_origin(sheet));
  // Paper that is scanned as white has specks, although its corners may have none.
  const Node white = sheet_of([](auto x, auto y) {
    return is_within(ink, x, y) ? 30.0 : (x + y) % 7 == 1 ? 251 : 255;
  });
  CHECK(trimmed_bounds(white) == at_origin(ink));

  const TemporaryFolder folder;
  save_node(sheet_of([](auto x, auto y) { return is_within(ink, x, y) ? 0.0 : 255; }), folder / "ink.jpg",
            {{"quality", 85}});
  CHECK(trimmed_bounds(load_node(folder / "ink.jpg")) == at_origin(ink));
  CHECK(trimmed_bounds(load_node(folder / "ink.jpg"), {{"tolerance", 0}}).width > ink.width);
}

TEST_CASE("trim keeps a faint shadow in a lossless file of a format that can be lossy", "[trim]") {
  const Region shadow = ink.grown(2, 2);
  const Node drawing = sheet_of([&](auto x, auto y) {
    return is_within(ink, x, y) ? 0.0 : is_within(shadow, x, y) ? 245 : 255;
  });
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.png", "a.webp", "a.jxl");
  CAPTURE(file);
  save_node(drawing, file, {{"lossless", true}});
  CHECK(trimmed_bounds(load_node(file)) == at_origin(shadow));
}

TEST_CASE("trim does not take a smooth sky for a border", "[trim]") {
  const Node photo = sheet_of([](auto x, auto y) { return (y < card.y ? 200 : 40) + grain_at(x, y); });
  CHECK(trimmed_bounds(photo) == at_origin(sheet));
}

TEST_CASE("a second trim keeps the soft edge of a shape", "[trim]") {
  const Node cross = sheet_of([](auto x, auto y) {
    if (is_within(ink, x, y)) return 0.0;
    return is_within(ink.grown(1, 0), x, y) || is_within(ink.grown(0, 1), x, y) ? 250.0 : 255.0;
  });
  CHECK(trimmed_bounds(cross.then("trim")) == at_origin(ink.grown(1, 1)));
}

TEST_CASE("a resize after trim paints the rest of a drawing anew", "[trim]") {
  const SvgFile art{
      svg_of("<rect x='7' y='11' width='4' height='2'/><rect x='9' y='11' width='2' height='1' fill='red'/>")};
  const Image large = cpu().render(art.node.then("trim").then("resize", {{"width", 40}}), {.format = Format::rgba8()});
  CHECK(same_samples(large, make_image({0, 0, 0, 40, 20, 1}, Format::rgba8(), [](auto x, auto y, auto, int channel) {
                       return channel == 3 || (channel == 0 && x >= 20 && y < 10) ? 1.0 : 0.0;
                     })));
}

TEST_CASE("trim leaves an image that is all border, and says so", "[trim]") {
  Report report;
  const Node blank = sheet_of([](auto, auto) { return 255.0; });
  CHECK(cpu().render(blank.then("trim"), {.report = &report}).info().bounds == at_origin(sheet));
  REQUIRE(report.warnings.size() == 1);
  CHECK_THAT(report.warnings.front(), Mentions("nothing is cut off"));
}

TEST_CASE("trim finds one box for all slices of data, whose border may be NaN", "[trim]") {
  const double border = GENERATE(0.0, std::numeric_limits<double>::quiet_NaN());
  const Node volume = Graph{}.source(make_image({0, 0, 2, 9, 8, 3}, scalar_data, [&](auto x, auto y, auto z, int) {
    return (x == 2 && y == 5 && z == 2) || (x == 6 && y == 3 && z == 4) ? 1e-9 : border;
  }));
  CHECK(trimmed_bounds(volume) == Region{0, 0, 2, 5, 3, 3});
}

}  // namespace kiln::test
