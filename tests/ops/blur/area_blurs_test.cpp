#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>
#include <numbers>

namespace kiln::test {
namespace {

const Region blur_bounds{-7, 5, 0, 29, 21, 1};

/// How many of the pixels within `radius` of `centre` a clamped axis takes from its pixel `at`.
double times_read(std::int64_t at, std::int64_t centre, int radius, std::int64_t start, std::int64_t end) {
  const std::int64_t first = at == start ? centre - radius : std::max(at, centre - radius);
  const std::int64_t last = at == end - 1 ? centre + radius : std::min(at, centre + radius);
  return static_cast<double>(std::max<std::int64_t>(last - first + 1, 0));
}

}  // namespace

TEST_CASE("box-blur is the mean of a square, with the edges clamped", "[blurs]") {
  const int radius = GENERATE(1, 15, 16, 27, 1000);
  CAPTURE(radius);
  const Region& box = blur_bounds;
  const Image picture = random_image(box, premultiplied_rgba);
  const Node blurred = Graph{}.source(picture).then("box-blur", {{"radius", radius}});
  CHECK(cpu().engine().describe(blurred).bounds == box.grown(radius, radius));

  // Where the squares' far corners cross the picture.
  const Region part{box.x - radius, box.y + radius - 2, 0, 45, box.height + 2, 1};
  const Image expected = make_image(part, premultiplied_rgba, [&](auto x, auto y, auto z, int channel) {
    double sum = 0;
    for (std::int64_t v = box.y; v < box.bottom(); ++v) {
      for (std::int64_t u = box.x; u < box.right(); ++u) {
        sum += times_read(u, x, radius, box.x, box.right()) * times_read(v, y, radius, box.y, box.bottom()) *
               sample(picture, u, v, z, channel);
      }
    }
    return sum / (2 * radius + 1) / (2 * radius + 1);
  });
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    CHECK(difference(backend.render(blurred, {.region = part, .format = premultiplied_rgba}), expected) < 3e-6);
  }
}

TEST_CASE("box-blur has no seam along a row of several work-groups", "[blurs]") {
  constexpr int radius = 21;
  const Image row = random_image({-9, 0, 0, 1100, 1, 1}, premultiplied_rgba);
  const Pattern in = extended(row, "clamp");
  const Node blurred = Graph{}.source(row).then("box-blur", {{"radius", radius}});
  const RenderOptions options{.region = row.info().bounds, .format = premultiplied_rgba};
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    CHECK(difference(backend.render(blurred, options), [&](auto x, auto y, auto z, int channel) {
            double sum = 0;
            for (int dx = -radius; dx <= radius; ++dx) sum += in(x + dx, y, z, channel);
            return sum / (2 * radius + 1);
          }) < 3e-6);
  }
}

TEST_CASE("a bright pixel leaves box-blur no error outside its square", "[blurs]") {
  const Image spike =
      make_image({0, 0, 0, 120, 3, 1}, scalar_data, [](auto x, auto...) { return x == 30 ? 1e30 : 0.5; });
  const Image blurred = filtered(cpu(), spike, "box-blur", {{"radius", 20}});
  CHECK(sample(blurred, 50, 1, 0, 0) > 1e28);
  CHECK(std::abs(sample(blurred, 51, 1, 0, 0) - 0.5) < 1e-6);
}

TEST_CASE("gblur-1d blurs along one axis, with nothing outside", "[blurs]") {
  const Image flat = flat_image({0, 0, 0, 21, 21, 1}, scalar_data, {1});
  const Image blurred = filtered(cpu(), flat, "gblur-1d", {{"std-dev", 2}, {"orientation", "vertical"}});
  const double peak = 1 / (2 * std::sqrt(2 * std::numbers::pi));
  CHECK(std::abs(sample(blurred, 10, 0, 0, 0) - (1 + peak) / 2) < 1e-3);
  CHECK(std::abs(sample(blurred, 0, 10, 0, 0) - 1) < 1e-3);
}

TEST_CASE("motion-blur-linear is the mean of bilinear samples along a line", "[blurs]") {
  const double length = GENERATE(0.0, 7.5, 40.0), degrees = GENERATE(0, 35, -90, 170);
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(length, degrees, backend);
  const Image picture = random_image(blur_bounds, premultiplied_rgba);
  const Pattern in = extended(picture, "none");
  const double angle = degrees * std::numbers::pi / 180, steps = std::max(std::ceil(length), 1.0);
  const Image blurred = filtered(backend, picture, "motion-blur", {{"length", length}, {"angle", degrees}});
  CHECK(difference(blurred, [&](auto x, auto y, auto z, int c) {
          double sum = 0;
          for (int i = 0; i <= steps; ++i) {
            const double along = (i / steps - 0.5) * length, u = x + along * std::cos(angle),
                         v = y + along * std::sin(angle);
            const std::int64_t left = std::floor(u), top = std::floor(v);
            const auto row = [&](std::int64_t at) {
              return std::lerp(in(left, at, z, c), in(left + 1, at, z, c), u - left);
            };
            sum += std::lerp(row(top), row(top + 1), v - top);
          }
          return sum / (steps + 1);
        }) < 1e-6);
  if (length == 7.5 && degrees == 35) CHECK(blurred.info().bounds == blur_bounds.grown(4, 3));
}

