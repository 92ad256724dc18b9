#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>
#include <numeric>

namespace kiln::test {
namespace {

const Region edged_picture{-3, 2, 0, 23, 13, 1};

/// One channel, by its offset from a pixel.
using Nearby = std::function<double(int, int)>;

double rightward(const Nearby& c) { return c(1, -1) + 2 * c(1, 0) + c(1, 1) - c(-1, -1) - 2 * c(-1, 0) - c(-1, 1); }
double upward(const Nearby& c) { return c(-1, -1) + 2 * c(0, -1) + c(1, -1) - c(-1, 1) - 2 * c(0, 1) - c(1, 1); }

std::array<double, 8> ring_of(const Nearby& c) {
  return {c(-1, -1), c(0, -1), c(1, -1), c(1, 0), c(1, 1), c(0, 1), c(-1, 1), c(-1, 0)};
}

double edge_strength(const std::string& algorithm, double amount, const Nearby& c) {
  const double root = std::sqrt(amount), centre = c(0, 0);
  if (algorithm == "sobel") return root * std::hypot(rightward(c), upward(c));
  if (algorithm == "gradient") return 4 * root * std::hypot(c(1, 0) - centre, c(0, 1) - centre);
  if (algorithm == "roberts") return 4 * root * std::hypot(c(1, 1) - centre, c(1, 0) - c(0, 1));
  if (algorithm == "differential") {
    return 2 * root * std::hypot(c(1, 0) + c(1, 1) - centre - c(0, 1), c(0, 1) + c(1, 1) - centre - c(1, 0));
  }
  const std::array ring = ring_of(c);
  const double sum = std::accumulate(ring.begin(), ring.end(), 0.0);
  if (algorithm == "laplace") return amount * (sum - 8 * centre);
  double best = 0;
  for (int i = 0; i < 8; ++i)
    best = std::max(best, sum - 2 * (centre + ring[i] + ring[(i + 1) % 8] + ring[(i + 2) % 8]));
  return amount * best;
}

/// A rule for the colours of an RGBA image. Alpha stays.
Pattern by_neighbours(const Pattern& image, const std::function<double(const Nearby&)>& rule) {
  return [=](std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
    const Nearby nearby = [&](int u, int v) { return image(x + u, y + v, z, channel); };
    return channel == 3 ? nearby(0, 0) : rule(nearby);
  };
}

}  // namespace

TEST_CASE("edge follows the formula of each algorithm", "[edge]") {
  const std::string algorithm = GENERATE("sobel", "prewitt", "gradient", "roberts", "differential", "laplace");
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(algorithm, backend);
  const Image picture = random_image(edged_picture, encoded_rgba);
  const Image edges =
      filtered(backend, picture, "edge", {{"algorithm", algorithm}, {"amount", 3}, {"border-behavior", "loop"}});
  CHECK(difference(edges, by_neighbours(extended(picture, "loop"),
                                        [&](const Nearby& c) { return edge_strength(algorithm, 3, c); })) < 5e-6);
}

TEST_CASE("edge-sobel is centred on its pixel", "[edge]") {
  const bool horizontal = GENERATE(true, false), vertical = GENERATE(true, false), keep_sign = GENERATE(true, false);
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(horizontal, vertical, keep_sign, backend);
  const Image picture = random_image(edged_picture, rgba);
  const Image edges = filtered(backend, picture, "edge-sobel",
                               {{"horizontal", horizontal}, {"vertical", vertical}, {"keep-sign", keep_sign}});
  CHECK(edges.info().bounds == edged_picture.grown(1, 1));
  CHECK(difference(edges, by_neighbours(extended(picture, "none"), [&](const Nearby& c) {
                     const double x = horizontal ? rightward(c) : 0, y = vertical ? upward(c) : 0;
                     if (horizontal && vertical) return std::hypot(x, y) / std::sqrt(32);
                     return keep_sign ? 0.5 + (x + y) / 8 : std::abs(x + y) / 4;
                   })) < 1e-6);
}

TEST_CASE("edge-laplace marks the dark side of a step, and nothing on a ramp", "[edge]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto edges_of = [&](const Pattern& pattern) {
    return filtered(backend, make_image({0, 0, 0, 20, 4, 1}, scalar_data, pattern), "edge-laplace");
  };
  const Image step = edges_of([](auto x, auto...) { return x < 7 ? 0.25 : 0.75; });
  CHECK(step.info().bounds == Region{-2, -2, 0, 24, 8, 1});
  CHECK(difference(step, [](auto x, auto...) { return x == 6 ? 0.25 : 0; }) == 0);
  // Only its foot bends upward.
  const Image ramp = edges_of([](auto x, auto...) { return x / 255.0; });
  CHECK(difference(ramp, [](auto x, auto...) { return x == 0 ? 0.5 / 255 : 0; }) < 1e-7);
}

