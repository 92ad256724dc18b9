#include "tests/ops/vector/coverage.hpp"
#include "tests/ops/vector/svg_file.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <string>

namespace kiln::test {
namespace {

std::string wide_svg_of(const std::string& body) {
  return "<svg xmlns='http://www.w3.org/2000/svg' width='96' height='64'>" + body + "</svg>";
}

/// Markers of several kinds and sizes left of x = 64, some in groups, over and under large shapes.
std::string scatter_plot() {
  std::minstd_rand random;
  std::string body =
      "<clipPath id='c'><rect x='2.5' y='3.5' width='50' height='55'/><circle cx='50' cy='30' r='12'/></clipPath>"
      "<radialGradient id='g'><stop stop-color='teal'/><stop offset='1' stop-color='pink'/></radialGradient>"
      "<path d='M-900 -700 L900 800 H-900' fill='url(#g)'/>";
  for (int i = 0; i < 90; ++i) {
    const int x = static_cast<int>(random() % 640) - 100, y = static_cast<int>(random() % 700);
    body += fmt::format(
        "<g {}><circle cx='{}e-1' cy='{}e-1' r='{}' fill='#{:06x}' stroke='navy' opacity='{}'/></g>"
        "<path d='M{} {} l4 -2 -4 -2' fill='none' stroke='red' stroke-miterlimit='9' stroke-width='2'/>",
        i % 3 == 0 ? "clip-path='url(#c)'" : "", x, y, 0.3 + i % 9, random() % (1 << 24), i % 4 == 0 ? 0.5 : 1, x / 10,
        y / 11);
  }
  return body + "<rect x='-900' y='15' width='935' height='19' fill='gold'/>";
}

TEST_CASE("thousands of small marks, which are mapped on demand, are painted like a few", "[vector]") {
  // Curves count for many points each. These lie on a square of side 1, which is quick to paint.
  std::string crowd = "<defs><path id='m' fill-opacity='.001' d='M0 0";
  for (int i = 1; i <= 28; ++i) crowd += "t0 0";
  crowd += "h1v1h-1z'/></defs>";
  constexpr int rounds = 80, side = 12;
  for (int i = 0; i < rounds * side * side; ++i) {
    crowd += fmt::format("<use href='#m' x='{}' y='{}'/>", 74 + i % side, 26 + i / side % side);
  }
  const SvgFile few{wide_svg_of(scatter_plot())}, many{wide_svg_of(scatter_plot() + crowd)};
  const Region plot{0, 0, 0, 72, 64}, heap{74, 26, 0, side, side};

  for (const Backend* backend : {&cpu(), &backends().back()}) {
    CAPTURE(*backend);
    const Image whole = backend->render(many.node);
    CHECK(difference(backend->render(few.node, {.region = plot}), whole) == 0);
    CHECK(difference(flat_image(heap, rgba, {0, 0, 0, 1 - std::pow(0.999f, float{rounds})}), whole) <= 1e-5);
    CHECK(difference(backend->render(many.node, {.region = {5, 3, 0, 73, 27}}, 23), whole) == 0);
  }
}

TEST_CASE("a stroked circle is a true ring, whatever its size and its joins", "[vector]") {
  const auto [radius, width] = GENERATE(table<double, double>({{0.4, 0.2}, {3, 1}, {3, 5}, {4, 20}, {22, 16}}));
  const char* join = GENERATE("miter", "round", "bevel");
  CAPTURE(radius, width, join);
  const SvgFile file{wide_svg_of(fmt::format(
      "<circle cx='40.3' cy='31.8' r='{}' fill='none' stroke='black' stroke-width='{}' stroke-linejoin='{}'/>", radius,
      width, join))};
  const Image image = cpu().render(file.node);
  const Region region{8, 0, 0, 64, 64};
  const auto disc = [&](double size) {
    constexpr int corners = 256;
    Outline outline;
    for (int i = 0; i < corners; ++i) {
      const double angle = 2 * std::numbers::pi * i / corners;
      outline.push_back({40.3 + size * std::cos(angle), 31.8 + size * std::sin(angle)});
    }
    return exact_coverage(region, outline);
  };
  const Image outer = disc(radius + width / 2), inner = disc(std::max(radius - width / 2, 0.0));
  const Image ring = make_image(region, rgba, [&](auto x, auto y, auto z, int channel) {
    return channel == 3 ? sample(outer, x, y, z, 0) - sample(inner, x, y, z, 0) : 0;
  });
  // Both the curve and the pen's own turns are followed to within 0.02 pixel.
  CHECK(difference(ring, image) <= 0.04);
}

}  // namespace
}  // namespace kiln::test
