#include "tests/ops/vector/svg_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

namespace kiln::test {
namespace {

const Format as_painted{.alpha = Alpha::premultiplied, .light = Light::encoded};

/// In the body, `RAMP` stands for stops from black to white, and `STOPS` for three coloured ones, of which one is
/// translucent.
std::string with_stops(std::string body, const std::string& size) {
  const auto expand = [&](const std::string& word, const std::string& meaning) {
    for (auto at = body.find(word); at != std::string::npos; at = body.find(word))
      body.replace(at, word.size(), meaning);
  };
  expand("RAMP", "<stop/><stop offset='1' stop-color='white'/>");
  expand("STOPS",
         "<stop offset='.1' stop-color='#f20'/><stop offset='55%' style='stop-color:#0a4;stop-opacity:.4'/>"
         "<stop offset='.9' stop-color='#33f'/>");
  return fmt::format("<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' {}>{}</svg>",
                     size, body);
}

/// A drawing that kiln paints itself.
struct GradientFile : SvgFile {
  explicit GradientFile(const std::string& body, const std::string& size = "width='64' height='40'")
      : SvgFile(with_stops(body, size)) {
    REQUIRE_THAT(way(), !Mentions("librsvg"));
  }

  Image render(const Backend& backend = cpu(), std::int64_t tile = 0) const {
    return backend.render(node, {.format = as_painted}, tile);
  }
};

constexpr const char* filled_page = "<rect width='100%' height='100%' fill='url(#g)'/>";

/// Opaque grey, from a function of a pixel's centre.
Pattern grey_pattern(const std::function<double(double x, double y)>& value) {
  return [=](std::int64_t x, std::int64_t y, std::int64_t, int channel) {
    return channel == 3 ? 1 : value(static_cast<double>(x) + 0.5, static_cast<double>(y) + 0.5);
  };
}

TEST_CASE("gradients agree with rsvg-convert, and on all devices and tilings", "[vector]") {
  const std::string gradient = GENERATE(
      "<linearGradient id='g' x1='.2' y1='10%' x2='.7' y2='.9'>STOPS</linearGradient>",
      "<linearGradient id='g' x1='.3' x2='.6' y2='.2' spreadMethod='repeat'>STOPS</linearGradient>",
      "<linearGradient id='g' gradientUnits='userSpaceOnUse' x2='30%' spreadMethod='reflect' "
      "gradientTransform='rotate(30) skewX(20)'>STOPS</linearGradient>",
      "<radialGradient id='g'>STOPS</radialGradient>",
      "<radialGradient id='g' r='.4' fx='.4' fy='.6' fr='.1' spreadMethod='reflect'>STOPS</radialGradient>",
      "<radialGradient id='g' r='.1' fx='.4' fr='.6'>STOPS</radialGradient>",
      "<radialGradient id='g' gradientUnits='userSpaceOnUse' cx='40' cy='20' r='11' fx='9' "
      "fr='2'>STOPS</radialGradient>",
      "<radialGradient id='g' gradientUnits='userSpaceOnUse' cx='36' cy='20' r='20' fx='16'>STOPS</radialGradient>",
      "<radialGradient id='a' r='.3' spreadMethod='repeat'>STOPS</radialGradient>"
      "<linearGradient id='b' xlink:href='#a' gradientTransform='scale(1 1.5)'/>"
      "<radialGradient id='g' href='#b' cx='.3'/>",
      "<style>.a { stop-color: gold }</style><linearGradient id='g' color='teal'><stop class='a' offset='.4'/>"
      "<stop offset='.2' stop-color='currentColor'/><stop offset='7' stop-color='rgba(90,0,0,.5)'/></linearGradient>");
  CAPTURE(gradient);
  // All edges lie between pixels, so that anti-aliasing plays no part.
  const GradientFile file{gradient + R"svg(
      <clipPath id='c'><rect x='33' y='3' width='20' height='35'/></clipPath>
      <rect width='64' height='9' fill='orange'/>
      <rect x='5' y='4' width='50' height='30' fill='url(#g)' fill-opacity='.9' stroke='url(#g)' stroke-width='4'/>
      <g opacity='.7' clip-path='url(#c)' transform='translate(6)'>
        <rect x='20' y='1' width='30' height='38' fill='url(#g)' color='red'/><rect x='40' width='2' height='40'/>
      </g>)svg"};
  const Image image = file.render();
  run_tool(file.folder, "rsvg-convert art.svg -o art.png");
  CHECK(difference(cpu().render(Graph{}.load(file.folder / "art.png"), {.format = as_painted}), image) <= 3.0 / 255);

  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    const Image untiled = file.render(backend);
    CHECK(difference(untiled, image) <= 1e-5);
    CHECK(difference(file.render(backend, 13), untiled) == 0);
  }
}

TEST_CASE("stops mix as encoded values, however the result is blended", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const GradientFile file{std::string{"<linearGradient id='g'>RAMP</linearGradient>"} + filled_page};
  const Pattern ramp = grey_pattern([](double x, double) { return x / 64; });
  CHECK(difference(file.render(backend), ramp) <= 1e-6);
  file.node.set({"blend", "linear"});
  CHECK(difference(file.render(backend), ramp) <= 1e-5);

  const GradientFile veil{
      std::string{"<rect width='64' height='40'/><linearGradient id='g'><stop stop-color='white' stop-opacity='0'/>"
                  "<stop offset='1' stop-color='white'/></linearGradient>"} +
      filled_page};
  veil.node.set({"blend", "linear"});
  CHECK(difference(backend.render(veil.node), ramp) <= 1e-5);
}

TEST_CASE("a hard stop through the centres of pixels falls alike on all devices", "[vector]") {
  const std::string stops =
      "<stop/><stop offset='.5'/><stop offset='.5' stop-color='white'/><stop offset='1' stop-color='white'/>";
  const GradientFile file{
      fmt::format("<linearGradient id='g' gradientUnits='userSpaceOnUse' x2='3' y2='3' spreadMethod='repeat'>{0}"
                  "</linearGradient><radialGradient id='r' gradientUnits='userSpaceOnUse' cx='32.5' cy='20.5' r='10' "
                  "spreadMethod='reflect'>{0}</radialGradient>{1}<rect width='64' height='21' fill='url(#r)'/>",
                  stops, filled_page)};
  const Image image = file.render();
  CHECK(std::ranges::all_of(values(image), [](float value) { return value < 1e-5 || value > 1 - 1e-5; }));
  for (const Backend& backend : backends()) CHECK(difference(file.render(backend), image) == 0);
}

TEST_CASE("a gradient's bounding box holds the extremes of curves, and not the stroke", "[vector]") {
  // The curve reaches down to 34, and its control points to 44.
  const Image image =
      GradientFile{
          "<linearGradient id='g' x2='0' y2='1'>RAMP</linearGradient>"
          "<path d='M4 4 C4 44 60 44 60 4z' fill='url(#g)' stroke='url(#g)' stroke-width='6'/>"}
          .render();
  for (const int y : {2, 5, 20, 33, 35}) {
    CHECK(sample(image, 32, y, 0, 0) == Approx(std::clamp((y + 0.5 - 4) / 30, 0.0, 1.0)).margin(1e-5));
  }
}

TEST_CASE("degenerate gradients paint what SVG says", "[vector]") {
  const auto [gradient, red] = GENERATE(table<std::string, double>({
      {"<linearGradient id='g'/>", 0.2},
      {"<linearGradient id='g' href='#missing'/>", 0.2},
      {"<linearGradient id='g' gradientTransform='scale(0 1)'>RAMP</linearGradient>", 0.2},
      {"<radialGradient id='g' fr='50%'>RAMP</radialGradient>", 0.2},
      {"<radialGradient id='g' fx='9'><stop offset='.5' stop-color='#666'/></radialGradient>", 0.4},
      {"<linearGradient id='g' x2='0' spreadMethod='repeat'>RAMP</linearGradient>", 1},
      {"<radialGradient id='g' r='0'>RAMP</radialGradient>", 1},
      {"<radialGradient id='g' r='1e-40'>RAMP</radialGradient>", 1},
      {"<linearGradient id='g' x2='1e30'>RAMP</linearGradient>", 0},
  }));
  CAPTURE(gradient);
  const GradientFile file{gradient + "<rect width='64' height='40' fill='#333'/>" + filled_page};
  for (const Backend& backend : backends()) {
    CHECK(difference(file.render(backend), grey_pattern([value = red](double, double) { return value; })) <= 1e-5);
  }
}

TEST_CASE("a shape without area takes the fallback colour of its gradient", "[vector]") {
  const Image image =
      GradientFile{
          "<linearGradient id='g'>RAMP</linearGradient>"
          "<path d='M0 9 h64' stroke='url(#g) red' stroke-width='2'/><path d='M0 20 h64' stroke='url(#g)' "
          "stroke-width='2'/>"}
          .render();
  CHECK(sample(image, 5, 9, 0, 0) == Approx(1));
  CHECK(sample(image, 5, 20, 0, 3) == 0);
}

TEST_CASE("a gradient that kiln is not sure of goes to librsvg", "[vector]") {
  const auto [gradient, reason] = GENERATE(table<std::string, const char*>({
      {"<linearGradient id='g' href='#a'/><linearGradient id='a' href='#g'/>", "ring"},
      {"<linearGradient id='g' x2='3em'/>", "font"},
      {"<linearGradient id='g' spreadMethod='mirror'/>", "spreadMethod"},
      {"<radialGradient id='g' r='-1'/>", "negative"},
  }));
  CHECK_THAT(SvgFile{svg_of(gradient + filled_page)}.way(), Mentions("librsvg") && Mentions(reason));
}

TEST_CASE("an opaque cone hides only what lies within it", "[vector]") {
  const Image image =
      GradientFile{
          std::string{"<rect width='64' height='40' fill='red'/>"
                      "<radialGradient id='g' cx='.9' r='.1' fx='.5'><stop/><stop offset='1'/></radialGradient>"} +
          filled_page}
          .render();
  CHECK(sample(image, 8, 20, 0, 0) == Approx(1));
  CHECK(sample(image, 50, 20, 0, 0) == 0);
}

TEST_CASE("gradients keep their detail far from the origin", "[vector]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto far_part = [&](const std::string& gradient) {
    const SvgFile file{with_stops(gradient + filled_page, "width='1e9' height='1e9'")};
    return backend.render(file.node, {.region = {900'000'000, 800'000'000, 0, 40, 20}, .format = as_painted});
  };
  CHECK(difference(far_part("<linearGradient id='g' gradientUnits='userSpaceOnUse' x2='25' spreadMethod='reflect'>RAMP"
                            "</linearGradient>"),
                   grey_pattern([](double x, double) { return std::abs(std::remainder(x / 25, 2)); })) <= 1e-4);
  CHECK(difference(far_part("<radialGradient id='g' gradientUnits='userSpaceOnUse' cx='900000020' cy='800000010' "
                            "r='30'>RAMP</radialGradient>"),
                   grey_pattern([](double x, double y) { return std::hypot(x - 900000020, y - 800000010) / 30; })) <=
        1e-5);
}

}  // namespace
}  // namespace kiln::test