TEST_CASE("convolution-matrix has a column for each letter, and normalises by the sum's sign", "[edge]") {
  const auto [centre, divisor, offset] = GENERATE(table<double, double, double>({{1, 4, 0}, {-3, 1, 0.5}, {-5, 2, 1}}));
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(centre, backend);
  const Image picture = random_image(edged_picture, rgba);
  const Pattern in = extended(picture, "clamp");
  const Image result = filtered(backend, picture, "convolution-matrix",
                                {{"a2", 1}, {"d5", 2}, {"c3", centre}, {"green", false}, {"alpha-weight", false}});
  CHECK(difference(result, [&, centre = centre, divisor = divisor, offset = offset](auto x, auto y, auto z, int c) {
          const double sum = in(x - 2, y - 1, z, c) + 2 * in(x + 1, y + 2, z, c) + centre * in(x, y, z, c);
          return c == 1 ? in(x, y, z, c) : sum / divisor + offset;
        }) < 1e-6);
}

TEST_CASE("convolution-matrix with alpha-weight blurs as if premultiplied", "[edge]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image picture = random_image(edged_picture, rgba);
  const Pattern in = extended(picture, "clamp");
  CHECK(difference(filtered(backend, picture, "convolution-matrix"), picture) < 1e-6);
  CHECK(difference(filtered(backend, picture, "convolution-matrix", {{"d3", 3}}), [&](auto x, auto y, auto z, int c) {
          const double here = in(x, y, z, 3) / 4, beside = in(x + 1, y, z, 3) * 3 / 4;
          return c == 3 ? here + beside : (here * in(x, y, z, c) + beside * in(x + 1, y, z, c)) / (here + beside);
        }) < 1e-6);
}

TEST_CASE("convolution-matrix adds only the channels that its result needs", "[edge]") {
  const Image picture = random_image(edged_picture, grey);
  CHECK(described(picture, "convolution-matrix", {{"b2", 3}}).format == grey);
  CHECK(described(picture, "convolution-matrix", {{"b2", 3}, {"red", false}}).format == rgb);
  CHECK(described(picture, "convolution-matrix", {{"b2", -1}}).format == grey_alpha);
  CHECK(described(picture, "convolution-matrix", {{"b2", -1}, {"alpha", false}}).format == grey);
}

TEST_CASE("emboss lights the picture's relief", "[edge]") {
  const Backend backend = GENERATE(from_range(backends()));
  const bool keeps_colours = GENERATE(false, true);
  CAPTURE(backend, keeps_colours);
  const Image picture = random_image(edged_picture, keeps_colours ? rgba : grey_alpha);
  const Image lit =
      filtered(backend, picture, "emboss",
               {{"type", keeps_colours ? "bumpmap" : "emboss"}, {"azimuth", 120}, {"elevation", 30}, {"depth", 2}});
  REQUIRE(lit.info().bounds == edged_picture.grown(3, 3));
  const int alpha = keeps_colours ? 3 : 1;
  CHECK(difference(lit, [&, in = extended(picture, "none")](auto x, auto y, auto z, int c) {
          if (c == alpha) return in(x, y, z, c);
          const auto height = [&](int u, int v) {
            double sum = 0;
            for (int colour = 0; colour < alpha; ++colour) sum += in(x + u, y + v, z, colour);
            return sum * in(x + u, y + v, z, alpha);
          };
          double nx = 0, ny = 0;
          for (const int t : {-1, 0, 1}) nx += height(-1, t) - height(1, t), ny += height(t, 1) - height(t, -1);
          const double shade = std::max(0.0, (-nx * std::sqrt(3) / 4 + ny * 0.75 + 0.25) / std::hypot(nx, ny, 0.5));
          return keeps_colours ? shade * in(x, y, z, c) : shade;
        }) < 2e-6);
}

TEST_CASE("emboss takes the height of a colour from its luminance", "[edge]") {
  const Image picture = random_image(edged_picture, rgb);
  const Image luminance = make_image(edged_picture, grey, [&](auto x, auto y, auto z, int) {
    return 0.222488 * sample(picture, x, y, z, 0) + 0.716904 * sample(picture, x, y, z, 1) +
           0.060608 * sample(picture, x, y, z, 2);
  });
  const auto lit = [](const Image& image) {
    return cpu().render(Graph{}.source(image).then("emboss", {{"depth", 2}}));
  };
  REQUIRE(lit(picture).info().format == grey_alpha);
  CHECK(difference(lit(picture), lit(luminance)) < 1e-5);
}

}  // namespace kiln::test
