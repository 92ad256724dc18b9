#include "tests/ops/vector/coverage.hpp"
#include "tests/ops/vector/svg_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/tools.hpp"

#include <fmt/format.h>
#include <kiln/graph/files.hpp>

#include <algorithm>
#include <filesystem>
#include <string>

namespace kiln::test {
namespace {

const Format cairo_floats{.alpha = Alpha::premultiplied, .light = Light::encoded};

/// Sends a drawing to librsvg, and paints nothing.
const std::string empty_text = "<text/>";

Image by_kiln(const Node& node, const Region& region = Region::everywhere(), std::int64_t tile = 0) {
  return cpu().render(node, {.region = region, .format = cairo_floats}, tile);
}

Image by_rsvg_convert(const SvgFile& file, const std::string& options = {}) {
  run_tool(file.folder, "rsvg-convert art.svg -o theirs.png " + options);
  return by_kiln(Graph{}.load(file.folder / "theirs.png"));
}

/// The tool's PNG has straight alpha, which costs a rounding.
constexpr double png_rounding = 1.0 / 255;

void save_picture(const std::filesystem::path& file) {
  const Graph graph;
  graph.source(random_image({0, 0, 0, 6, 5}, Format::rgb8())).then("save", {{"path", file}});
  cpu().engine().run(graph);
}

std::string image_of(const std::string& address) { return "<image width='36' height='30' href='" + address + "'/>"; }

TEST_CASE("what our reader lacks is painted as rsvg-convert paints it, and explain says why", "[vector]") {
  const auto [body, feature] = GENERATE(table<std::string, const char*>({
      {"<text y='20' font-family='DejaVu Sans'>a <tspan fill='red'>b</tspan> <tspan>c</tspan></text>", "<text>"},
      {"<filter id='f'><feGaussianBlur stdDeviation='2'/></filter><circle r='30' filter='url(#f)'/>", "filter: url"},
      {"<mask id='m'><circle r='20' fill='grey'/></mask><circle r='30' style='mask:url(#m)'/>", "mask: url"},
      {"<pattern id='p' width='.2' height='.2'><circle r='9'/></pattern><circle r='30' fill='url(#p)'/>", "<pattern>"},
      {"<marker id='m'><circle r='3'/></marker><path d='M5 5 L30 30' stroke='red' marker-end='url(#m)'/>",
       "marker-end"},
      {"<circle r='30' fill='red'/><circle r='20' fill='cyan' style='mix-blend-mode:multiply'/>", "mix-blend-mode"},
      {"<style>:root > circle:first-of-type { fill: red }</style><circle r='30'/>", "first-of-type"},
      {"<style>@media print { circle { fill: red } }</style><circle r='30'/>", "@media"},
      {"<circle r='30' shape-rendering='crispEdges'/>", "shape-rendering"},
      {"<circle r='30' fill='reed'/>", "fill: reed"},
      {"<circle r='30' style='unheard-of:1'/>", "unheard-of"},
      {"<circle r='30' style='transform:translate(9,9)'/>", "transform"},
      {"<circle r='30' font-size='large' stroke='red' stroke-width='1em'/>", "stroke-width"},
      {"<path d='M0 0 H30 V30 L NaN 4'/>", "character 16"},
      {"<circle r='30'/><use id='a' href='#a'/>", "leads back to itself"},
      {"<clipPath id='c'><circle r='9'/><g><circle r='20'/></g></clipPath><circle r='30' clip-path='url(#c)'/>", "<g>"},
      {image_of("in%20here/a.png"), "<image>"},
      {"<style>@import url('in here/a.css');</style><circle r='30'/>", "@import"},
      {"<use href='in here/parts.svg#dot' fill='red'/>", "<use>"},
  }));
  CAPTURE(body);
  const SvgFile file{svg_of(body)};
  create_directory(file.folder / "in here");
  save_picture(file.folder / "in here/a.png");
  file.folder.write("in here/a.css", "circle { fill: red }");
  file.folder.write("in here/parts.svg", svg_of("<circle id='dot' r='30'/>"));

  CHECK_THAT(file.way(), Mentions("librsvg paints") && Mentions(feature) && Mentions("on line 2"));
  const Image ours = by_kiln(file.node);
  CHECK(area_of(ours) > 20);
  CHECK(difference(ours, by_rsvg_convert(file)) <= png_rounding);
}

TEST_CASE("a resize has librsvg paint at the new size", "[vector]") {
  const SvgFile file{svg_of("<g opacity='.5'><text y='30' font-size='30'>Ag</text><circle cx='30' r='9'/></g>")};
  const Image theirs = by_rsvg_convert(file, "-z 4");
  CHECK(difference(by_kiln(file.node.then("resize", {{"scale", 4}})), theirs) <= png_rounding);
  const Node middle = file.node.then("resize", {{"width", 64}, {"height", 160}, {"fit", "cover"}});
  CHECK(difference(by_kiln(middle.then("translate", {{"x", 64}})), theirs) <= png_rounding);
}

TEST_CASE("a drop shadow is painted as CSS's function of that name is", "[vector]") {
  const std::string shape = "<circle cx='20' cy='18' r='9' fill='blue' ";
  const SvgFile element{
      svg_of("<filter id='f' x='-1' y='-1' width='3' height='3' color-interpolation-filters='sRGB'>"
             "<feDropShadow dx='6' dy='4' style='flood-color:blue'/></filter>" +
             shape + "filter='url(#f)'/>")};
  const SvgFile function{svg_of(shape + "filter='drop-shadow(6px 4px 2px blue)'/>")};
  CHECK(difference(by_kiln(element.node), by_rsvg_convert(function)) <= png_rounding);
}

TEST_CASE("newer CSS is painted as its plain equivalent, both ways", "[vector]") {
  const std::string box = "<rect x='4' y='6' width='20' height='10' ";
  const auto [body, plain] = GENERATE_COPY(table<std::string, std::string>({
      {box + "fill='var(--none, rgb(255, 0, 0))'/>", box + "fill='red'/>"},
      {"<style>:root { --Ink: var(--b); --b: red; --ink: blue } rect { fill: var(--Ink) } rect:hover { fill: none }"
       "</style>" +
           box + "/>",
       box + "fill='red'/>"},
      {"<g style='--c:blue'><g style='--c:red'>" + box + "style='fill:var(--c)'/></g></g>", box + "fill='red'/>"},
      {"<defs>" + box + "id='r' fill='var(--c, blue)'/></defs><use href='#r' style='--c:red'/>", box + "fill='red'/>"},
      {box + "style='--a:var(--b);--b:var(--a);fill:var(--a,red)'/>", box + "fill='red'/>"},
      {box + "style='fill:light-dark(red, var(--dark))'/>", box + "fill='red'/>"},
      {"<linearGradient id='g'><stop style='stop-color:var(--c,red)'/></linearGradient>" + box +
           "style='--g:url(#g);fill:var(--g)'/>",
       box + "fill='red'/>"},
      {"<style>:root { --c: red } g + rect { fill: var(--c) }</style><g/>" + box + "/>", box + "fill='red'/>"},
      {"<style media='print'>rect { fill: red }</style>" + box + "/>", box + "/>"},
      {box + "transform='rotate(180)' transform-origin='center'/>", "<rect x='24' y='24' width='20' height='10'/>"},
      {box + "transform='scale(2)' style='transform:translate(0px)'/>", box + "/>"},
      {box + "style='transform:rotate(90deg);transform-origin:50% 50%;transform-box:fill-box'/>",
       "<rect x='9' y='1' width='10' height='20'/>"},
      {"<svg viewBox='0 0 24 20'><path d='M1 2 h8' transform='scale(2)' stroke='red' stroke-width='2' "
       "stroke-dasharray='4' vector-effect='non-scaling-stroke'/></svg>",
       "<path d='M4 8 h32' stroke='red' stroke-width='2' stroke-dasharray='4'/>"},
  }));
  const std::string start = GENERATE(std::string{}, empty_text);
  CAPTURE(start, body);
  CHECK(difference(by_kiln(SvgFile{svg_of(start + body)}.node), by_kiln(SvgFile{svg_of(plain)}.node)) <= png_rounding);
}

TEST_CASE("a non-scaling stroke keeps its width at any size, both ways", "[vector]") {
  const std::string start = GENERATE(std::string{}, empty_text);
  const SvgFile file{
      svg_of(start + "<path d='M1 9 h10' stroke='red' stroke-width='2' vector-effect='non-scaling-stroke'/>")};
  CHECK(area_of(by_kiln(file.node.then("resize", {{"scale", 4}}))) == Approx(40 * 2));
}

TEST_CASE("a label in HTML is painted as text in its box", "[vector]") {
  const std::string start = "<g font-family='DejaVu Sans' font-size='10'>";
  const SvgFile label{svg_of(
      "<style>span { color: red }</style>" + start +
      "<foreignObject x='4' width='40' height='30'><div xmlns='http://www.w3.org/1999/xhtml' style='display:table;"
      "white-space:break-spaces;line-height:1.5;text-align:center'><span><p>It is "
      "so</p></span></div></foreignObject></g>")};
  const SvgFile text{svg_of(start + "<g fill='red' text-anchor='middle'><text x='24' y='11'>It is</text>"
                                    "<text x='24' y='26'>so</text></g></g>")};
  CHECK(area_of(by_kiln(label.node)) > 20);
  CHECK(difference(by_kiln(label.node), by_rsvg_convert(text)) <= png_rounding);
}

TEST_CASE("a part of another drawing keeps what it refers to there", "[vector]") {
  const SvgFile file{svg_of("<use href='parts.svg#part'/>")};
  save_picture(file.folder / "a.png");
  const std::string gradient = "<linearGradient id='g'><stop stop-color='red'/></linearGradient>";
  const std::string part = "<g id='part'>" + image_of("a.png") + "<rect width='9' height='40' fill='url(#g)'/></g>";
  file.folder.write("parts.svg", svg_of("<defs>" + gradient + part + "</defs>" + image_of("missing.png")));
  CHECK(difference(by_kiln(file.node), by_kiln(Graph{}.load(file.folder.write("one.svg", svg_of(gradient + part))))) ==
        0);
}

TEST_CASE("letters too large for librsvg are refused at that size alone", "[vector]") {
  const SvgFile file{svg_of("<text transform='scale(100)' font-size='1000'>H</text>")};
  CHECK_THROWS_WITH(by_kiln(file.node), Mentions("letters of at most 65535"));
  CHECK_NOTHROW(by_kiln(file.node.then("resize", {{"scale", 0.05}})));
}

TEST_CASE("a link, or a remote style sheet with no class to select, does not stop a drawing", "[vector]") {
  const SvgFile file{
      svg_of("<style>@import 'https://example.invalid/site.css';</style>"
             "<a href='https://example.invalid/'><rect width='9' height='9'/></a>")};
  CHECK(area_of(by_kiln(file.node)) == 81);
}

TEST_CASE("a switch chooses English, and text in place of HTML", "[vector]") {
  const SvgFile file{
      svg_of(empty_text +
             "<switch><rect width='9' height='9' systemLanguage='de'/><rect width='2' height='1' "
             "systemLanguage='en'/></switch>"
             "<switch><foreignObject><p>Label</p></foreignObject><rect y='9' width='3' height='1'/></switch>")};
  CHECK(area_of(by_kiln(file.node)) == 2 + 3);
}

TEST_CASE("librsvg's tiles have no seams, whatever its filters read", "[vector]") {
  // A picture this wide is cut into two tiles, which meet near its middle.
  const auto [root, effect] = GENERATE(table<std::string, std::string>({
      {"transform='translate(3 1)'", "opacity='.5'"},
      {"style='transform:translate(3px,1px)'", "mask='url(#m)'"},
      {"", "mask='url(#m)'"},
      {"", "filter='url(#f)'"},
      {"", "style='filter:blur(1px)'"},
  }));
  CAPTURE(root, effect);
  const SvgFile file{fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='16400' height='12' {}>{}"
      "<filter id='f' x='-1' width='3'><feGaussianBlur stdDeviation='2 0'/><feOffset dx='30'/></filter>"
      "<mask id='m'><rect width='100%' height='2' fill='grey'/></mask>"
      "<g transform='scale(2)' {}><path d='M3900 3 h400' stroke='red' stroke-width='4' stroke-dasharray='9 7'/>"
      "<rect x='4000' width='200' height='1'/></g></svg>",
      root, empty_text, effect)};
  const Image whole = by_kiln(file.node);
  CHECK(area_of(whole) > 500);
  CHECK(difference(whole, by_rsvg_convert(file)) <= png_rounding);
  // One thread paints every tile with the same handle.
  CHECK(difference(Engine{{.device = "cpu", .threads = 1}}.render(file.node, {.format = cairo_floats}), whole) == 0);
  CHECK(difference(by_kiln(file.node, {8100, 3, 0, 200, 7}, 13), whole) == 0);
}

TEST_CASE("librsvg paints a picture that is wider than Cairo's surfaces", "[vector]") {
  const std::string start = "<svg width='100000' height='4'>" + empty_text;
  const SvgFile file{start + "<g opacity='.2'><rect x='70000' width='20000' height='3'/></g></svg>"};
  CHECK(area_of(by_kiln(file.node)) == Approx(20000 * 3 * 0.2));

  const SvgFile tiled{start + "<filter id='f'><feTile/></filter><rect width='9' height='3' filter='url(#f)'/></svg>"};
  CHECK_THROWS_WITH(by_kiln(tiled.node), Mentions("its filters, librsvg must paint 100000 by 4"));
  CHECK(area_of(by_kiln(tiled.node.then("resize", {{"width", 20000}, {"height", 4}}))) > 0);

  const SvgFile patterned{start + "<pattern id='p'/><rect width='9' height='3' fill='url(#p)'/></svg>"};
  CHECK_THROWS_WITH(by_kiln(patterned.node), Mentions("with a pattern at most 32767"));
}

TEST_CASE("a drawing reads only files in its folder and in the sandbox, and leaves none out", "[vector]") {
  const TemporaryFolder folder;
  create_directories(folder / "art/deep");
  save_picture(folder / "outside.png");
  save_picture(folder / "art/inside.png");
  create_symlink(folder / "outside.png", folder / "art/link.png");
  save_picture(folder / "whole.jpg");
  const std::string jpeg = read_file(folder / "whole.jpg");
  folder.write("art/cut.jpg", jpeg.substr(0, jpeg.size() - 20));
  folder.write("art/cut.png", read_file(folder / "outside.png").substr(0, 60));
  folder.write("art/deep/escapes.svg", svg_of(image_of("../../outside.png")));
  folder.write("art/deep/stays.svg", svg_of(image_of("../inside.png")));
  folder.write("art/variables.css", ":root { --c: red }");
  folder.write("art/loop.css", "@import 'loop.css';");
  const auto drawing = [&](const std::string& body, const std::string& name = "art/a.svg") {
    return Graph{}.load(folder.write(name, svg_of(body)));
  };

  const std::string outside = "does not lie in the drawing's folder";
  const auto [body, cause] = GENERATE_COPY(table<std::string, std::string>({
      {image_of("../outside.png"), outside},
      {image_of("%2e%2e/outside.png"), outside},
      {image_of("link.png"), outside},
      {image_of("deep/escapes.svg"), outside},
      {image_of(".?../../outside.png"), "art"},
      {"<circle r='9' style='fill:URL( \"../b.svg#g\" )'/>", outside},
      {image_of("https://example.invalid/a.png"), "fetches nothing"},
      {"<style>@import '//example.invalid/a.css';</style><g class='a'/>", "fetches nothing"},
      {"<style>@import 'loop.css';</style>", "refers to itself"},
      {image_of("missing.png"), "No such file"},
      {image_of("cut.png"), "cut.png"},
      {image_of("cut.jpg"), "cut.jpg"},
      {"<text font-size='3e6'>A</text>", "font-size"},
      {image_of("data:image/png;base64,AAAA"), "not a kind of file"},
      {"<x:include xmlns:x='http://www.w3.org/2001/XInclude' href='loop.css' parse='text'/>", "XInclude"},
      {"<include xmlns='http://www.w3.org/2001/XInclude' href='loop.css' parse='text'/>", "XInclude"},
      {"<foreignObject><p>Label</p></foreignObject>", "only a browser"},
      {"<foreignObject><img src='inside.png'/></foreignObject>", "only a browser"},
      {"<use href='deep/stays.svg#none'/>", "no element '#none'"},
      {"<style>@import 'variables.css';</style>", "put its rules into a <style>"},
      {"<style>g + g { --c: red }</style><circle r='9' fill='var(--c)'/>", "'--c' depends on a selector"},
      {"<text/><path id='p' fill='var(--c, red)'/><use href='#p' style='--c:blue'/>", "from one <use> to the next"},
      {"<text transform='rotate(9)' style='transform-box:fill-box'>A</text>", "transform-origin"},
      {"<text/><path transform='scale(1 2)' stroke='red' vector-effect='non-scaling-stroke'/>", "stretched unevenly"},
      {"<text><textPath href='#p'>Label</textPath></text>", "along a path"},
  }));
  CAPTURE(body);
  CHECK_THROWS_WITH(by_kiln(drawing(body)), Mentions("a.svg: line 2") && Mentions(cause));
  if (cause != outside) return;

  CHECK(area_of(by_kiln(drawing(empty_text + "<g display='none'>" + body + "</g><defs>" + body + "</defs>"))) == 0);
  Engine confined{{.device = "cpu", .sandbox = folder / "art"}};
  CHECK_THROWS_WITH(confined.render(drawing(body)), Mentions("sandbox"));
  CHECK(area_of(confined.render(drawing(image_of("deep/stays.svg")))) > 400);
  CHECK_THROWS_WITH(by_kiln(drawing(image_of("inside.png"), "art/avatar.png")), Mentions("named .svg"));
}

TEST_CASE("the files that a drawing takes in are watched", "[vector]") {
  const SvgFile file{"<?xml-stylesheet type='text/css' href='a.css'?>" + svg_of("<rect width='9' height='9'/>")};
  const auto sheet = canonical(file.folder.write("a.css", "rect { opacity: .2 }"));
  CHECK(area_of(by_kiln(file.node)) == Approx(81 * 0.2));
  CHECK(std::ranges::count(files_loaded_by(file.node, {}), sheet) == 1);
  file.folder.write("a.css", "rect { opacity: 0.4 }");
  CHECK(area_of(by_kiln(file.node)) == Approx(81 * 0.4));
}

TEST_CASE("what librsvg cannot honour is warned of", "[vector]") {
  const SvgFile file{svg_of("<style>@import url(https://fonts.example.invalid/css?family=A);</style><circle r='9'/>"),
                     {{"blend", "linear"}}};
  Report report;
  CHECK(area_of(cpu().render(file.node, {.report = &report})) > 60);
  REQUIRE(report.warnings.size() == 2);
  CHECK_THAT(report.warnings[0], Mentions("art.svg: blend=linear has no effect"));
  CHECK_THAT(report.warnings[1], Mentions("web fonts"));
}

TEST_CASE("a chain of references that would exhaust librsvg's stack is refused", "[vector]") {
  std::string chain = "<rect width='9' height='9' mask='url(#m0)'/>";
  for (int i = 0; i < 300; ++i)
    chain += fmt::format("<mask id='m{}'><circle r='9' mask='url(#m{})'/></mask>", i, i + 1);
  CHECK_THROWS_WITH(by_kiln(SvgFile{svg_of(chain)}.node), Mentions("nest more than 256"));
}

}  // namespace
}  // namespace kiln::test
