#include "tests/support/catch.hpp"
#include "tests/support/flat.hpp"

#include <cmath>

namespace kiln::test {
namespace {

const Format encoded_grey{.colours = 1, .light = Light::encoded};

/// CIE Lab under D50, as CSS Color 4 gives it for sRGB's red.
constexpr double red_lightness = 54.29, red_a = 80.81, red_b = 69.89;

double component_of(const Node& node, const char* component) {
  const Node extracted = node.then("component-extract", {{"component", component}});
  return sample(cpu().render(extracted, {.format = encoded_grey}), 0, 0, 0, 0);
}

/// Linear sRGB at a luminance of 1.
std::array<double, 3> light_of(double x, double y) {
  const double big_x = x / y, big_z = (1 - x - y) / y;
  return {3.2406 * big_x - 1.5372 - 0.4986 * big_z, -0.9689 * big_x + 1.8758 + 0.0415 * big_z,
          0.0557 * big_x - 0.2040 + 1.0570 * big_z};
}

}  // namespace

TEST_CASE("ops on linear values give the values of their definitions", "[colour]") {
  const Node source = flat(rgba, {0.25f, 4, -0.5f, 0.5f});
  const auto check = [&](const char* op, const std::vector<Argument>& arguments, const std::vector<double>& expected) {
    CAPTURE(op);
    CHECK(distance_from(source.then(op, arguments), rgba, expected) < 2e-6);
  };
  check("abs", {}, {0.25, 4, 0.5, 0.5});
  check("gamma", {{"value", -2}}, {16, 0.0625, -4, 0.5});
  check("rgb-clip", {}, {0.25, 1, 0, 0.5});
  check("rgb-clip", {{"clip-high", false}, {"low-limit", 0.3}}, {0.3, 4, 0.3, 0.5});
  check("color-overlay", {{"value", "rgba(1,0,0,0.25)"}}, {0.4375, 3, -0.375, 0.5});
  check("channel-mixer", {{"rg-gain", 0.5}, {"bb-gain", 0}, {"br-gain", -2}}, {2.25, 4, -0.5, 0.5});
  check("channel-mixer", {{"rg-gain", 1}, {"gg-gain", -2}, {"preserve-luminosity", true}}, {2.125, -4, -0.5, 0.5});
  check("channel-mixer", {{"rr-gain", 0.1}, {"rg-gain", 0.2}, {"rb-gain", -0.3}, {"preserve-luminosity", true}},
        {0.975, 4, -0.5, 0.5});
  check("mono-mixer", {{"red", 2}, {"green", 1}, {"blue", 1}, {"preserve-luminosity", true}}, {1, 1, 1, 0.5});
  CHECK(distance_from(flat(rgb, {1, 0, 0}).then("grey"), rgb, {0.22248794, 0.22248794, 0.22248794}) < 1e-6);
  CHECK(distance_from(flat(grey, {0}).then("gamma", {{"value", 0}}), grey, {1}) == 0);
}

TEST_CASE("ops on encoded values give the values of their definitions", "[colour]") {
  const Node source = flat(encoded_rgba, {0.8f, 0.4f, 0.2f, 0.5f});
  const auto check = [&](const char* op, const std::vector<Argument>& arguments, const std::vector<double>& expected) {
    CAPTURE(op);
    CHECK(distance_from(source.then(op, arguments), encoded_rgba, expected) < 2e-6);
  };
  check("value-invert", {}, {0.2, 0.1, 0.05, 0.5});
  check("posterize", {{"levels", 2}}, {1, 0.5, 0, 0.5});
  check("rgb-clip", {{"low-limit", 0.3}, {"high-limit", 0.6}}, {0.6, 0.4, 0.3, 0.5});
  check("sepia", {}, {0.6598, 0.5872, 0.4574, 0.5});
  check("sepia", {{"scale", 0.5}}, {0.7299, 0.4936, 0.3287, 0.5});
  check("color-overlay", {{"value", "rgba(0,1,0,0.5)"}, {"srgb", true}}, {0.4, 0.7, 0.1, 0.5});
  check("color-to-alpha", {}, {0.75, 0.25, 0, 0.4});
  check("color-to-alpha", {{"opacity-threshold", 0.7}}, {0.8, 0.4, 0.2, 0.5});
}

TEST_CASE("posterize steps along sRGB's curve, whatever the image's is", "[colour]") {
  Format squared = encoded_grey;
  squared.space = std::make_shared<ColourSpace>(ColourSpace{.curve = ToneCurve::power(2)});
  const Node stepped = flat(squared, {0.5f}).then("posterize", {{"levels", 2}});
  CHECK(cpu().engine().describe(stepped).format.space == squared.space);
  CHECK(distance_from(stepped, grey, {0.21404114}) < 1e-6);
}

TEST_CASE("what color-to-alpha leaves gives the input again over the colour", "[colour]") {
  const Format encoded_rgb{.light = Light::encoded};
  const Image picture = random_image(mid_vector, encoded_rgb);
  const Graph graph;
  const Node left = graph.source(picture).then("color-to-alpha", {{"color", "#4090c0"}});
  const Node again = graph.add("color", {{"value", "#4090c0"}}).then("over", {{"aux", left}, {"srgb", true}});
  CHECK(difference(cpu().render(again, {.region = mid_vector, .format = encoded_rgb}), picture) < 1e-5);
  const Node beyond_white = flat(encoded_rgba, {1.2f, 0.5f, 0.5f, 1}).then("color-to-alpha");
  CHECK(distance_from(beyond_white, encoded_rgba, {1.2, 0.5, 0.5, 1}) < 1e-6);
}

TEST_CASE("color-temperature follows the Planckian locus", "[colour]") {
  // CIE's illuminant A is a black body at 2856 K.
  const std::array warm = light_of(0.44757, 0.40745), cool = light_of(0.31352, 0.32363);
  const Node white = flat(grey, {1});
  CHECK(distance_from(white.then("color-temperature", {{"original-temperature", 2856}}), rgb,
                      {warm[0] / cool[0], warm[1] / cool[1], warm[2] / cool[2]}) < 1e-3);
  for (const double kelvin : {1000, 1890, 1900, 1910}) {
    const Node same =
        white.then("color-temperature", {{"original-temperature", kelvin}, {"intended-temperature", kelvin}});
    CHECK(distance_from(same, rgb, {1, 1, 1}) == 0);
    CHECK(sample(cpu().render(white.then("color-temperature", {{"intended-temperature", kelvin}})), 0, 0, 0, 2) == 100);
  }
}

TEST_CASE("component-extract gives each model's coordinates", "[colour]") {
  const Node violet = flat(encoded_rgba, {0.6f, 0.2f, 0.8f, 0.3f}), inked = flat(rgb, {0.6f, 0.2f, 0.8f});
  const Node red = flat(rgb, {1, 0, 0}), plain = flat(rgb, {0.3f, 0.3f, 0.3f});
  const double luma = 0.299 * 0.6 + 0.587 * 0.2 + 0.114 * 0.8;
  const std::vector<std::tuple<Node, const char*, double>> cases{{violet, "rgb-r", 0.6},
                                                                 {violet, "rgb-g", 0.2},
                                                                 {violet, "rgb-b", 0.8},
                                                                 {violet, "alpha", 0.3},
                                                                 {violet, "hue", 280.0 / 360},
                                                                 {violet, "hsv-s", 0.75},
                                                                 {violet, "hsv-v", 0.8},
                                                                 {violet, "hsl-s", 0.6},
                                                                 {violet, "hsl-l", 0.5},
                                                                 {violet, "ycbcr-y", luma},
                                                                 {violet, "ycbcr-cb", (0.8 - luma) / 1.772 + 0.5},
                                                                 {violet, "ycbcr-cr", (0.6 - luma) / 1.402 + 0.5},
                                                                 {inked, "cmyk-c", 0.25},
                                                                 {inked, "cmyk-m", 0.75},
                                                                 {inked, "cmyk-y", 0},
                                                                 {inked, "cmyk-k", 0.2},
                                                                 {red, "lab-l", red_lightness / 100},
                                                                 {red, "lab-a", red_a / 255 + 0.5},
                                                                 {red, "lab-b", red_b / 255 + 0.5},
                                                                 {red, "lch-c", std::hypot(red_a, red_b) / 200},
                                                                 {red, "lch-h", 40.856 / 360},
                                                                 {plain, "lch-h", 0},
                                                                 {plain, "hue", 0},
                                                                 {plain, "hsl-s", 0}};
  for (const auto& [source, component, expected] : cases) {
    INFO(component);
    CHECK(component_of(source, component) == Approx(expected).margin(1e-4));
  }
  CHECK(distance_from(violet.then("component-extract", {{"invert", true}, {"linear", true}}), grey, {0.4}) < 1e-6);
}

TEST_CASE("hue-chroma moves a colour in LCh, and leaves greys grey", "[colour]") {
  for (const int turn : {-170, -100, -30, 20, 70, 110, 160}) {
    const Node moved = flat(rgb, {1, 0, 0}).then("hue-chroma", {{"hue", turn}, {"chroma", -80}, {"lightness", 10}});
    CHECK(component_of(moved, "lab-l") * 100 == Approx(red_lightness + 10).margin(0.01));
    CHECK(component_of(moved, "lch-c") * 200 == Approx(std::hypot(red_a, red_b) - 80).margin(0.01));
    CHECK(component_of(moved, "lch-h") * 360 == Approx(std::fmod(400.856 + turn, 360)).margin(0.01));
  }
  const Image greys = make_image({0, 0, 0, 256, 1, 1}, rgb, [](auto x, auto, auto, int) { return x / 255.0; });
  CHECK(difference(cpu().render(Graph{}.source(greys).then("hue-chroma", {{"chroma", 50}})), greys) < 1e-5);
}

TEST_CASE("grey stays grey until an op gives it colour", "[colour]") {
  const Node plain = flat(grey, {0.5f});
  for (const char* op : {"channel-mixer", "color-temperature", "hue-chroma", "value-invert", "vignette", "posterize"}) {
    CHECK(channels_of(plain.then(op)) == 1);
  }
  CHECK(channels_of(plain.then("color-to-alpha")) == 2);
  CHECK(channels_of(plain.then("sepia")) == 3);
  CHECK(channels_of(plain.then("vignette", {{"color", "#ff000080"}})) == 4);
}

TEST_CASE("contrast-curve is the natural spline, inside its points and beyond", "[colour]") {
  const Image ramp = make_image({-100, 0, 0, 400, 1, 1}, scalar_data, [](auto x, auto, auto, int) { return x; });
  const auto curved = [&](const char* points) {
    return Graph{}.source(ramp).then("contrast-curve", {{"curve", points}, {"curve-ymin", -1}, {"curve-ymax", 0.9}});
  };
  // Symmetry makes the slope zero at the middle point, and with no bend at the ends that fixes the cubic.
  CHECK(difference(cpu().render(curved("200 0, 0 0, 100 1")), [](auto x, auto, auto, int) {
          const double t = 1 - std::abs(x / 100.0 - 1);
          return std::clamp(1.5 * t - 0.5 * t * t * t, -1.0, 0.9);
        }) < 1e-6);
  CHECK(distance_from(curved("5 0.3"), scalar_data, {0.3}) < 1e-6);
  CHECK(distance_from(flat(grey, {0.6f}).then("contrast-curve", {{"sampling-points", 4}}), grey, {2.0 / 3}) < 1e-6);
  CHECK_THROWS_WITH(cpu().render(curved("0 0 1")), Mentions("an x and a y"));
  CHECK_THROWS_WITH(cpu().render(curved("0 0 0.5 1 0.5 0")), Mentions("two points at x = 0.5"));
}

TEST_CASE("stretch-contrast finds the extremes of the whole image", "[colour]") {
  const Backend backend = GENERATE(from_range(backends()));
  // Red rises down the rows from 0.25 to 0.75, green falls along them from 0.5 to 0.375, and blue is flat.
  const Pattern ramps = [](auto x, auto y, auto, int c) {
    return std::array{0.25 + (y + 6) / 512.0, 0.5 - x / 64.0, 0.5, 0.1}.at(c);
  };
  const Node source = Graph{}.source(make_image({0, -6, 0, 9, 257, 1}, rgba, ramps));
  CHECK(difference(backend.render(source.then("stretch-contrast"), {}, 3),
                   [&](auto x, auto y, auto z, int c) { return c == 3 ? 0.1 : 2 * ramps(x, y, z, c) - 0.5; }) < 1e-6);
  CHECK(difference(backend.render(source.then("stretch-contrast", {{"keep-colors", false}})),
                   [](auto x, auto y, auto, int c) {
                     return std::array{(y + 6) / 256.0, 1 - x / 8.0, 0.5, 0.1}.at(c);
                   }) < 1e-6);
}

TEST_CASE("a vignette fades by the distance of its shape", "[colour]") {
  const Node white = Graph{}.source(flat_image({-20, -10, 0, 40, 20, 1}, grey, {1}));
  const auto check = [&](const char* shape, double rotation, double (*radius)(double, double)) {
    const Node faded =
        white.then("vignette", {{"shape", shape}, {"radius", 1}, {"softness", 0.5}, {"rotation", rotation}});
    CHECK(difference(cpu().render(faded), [&](auto x, auto y, auto, int) {
            return 1 - std::pow(std::clamp(2 * radius(std::abs(x), std::abs(y)) - 1, 0.0, 1.0), 2);
          }) < 2e-6);
  };
  // The half-axes are 20 and 10.
  check("circle", 0, [](double x, double y) { return std::hypot(x / 20, y / 10); });
  check("square", 0, [](double x, double y) { return std::max(x / 20, y / 10); });
  check("diamond", 90, [](double x, double y) { return x / 10 + y / 20; });
  check("horizontal", 0, [](double, double y) { return y / 10; });
  check("vertical", 0, [](double x, double) { return x / 20; });
}

TEST_CASE("convert-format rounds, and names the formats that kiln lacks", "[colour]") {
  const Node source = flat(rgba, {0.1f, 2, -1, 0.5f});
  const auto converted = [&](const char* format) { return source.then("convert-format", {{"format", format}}); };
  CHECK(distance_from(converted("RGB u8").then("add"), rgba, {26 / 255.0, 1, 0, 1}) < 1e-6);
  CHECK_THROWS_WITH(cpu().render(converted("CIE xyY alpha float")), Mentions("GEGL's CIE xyY pixel formats"));
  CHECK_THROWS_WITH(cpu().render(converted("cmykA u8")), Mentions("GEGL's CMYK pixel formats"));
  CHECK_THROWS_WITH(cpu().render(converted("RBG float")), Mentions("unknown pixel format 'RBG float'"));
}

TEST_CASE("gradients mix encoded colours by distance", "[colour]") {
  const auto check = [](const char* op, double end_x, double end_y, const Pattern& progress) {
    const Node source = Graph{}.add(
        op, {{"start-x", 2}, {"start-y", 1}, {"end-x", end_x}, {"end-y", end_y}, {"start-color", "transparent"}});
    CHECK(difference(cpu().render(source, {.region = {-9, -9, 0, 30, 30, 1}, .format = encoded_rgba}),
                     [&](auto x, auto y, auto z, int c) {
                       return std::clamp(progress(x - 2, y - 1, z, c), 0.0, 1.0);
                     }) < 1e-6);
  };
  check("linear-gradient", 8, 9, [](auto x, auto y, auto, int) { return (6 * x + 8 * y) / 100.0; });
  check("radial-gradient", 8, 9, [](auto x, auto y, auto, int) { return std::hypot(x, y) / 10; });
  check("linear-gradient", 2, 1, everywhere({0, 0, 0, 0}));
  check("radial-gradient", 2, 1, everywhere({1, 1, 1, 1}));
}

}  // namespace kiln::test