TEST_CASE("bilateral-filter weighs neighbours by distance and by colour", "[blurs]") {
  const double radius = GENERATE(0.5, 2.5, 45.0);
  CAPTURE(radius);
  const Image picture = random_image({0, 0, 0, 19, 9, 1}, rgba);
  const Pattern in = extended(picture, "none");
  const Node node =
      Graph{}.source(picture).then("bilateral-filter", {{"blur-radius", radius}, {"edge-preservation", 3}});
  const auto reach = static_cast<int>(radius), margin = static_cast<int>(std::ceil(radius));
  CHECK(cpu().engine().describe(node).bounds == picture.info().bounds.grown(margin, margin));

  const Region part{-1, 3, 0, 21, 2, 1};
  const Image expected = make_image(part, rgba, [&](auto x, auto y, auto z, int channel) {
    double sum = 0, total = 0;
    for (int v = -reach; v <= reach; ++v) {
      for (int u = -reach; u <= reach; ++u) {
        double distance = 0;
        for (int c = 0; c < 3; ++c) distance += std::pow(in(x + u, y + v, z, c) - in(x, y, z, c), 2);
        const double weight = std::exp(-(u * u + v * v) / (2 * radius) - 3 * distance);
        sum += weight * in(x + u, y + v, z, channel);
        total += weight;
      }
    }
    return sum / total;
  });
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    CHECK(difference(backend.render(node, {.region = part}), expected) < 3e-6);
  }
}

TEST_CASE("pixelize gives each block the mean of its part of the image", "[blurs]") {
  const int width = GENERATE(1, 6, 2147483647);
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(width, backend);
  const Region& box = blur_bounds;
  const Image picture = random_image(box, premultiplied_rgba);
  const auto same_block = [](double a, double b, double offset, double size) {
    return std::floor((a - offset) / size) == std::floor((b - offset) / size);
  };
  const Image blocks =
      filtered(backend, picture, "pixelize", {{"size-x", width}, {"size-y", 4}, {"offset-x", 2}, {"offset-y", -9}});
  CHECK(blocks.info().bounds == box);
  CHECK(difference(blocks, [&](auto x, auto y, auto z, int channel) {
          double sum = 0, count = 0;
          for (std::int64_t v = box.y; v < box.bottom(); ++v) {
            for (std::int64_t u = box.x; u < box.right(); ++u) {
              if (!same_block(u, x, 2, width) || !same_block(v, y, -9, 4)) continue;
              sum += sample(picture, u, v, z, channel);
              ++count;
            }
          }
          return sum / count;
        }) < 1e-6);
}

TEST_CASE("pixelize paints its shapes on a background, which can colour a grey image", "[blurs]") {
  const auto [norm, drawing] = GENERATE(table<std::string, std::string>(
      {{"square", ".... .##. .##. ...."}, {"round", "..#. .### #### .###"}, {"diamond", ".... ..#. .### ..#."}}));
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(norm, backend);
  const Image black = flat_image({-4, 0, 0, 8, 4, 1}, grey, {0});
  const Image shapes = backend.render(Graph{}.source(black).then(
      "pixelize",
      {{"norm", norm}, {"size-x", 4}, {"size-y", 4}, {"ratio-x", 0.5}, {"ratio-y", 0.5}, {"background", "red"}}));
  REQUIRE(shapes.info().format == rgb);
  CHECK(difference(shapes, [drawing = drawing](auto x, auto y, auto, int channel) {
          return channel == 0 && drawing[y * 5 + (x + 4) % 4] == '.' ? 1 : 0;
        }) < 1e-6);
}

TEST_CASE("snn-mean averages the likest of each set of opposite neighbours", "[blur]") {
  const Backend backend = GENERATE(from_range(backends()));
  const int pairs = GENERATE(1, 2), radius = 3;
  CAPTURE(backend, pairs);
  const Image picture = random_image({-3, 2, 0, 21, 9, 1}, rgba);
  const Image smooth = filtered(backend, picture, "snn-mean", {{"radius", radius}, {"pairs", pairs}});
  REQUIRE(smooth.info().bounds == picture.info().bounds.grown(radius, radius));
  CHECK(difference(smooth, [&, in = extended(picture, "none")](auto x, auto y, auto z, int c) {
          const auto unlikeness = [&](const std::pair<int, int>& at) {
            const auto off = [&](int colour) {
              return in(x + at.first, y + at.second, z, colour) - in(x, y, z, colour);
            };
            return std::hypot(off(0), off(1), off(2));
          };
          double count = 2 * radius + 1, sum = count * in(x, y, z, c);
          for (int v = -radius; v < 0; ++v) {
            for (int u = -radius; u <= (pairs == 1 ? radius : -1); ++u) {
              if (u == 0) continue;
              const std::array<std::pair<int, int>, 4> rivals{{{u, v}, {-u, -v}, {-u, v}, {u, -v}}};
              const auto [du, dv] = std::ranges::min(std::span{rivals}.first(2 * pairs), {}, unlikeness);
              sum += in(x + du, y + dv, z, c);
              ++count;
            }
          }
          return sum / count;
        }) < 1e-6);
}

}  // namespace kiln::test
