#include "bench/bench.hpp"
#include "bench/peers/cairo.hpp"
#include "ops/vector/svg/reader.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <random>

namespace kiln::bench {
namespace {

constexpr int drawing_side = 4096;

/// Overlapping petals with outlines, a third of them translucent. Their gradients are linear and radial in turn.
std::string petals(bool with_gradients) {
  std::minstd_rand random;
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::string body;
  for (int i = 0; i < 300; ++i) {
    const std::array n{below(drawing_side), below(drawing_side), below(360),
                       100 + below(700),    30 + below(200),     below(1 << 24)};
    if (with_gradients) {
      body += fmt::format("<{0} id='g{1}'><stop stop-color='#{2:06x}'/><stop offset='1' stop-color='gold'/></{0}>",
                          i % 2 == 0 ? "linearGradient" : "radialGradient", i, n[5]);
    }
    const std::string fill = with_gradients ? fmt::format("url(#g{})", i) : fmt::format("#{:06x}", n[5]);
    body += fmt::format(
        "<path transform='translate({0} {1}) rotate({2})' d='M0 0 C0 {4} {3} {4} {3} 0 S0 -{4} 0 0z' fill='{5}' "
        "fill-opacity='{6}' stroke='black' stroke-width='{7}'/>",
        n[0], n[1], n[2], n[3], n[4], fill, i % 3 == 0 ? 0.5 : 1, 1 + i % 8);
  }
  return body;
}

/// A scatter plot of filled and stroked circles.
std::string markers(int count) {
  std::minstd_rand random;
  std::normal_distribution<double> place{drawing_side / 2.0, drawing_side / 8.0};
  std::string body;
  for (int i = 0; i < count; ++i) {
    const std::array at{place(random), place(random)};
    body += fmt::format("<circle cx='{:.2f}' cy='{:.2f}' r='3' fill='#{:06x}' stroke='black'/>", at[0], at[1],
                        random() % (1 << 24));
  }
  return body;
}

/// Half of the picture, with a jagged diagonal. Jitter along it makes the edges cross their neighbours.
std::string jagged_half(int edges, bool crossing) {
  std::minstd_rand random;
  std::uniform_real_distribution<double> jitter{-1, 1};
  const double step = static_cast<double>(drawing_side) / edges;
  std::string d = fmt::format("M0 {}", drawing_side);
  for (int i = 0; i < edges; ++i) {
    const double across = 3 * jitter(random), along = step * (i + (crossing ? 4 * jitter(random) : 0));
    d += fmt::format(" {:.4f} {:.4f}", along + across, along - across);
  }
  return "<path fill='teal' d='" + d + "'/>";
}

/// To 8 bits. A browser's way of blending is also Cairo's, and so is the premultiplied result.
void time_drawing(Bench& bench, const std::string& name, const std::filesystem::path& file, Light blend) {
  const Format result{.alpha = blend == Light::encoded ? Alpha::premultiplied : Alpha::straight,
                      .light = Light::encoded,
                      .type = SampleType::u8};
  const auto build = [&](const Graph& graph, const std::optional<Node>& /*input*/) {
    return graph.add("svg-load", {{"path", file},
                                  {"width", drawing_side},
                                  {"height", drawing_side},
                                  {"blend", blend == Light::encoded ? "encoded" : "linear"}});
  };
  if (!bench.wants(name)) return;
  bench.time({.name = name, .build = build, .result_format = result, .prints_preparation = true});

  svg::Page page = svg::read_page(file_source(file), {.alpha = Alpha::premultiplied, .light = Light::encoded});
  page.transform(contour::Affine::scaling({drawing_side / page.size.x, drawing_side / page.size.y}));
  const auto is_solid = [](const contour::Mark& mark) { return mark.gradient == nullptr; };
  if (!std::ranges::all_of(page.drawing.marks, is_solid)) return;
  time_cairo(bench, name, page.drawing, {.width = drawing_side, .height = drawing_side});
}

void time_generated(Bench& bench, const std::string& name, const std::function<std::string()>& body) {
  if (!bench.wants(name)) return;
  const auto file = std::filesystem::temp_directory_path() / fmt::format("kiln-bench-{}.svg", getpid());
  std::ofstream{file} << fmt::format("<svg viewBox='0 0 {0} {0}'>{1}</svg>", drawing_side, body());
  time_drawing(bench, name, file, Light::encoded);
  std::filesystem::remove(file);
}

void time_drawings(Bench& bench) {
  time_generated(bench, "fill, 300 petals", [] { return petals(false); });
  time_generated(bench, "fill, 300 petals with gradients", [] { return petals(true); });
  time_generated(bench, "fill, 100000 markers", [] { return markers(100'000); });
  if (const auto file = bench.file("drawing")) {
    const std::string name = "fill, " + std::filesystem::path{*file}.filename().string();
    time_drawing(bench, name, *file, Light::encoded);
    time_drawing(bench, name + " in linear light", *file, Light::linear);
  }
  for (const bool crossing : {false, true}) {
    for (const int edges : {100'000, 1'000'000}) {
      time_generated(bench, fmt::format("fill, {} {} edges", edges, crossing ? "crossing" : "jagged"),
                     [&] { return jagged_half(edges, crossing); });
    }
  }
}

const RegisterSuite drawings{time_drawings};

}  // namespace
}  // namespace kiln::bench
