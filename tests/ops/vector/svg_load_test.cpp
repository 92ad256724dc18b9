#include "tests/ops/vector/coverage.hpp"
#include "tests/ops/vector/svg_file.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <numbers>

namespace kiln::test {
namespace {

constexpr double pi = std::numbers::pi;

/// Requires that kiln's own rasteriser paints it.
Image painted(const std::string& body) {
  const SvgFile file{svg_of(body)};
  REQUIRE_THAT(file.way(), Mentions("kiln's rasteriser"));
  return cpu().render(file.node);
}

Image painted_either_way(const std::string& body) { return cpu().render(SvgFile{svg_of(body)}.node); }

void check_pixel(const Image& image, int x, int y, const std::array<double, 4>& expected) {
  CAPTURE(x, y);
  for (int c = 0; c < 4; ++c) CHECK(sample(image, x, y, 0, c) == Approx(expected.at(c)).margin(1e-4));
}

TEST_CASE("a gzipped drawing is read, whatever its name", "[vector]") {
  const TemporaryFolder folder;
  auto* file = gzopen((folder / "art").c_str(), "wb");
  gzputs(file, svg_of(std::string(100'000, ' ') + "<rect width='9' height='9' fill='red'/>").c_str());
  gzclose(file);
  check_pixel(cpu().render(Graph{}.load(folder / "art")), 4, 4, {1, 0, 0, 1});
}

TEST_CASE("marks are painted in order, on encoded values or in linear light", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const SvgFile file{
      svg_of("<rect width='40' height='40' fill='blue'/><rect width='36' height='40' fill='red'/>"
             "<rect x='2.5' width='45.5' height='36' fill='lime' fill-opacity='.5'/>")};
  // Half of 255 in sRGB is 0.21404 in linear light.
  check_pixel(backend.render(file.node), 20, 20, {0.21404, 0.21404, 0, 1});
  check_pixel(backend.render(Graph{}.load(file.folder / "art.svg")), 20, 20, {0.21404, 0.21404, 0, 1});

  file.node.set({"blend", "linear"});
  const Image linear = backend.render(file.node);
  check_pixel(linear, 0, 0, {1, 0, 0, 1});
  check_pixel(linear, 2, 0, {0.75, 0.25, 0, 1});
  check_pixel(linear, 20, 20, {0.5, 0.5, 0, 1});
  check_pixel(linear, 38, 20, {0, 0.5, 0.5, 1});
  check_pixel(linear, 45, 20, {0, 1, 0, 0.5});
  check_pixel(linear, 45, 38, {0, 0, 0, 0});
}

TEST_CASE("a translucent group is laid down as one, and a clip cuts it", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const SvgFile file{svg_of(R"svg(
      <clipPath id='c'><rect width='40.5' height='20'/><path d='M0 10 v26 h20 v-26'/></clipPath>
      <rect width='48' height='40' fill='blue'/>
      <g opacity='.5' clip-path='url(#c)'>
        <rect width='48' height='40' fill='red'/>
        <rect width='10' height='40' fill='lime'/>
        <g opacity='.5'><rect x='30' width='4' height='40'/><rect x='30' width='4' height='40' fill='lime'/></g>
      </g>
      <g clip-path='url(#c)'><rect y='2' width='48' height='1' fill='white'/></g>)svg"),
                     {{"blend", "linear"}}};
  const Image image = backend.render(file.node);
  check_pixel(image, 5, 15, {0, 0.5, 0.5, 1});
  check_pixel(image, 18, 30, {0.5, 0, 0.5, 1});
  check_pixel(image, 32, 5, {0.25, 0.25, 0.5, 1});
  check_pixel(image, 40, 5, {0.25, 0, 0.75, 1});
  check_pixel(image, 32, 30, {0, 0, 1, 1});
  check_pixel(image, 5, 2, {1, 1, 1, 1});
  check_pixel(image, 40, 2, {0.625, 0.5, 0.875, 1});
  CHECK(difference(backend.render(file.node, {}, 13), image) == 0);
}

TEST_CASE("hidden paint, groups and clips blend as their coverage says", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  // Each shape covers some tiles wholly and others in part.
  const std::array<Outline, 6> shapes{
      Outline{{-9, -9}, {70, -3}, {60, 37.5}, {-5, 35.25}}, Outline{{5, 3}, {60, -20}, {44, 45}},
      Outline{{-9, -2}, {37, -4}, {35, 36}, {-3, 34}},      Outline{{-9, 14.5}, {60, 14.5}, {60, 33.25}, {-9, 33.25}},
      Outline{{-9, -9}, {20, -9}, {18, 19}, {-9, 17}},      Outline{{11, 12}, {38, 9}, {36, 50}, {14, 50}}};
  const auto path = [&](std::size_t i, const char* fill) {
    return fmt::format("<path d='{}' fill='{}'/>", path_data({shapes.at(i)}), fill);
  };
  const double opacity = GENERATE(1.0, 0.5);
  const SvgFile file{
      svg_of(fmt::format("<clipPath id='c'>{}{}</clipPath>{}<g opacity='{}' clip-path='url(#c)'>{}{}</g>{}",
                         path(4, "red"), path(5, "red"), path(0, "red"), opacity, path(1, "lime"), path(2, "blue"),
                         path(3, "red"))),
      {{"blend", "linear"}}};

  const Region page{0, 0, 0, 48, 40};
  std::vector<Image> covered;
  for (std::size_t i = 0; i < 4; ++i) covered.push_back(exact_coverage(page, shapes.at(i)));
  covered.push_back(sampled_coverage(page, {shapes[4], shapes[5]}, false));
  const Image expected =
      make_image(page, {.alpha = Alpha::premultiplied}, [&](std::int64_t x, std::int64_t y, std::int64_t z, int c) {
        const auto cover = [&](std::size_t i) -> double { return sample(covered[i], x, y, z, 0); };
        const auto over = [&](double below, std::size_t i, int hue, int channel) {
          return std::lerp(below, channel == hue || channel == 3 ? 1.0 : 0.0, cover(i));
        };
        const auto group = [&](int channel) {
          return opacity * cover(4) * over(over(0, 1, 1, channel), 2, 2, channel);
        };
        return over(group(c) + (1 - group(3)) * over(0, 0, 0, c), 3, 0, c);
      });
  CHECK(difference(backend.render(file.node, {.format = expected.info().format}), expected) <= 1e-3);
}

TEST_CASE("flat areas are stored like any other pixels, in any format and through point ops", "[vector]") {
  const SvgFile file{svg_of("<path d='M-9 -9 H37.5 L33 35.25 H-9' fill='#ff8000' fill-opacity='.6'/>"),
                     {{"width", 144}}};
  const Region region{5, 3, 0, 137, 115};
  const Format floats{.alpha = Alpha::premultiplied, .light = Light::encoded};
  const Node stored = Graph{}.source(cpu().render(file.node, {.format = floats}));
  check_pixel(cpu().render(stored), 40, 40, {1, 0.21586, 0, 0.6});

  const Format format = GENERATE(Format::rgb8(), Format{.alpha = Alpha::straight, .type = SampleType::u16});
  const RenderOptions options{.region = region, .format = format};
  CHECK(difference(cpu().render(file.node, options), cpu().render(stored, options)) == 0);
  CHECK(difference(cpu().render(file.node.then("invert-gamma"), options, 50),
                   cpu().render(stored.then("invert-gamma"), options)) == 0);
}

TEST_CASE("bad path data that is never drawn is no error", "[vector]") {
  CHECK(area_of(painted("<defs><path d='M0 0 L5'/></defs><path d='none'/><path d='M0 0 h3 v4 H0'/>")) == 12);
}

TEST_CASE("shapes and strokes have the area that geometry gives them", "[vector]") {
  const auto [element, area] = GENERATE(table<const char*, double>({
      {"circle cx='20' cy='20' r='15' fill='red'", pi * 225},
      {"ellipse cx='20' cy='20' rx='15' ry='8' fill='red'", pi * 120},
      {"rect x='1' y='1' width='30' height='20' rx='5' fill='red'", 600 - (4 - pi) * 25},
      {"rect width='50%' height='.25in' fill='red'", 24 * 24},
      {"polygon points='1,1 31,1 1,21' fill='red'", 300},
      {"line x1='8' y1='8' x2='32' y2='26' stroke='red'", 30 * 4},
      {"line x1='8' y1='8' x2='32' y2='26' stroke='red' stroke-linecap='square'", 34 * 4},
      {"line x1='8' y1='8' x2='32' y2='26' stroke='red' stroke-linecap='round'", 30 * 4 + pi * 4},
      {"path d='M9 9 z' stroke='red' stroke-linecap='round'", pi * 4},
      {"path d='M9 9 h0' stroke='red'", 0},
      {"path d='M5 5 h20 h-10' stroke='red'", 80},
      {"polyline points='5,5 25,5 25,25' stroke='red'", 160},
      {"polyline points='5,5 25,5 25,25' stroke='red' stroke-linejoin='bevel'", 158},
      {"polyline points='5,5 25,5 25,25' stroke='red' stroke-miterlimit='1.4'", 158},
      {"polyline points='25,25 25,5 5,5' stroke='red' stroke-linejoin='round'", 156 + pi},
      {"rect x='5' y='5' width='30' height='20' stroke='red'", 400},
      {"rect x='5' y='5' width='2' height='2' stroke='red'", 36},
      {"circle cx='20' cy='20' r='15' stroke='red'", 2 * pi * 15 * 4},
      {"circle cx='20' cy='20' r='3' stroke='red' stroke-width='20'", pi * 169},
      {"path d='M8 20 a12 12 0 0 1 24 0' stroke='red' stroke-width='14'", pi * 12 * 14},
      {"path d='M16 20 a4 4 0 0 1 8 0' stroke='red' stroke-width='20'", pi * (196 + 36) / 2},
      {"path d='M2 5 h10' stroke='red' transform='scale(2 3)'", 240},
      {"path d='M2 5 h10' stroke='red' transform='scale(2 3)' vector-effect='non-scaling-stroke'", 80},
      // Eight dashes and a third. One turns the corner, where it gains a miter of 4 and overlaps itself by 2.
      {"path d='M2 5 h22 v20' stroke='red' stroke-dasharray='3 2' stroke-dashoffset='-1'", 25 * 4 + 4 - 2},
      {"path d='M5 9 h31' stroke='red' stroke-dasharray='0 10' stroke-linecap='round'", 4 * pi * 4},
      {"path d='M-1e9 9 H1e9' stroke='red' stroke-dasharray='5'", 25 * 4},
  }));
  CAPTURE(element);
  CHECK(area_of(painted(fmt::format("<g fill='none' stroke-width='4'><{}/></g>", element))) ==
        Approx(area).epsilon(0.003));
}

TEST_CASE("the ways that editors save a drawing all mean the same", "[vector]") {
  const Image plain = painted("<path d='M4 6 h20 v10 h-20z' fill='#ff8000'/>");
  const std::string box = "x='4' y='6' width='20' height='10'";
  const auto body = GENERATE_COPY(
      as<std::string>{}, "<rect " + box + " fill='red' style='FILL: rgb(255, 128, 0) ; /* x */ stroke:none;'/>",
      "<rect " + box + " fill='rgba(100% 50.2% 0% / 1)'/>", "<rect " + box + " fill='hsl(30.1deg, 100%, 50%)'/>",
      "<rect " + box + " fill='url(#missing) #FF8000'/>",
      "<g color='red' fill='currentColor'><rect " + box + " color='#ff8000'/></g>",
      "<g fill='#ff8000'><rect " + box + " fill='red' style='fill:inherit'/></g>",
      "<rect " + box + " class='a b'/><style><![CDATA[ .x, rect.b {fill:#ff8000} .a {fill:red} ]]></style>",
      "<style>#r{fill:red} svg > g rect{fill:#ff8000!important} a rect{opacity:0}</style><g><g><rect id='r' " + box +
          "/></g></g>",
      "<defs><rect id='r' width='20' height='10'/></defs><use xlink:href='#r' x='4' y='6' fill='#ff8000'/>",
      "<symbol id='s' viewBox='1 1 2 1'><circle r='9' fill='#ff8000'/></symbol><use href='#s' " + box + "/>",
      "<svg y='6' width='24' height='10' viewBox='0 0 2 1' preserveAspectRatio='xMaxYMid'><rect width='2' height='1' "
      "fill='#ff8000'/></svg>",
      "<clipPath id='c' clipPathUnits='objectBoundingBox'><rect width='.5' height='.5'/></clipPath>"
      "<rect x='4' y='6' width='40' height='20' fill='#ff8000' clip-path=\"url('#c')\"/>",
      "<switch><foreignObject requiredExtensions='x'/><rect " + box + " fill='#ff8000'/><circle r='9'/></switch>",
      "<sodipodi:namedview/><circle r='9' display='none'/><g visibility='hidden'><circle r='9'/><rect " + box +
          " fill='#ff8000' visibility='visible'/></g>",
      "<rect " + box + " fill='#ff8000' transform='rotate(180)' transform-origin='14px 11px'/>",
      "<title>A</title><metadata><x/></metadata><?xpacket end?><defs><filter id='f'/><text/></defs>"
      "<text display='none'/><rect " +
          box + " data-name='A' style='fill:#ff8000;font:9px A;-inkscape-stroke:none;marker:none'/>",
      "<clipPath id='c'><rect width='20' height='10'/></clipPath><defs><circle id='r' r='99' fill='#ff8000'/></defs>"
      "<use href='#r' x='4' y='6' clip-path='url(#c)'/>",
      "<linearGradient id='g'><stop stop-color='#ff8000'/></linearGradient><rect " + box + " fill='url(#g) red'/>");
  CAPTURE(body);
  const SvgFile file{svg_of(body)};
  CHECK_THAT(file.way(), Mentions("kiln's rasteriser"));
  CHECK(difference(cpu().render(file.node, {.format = premultiplied_rgba}), plain) <= 1e-5);
  check_pixel(plain, 5, 7, {1, 0.21586, 0, 1});
}

/// Follows the last shape of a drawing, so that each way paints it in turn.
const std::vector<std::string> both_ways{"", "<text/>"};

TEST_CASE("prefixes, entities, long comments and other encodings are read, whatever the file's name", "[vector]") {
  const std::string way = GENERATE(from_range(both_ways));
  const std::string text =
      "\r\n<!--" + std::string(5000, '*') +
      "--><!DOCTYPE svg [<!-- ] --><!ENTITY red 'red'><!ENTITY st0 \"fill:&red;;font-family:'A';\">"
      "<!ENTITY ns 'http://www.w3.org/2000/svg'>]>\r\n<n:svg xmlns:n='&ns;' viewBox='0,0,4,4'>"
      "<n:circle r='9' style='&st0;opacity:.2'/>" +
      way + "</n:svg>";
  std::string wide = "\xff\xfe";
  for (const char letter : text) wide += {letter, '\0'};
  const std::string latin = "<?xml version='1.0' encoding='windows-1252'?><!-- \x80 -->" + text;
  const TemporaryFolder folder;
  for (const std::string& bytes : {text, "\xef\xbb\xbf" + text, wide, latin}) {
    check_pixel(cpu().render(Graph{}.load(folder.write("art", bytes))), 1, 1, {1, 0, 0, 0.2});
  }
}

TEST_CASE("the size comes from the file, or from width and height", "[vector]") {
  const std::string way = GENERATE(from_range(both_ways));
  const auto size = [&](const std::string& attributes, const std::vector<Argument>& arguments = {}) {
    return to_string(
        SvgFile{"<svg " + attributes + "><rect width='7' height='9'/>" + way + "</svg>", arguments}.bounds());
  };
  CHECK(size("width='25.4mm' height='30.2pt'") == "96x41");
  CHECK(size("viewBox='5 5 30 20' width='100%' height='100%'") == "30x20");
  CHECK(size("viewBox='5 5 30 20' width='60'") == "60x40");
  CHECK(size("") == "7x9");
  CHECK(size("viewBox='0 0 30 20' width='wide'") == "30x20");
  CHECK(size("viewBox='0 0 30 20'", {{"width", 90}}) == "90x60");
  CHECK(size("viewBox='0 0 30 20'", {{"width", -1}, {"height", 90}}) == "135x90");

  const SvgFile stretched{svg_of("<rect width='24' height='10'/>" + way), {{"width", 96}, {"height", 20}}};
  CHECK(area_of(cpu().render(stretched.node)) == Approx(48 * 5));
}

TEST_CASE("a resize straight after a drawing paints it at the new size", "[vector]") {
  // The page is 4 by 2.5 pixels, and its top left quarter is painted.
  const SvgFile file{"<svg viewBox='0 0 4 2.5'><rect width='2' height='1.25'/></svg>"};
  const auto [arguments, size, area] = GENERATE(table<std::vector<Argument>, const char*, double>({
      {{{"width", 64}}, "64x40", 32 * 20},
      {{{"scale", 8}}, "32x20", 16 * 10},
      {{{"width", 10}, {"height", 30}}, "10x30", 5 * 15},
      {{{"width", 64}, {"height", 20}, {"fit", "inside"}}, "32x20", 16 * 10},
      {{{"width", 20}, {"height", 40}, {"fit", "cover"}}, "20x40", 10 * 20},
      {{{"width", 64}, {"enlarge", false}}, "4x3", 2 * 1.25},
  }));
  CAPTURE(size);
  const Image image = cpu().render(Graph{}.load(file.folder / "art.svg").then("resize", arguments));
  CHECK(to_string(image.info().bounds) == size);
  CHECK(area_of(image) == Approx(area));
  CHECK(sample(image, image.info().bounds.width / 2 - 1, 0, 0, 3) == Approx(1));
  CHECK(sample(image, image.info().bounds.width / 2, 0, 0, 3) == Approx(0).margin(1e-4));
}

TEST_CASE("a drawing is prepared only at the sizes that are read", "[vector]") {
  // The stroke has too many dashes to be painted, but the middle of the page does not show it.
  const SvgFile file{"<svg width='900' height='9'><path d='M0 5 h40' stroke='red' stroke-dasharray='1e-9'/></svg>"};
  CHECK_THROWS_WITH(cpu().render(file.node), Mentions("svg-load") && Mentions("art.svg") && Mentions("dashes"));
  CHECK(area_of(cpu().render(file.node.then("resize", {{"width", 9}, {"height", 9}, {"fit", "cover"}}))) == 0);

  const SvgFile square{"<svg width='4' height='4'><rect width='2' height='2'/></svg>"};
  const Node both =
      square.node.then("resize", {{"scale", 4}}).then("xor", {{"aux", square.node.then("resize", {{"scale", 2}})}});
  CHECK(area_of(cpu().render(both)) == Approx(64 - 16));
}

TEST_CASE("place paints a drawing at its relative width", "[vector]") {
  const SvgFile logo{"<svg width='2' height='2'><rect width='1' height='2' fill='white'/></svg>"};
  const Node photo = logo.node.graph().add("color").then("crop", {{"width", 80}, {"height", 60}});
  const Image image = cpu().render(photo.then("place", {{"aux", logo.node}, {"relative-width", 0.5}}));
  CHECK(sample(image, 59, 40, 0, 0) == Approx(1));
  CHECK(sample(image, 60, 40, 0, 0) == Approx(0).margin(1e-4));
}

TEST_CASE("a file that is cut short, or is not SVG, is refused with its name and line", "[vector]") {
  const auto [text, cause] = GENERATE(table<const char*, const char*>({
      {"<svg width='9' height='9'>\n<text>A", "line 2: not well-formed"},
      {"<svg width='9' height='9'>\n<g><rect></g></svg>", "line 2: not well-formed"},
      {"<html>\n<svg/></html>", "line 1: <html>: an SVG drawing starts with <svg>"},
      {"<svg><text/></svg>", "line 1: <svg>: the drawing has no size"},
      {"<!DOCTYPE svg [<!ENTITY a SYSTEM 'b.txt'>]><svg>&a;</svg>", "the entity &a; stands for another file"},
      {"<!DOCTYPE svg [<!ENTITY a '&a;'>]><svg>&a;</svg>", "its entities nest"},
  }));
  CHECK_THROWS_WITH(cpu().render(SvgFile{text}.node), Mentions(std::string{"art.svg: "} + cause));
}

TEST_CASE("drawings past the limits are refused", "[vector]") {
  const auto nested = [](const std::string& tag, int depth) {
    std::string text = "<rect width='1' height='1'/>";
    for (int i = 0; i < depth; ++i) text = fmt::format("{}{}</g>", tag, text);
    return text;
  };
  CHECK_THROWS_WITH(painted_either_way(nested("<g>", 300)), Mentions("nest more than 256"));
  CHECK_THAT(SvgFile{svg_of(nested("<g opacity='.9'>", 33))}.way(), Mentions("librsvg") && Mentions("more than 32"));
  for (const Backend& backend : backends()) {
    CHECK(area_of(backend.render(SvgFile{svg_of(nested("<g opacity='.9'>", 32))}.node)) ==
          Approx(0.034337).epsilon(1e-4));
  }

  std::string doubling = "<circle id='n0' r='1'/>";
  for (int i = 0; i < 60; ++i)
    doubling += fmt::format("<g id='n{0}'><use href='#n{1}'/><use href='#n{1}'/></g>", i + 1, i);
  CHECK_THROWS_WITH(painted_either_way(doubling), Mentions("6 million elements"));
  CHECK_THROWS_WITH(painted_either_way("<path d='M0 5 h40' stroke='red' stroke-dasharray='1e-9'/>"),
                    Mentions("dashes"));
  CHECK_THROWS_WITH(SvgFile{"<svg width='1e12' height='5'/>"}.bounds(), Mentions("too large"));
}

TEST_CASE("styles that many elements share count towards a limit", "[vector]") {
  const auto repeated = [](const std::string& text, int count) {
    return fmt::format("{}", fmt::join(std::vector(count, text), ""));
  };
  const std::string body =
      GENERATE_COPY("<style>g { font: " + std::string(1 << 16, 'a') + " }</style>" + repeated("<g/>", 50'000),
                    "<g stroke-dasharray='" + repeated("1 ", 10'000) + "'>" + repeated("<g/>", 11'000) + "</g>");
  CHECK_THROWS_WITH(painted_either_way(body), Mentions("100 million"));
}

TEST_CASE("a hue takes any unit of angle", "[vector]") {
  const std::string hue = GENERATE("240", "240deg", "-133.333grad", "4.18879RAD", "0.666667turn");
  check_pixel(painted("<rect width='9' height='9' fill='hsl(" + hue + " 100% 50%)'/>"), 4, 4, {0, 0, 1, 1});
}

TEST_CASE("a message about path data cuts no character in two", "[vector]") {
  CHECK_THAT(SvgFile{svg_of("<path d='M0 0 x23456789012345\u20ac6'/>")}.way(), Mentions("5\u20ac\")"));
}

}  // namespace
}  // namespace kiln::test
