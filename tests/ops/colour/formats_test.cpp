#include "tests/support/catch.hpp"
#include "tests/support/flat.hpp"

// The numbers of the colour models, and the results of saturation, are those that GEGL 0.4.42 gave.

namespace kiln::test {
namespace {

Node terracotta() { return flat(rgba, {0.6f, 0.2f, 0.1f, 0.5f}); }

Node cast_between(const Node& source, const char* from, const char* to) {
  return source.then("cast-format", {{"input-format", from}, {"output-format", to}});
}

}  // namespace

TEST_CASE("cast-format shows the numbers of each model, and takes them back", "[colour]") {
  const auto check = [](const char* model, const char* plain, const std::vector<double>& numbers) {
    CAPTURE(model);
    const Node shown = cast_between(terracotta(), model, plain);
    CHECK(distance_from(shown, rgba, numbers) < 1e-5);
    const Node converted = terracotta().then("convert-format", {{"format", model}});
    CHECK(difference(cpu().render(cast_between(shown, plain, model)), cpu().render(converted)) < 1e-6);
  };
  check("CIE Lab float", "RGB float", {60.152946, 29.426367, 32.594616, 1});
  check("CIE Lab u8", "RGB u8", {153 / 255.0, 157 / 255.0, 161 / 255.0, 1});
  check("CIE L alpha float", "YA float", {60.152946, 60.152946, 60.152946, 0.5});
  check("CIE LCH(ab) alpha float", "RGBA float", {60.152946, 43.91264, 47.924324, 0.5});
  check("CIE Yuv alpha float", "RGBA float", {0.2829344, 0.29457027, 0.5122868, 0.5});
  check("HSVA float", "RGBA float", {0.05028787, 0.5622744, 0.7977377, 0.5});
  check("HSL float", "RGB float", {0.05028787, 0.5258027, 0.573464, 1});
  check("RaGaBaA float", "RGBA float", {0.3, 0.1, 0.05, 0.5});
}

TEST_CASE("cast-format refuses formats whose samples do not pair up", "[colour]") {
  CHECK_THROWS_WITH(cpu().render(cast_between(terracotta(), "RGBA float", "RGB float")), Mentions("as many channels"));
  CHECK_THROWS_WITH(cpu().render(cast_between(terracotta(), "RGBA u16", "RGBA half")), Mentions("of the same type"));
  CHECK_THROWS_WITH(cpu().render(cast_between(terracotta(), "CIE Yuv u8", "RGB u8")), Mentions("needs floats"));
}

TEST_CASE("convert-format to a CIE model keeps the colour, and sends saturation to Lab", "[colour]") {
  const auto converted = [](const char* format) { return terracotta().then("convert-format", {{"format", format}}); };
  const auto halved = [](const Node& node) { return node.then("saturation", {{"scale", 0.5}}); };
  CHECK(distance_from(converted("CIE Lab float"), rgba, {0.6, 0.2, 0.1, 1}) < 1e-5);
  CHECK(distance_from(converted("CIE LCH(ab) alpha float"), rgba, {0.6, 0.2, 0.1, 0.5}) < 1e-5);
  CHECK(distance_from(converted("CIE Yuv alpha float"), rgba, {0.6, 0.2, 0.1, 0.5}) < 1e-5);

  const std::vector in_lab{0.440719, 0.242833, 0.178062, 0.5}, in_rgb{0.441467, 0.241467, 0.191467, 0.5};
  CHECK(distance_from(halved(converted("CIE Lab alpha float")), rgba, in_lab) < 1e-5);
  CHECK(distance_from(halved(converted("CIE LCH(ab) alpha float")), rgba, in_lab) < 1e-5);
  CHECK(distance_from(halved(terracotta().then("hue-chroma")), rgba, in_lab) < 1e-5);
  CHECK(distance_from(halved(converted("CIE Yuv alpha float")), rgba, in_rgb) < 1e-5);
  CHECK(distance_from(halved(converted("CIE Lab alpha float").then("levels")), rgba, in_rgb) < 1e-5);
}

TEST_CASE("unpremultiply divides straight colours by alpha", "[colour]") {
  CHECK(distance_from(terracotta().then("unpremultiply"), rgba, {1.2, 0.4, 0.2, 0.5}) < 1e-6);
  CHECK(distance_from(flat(rgba, {1, 1, 1, 0}).then("unpremultiply"), rgba, {0, 0, 0, 0}) == 0);
}

}  // namespace kiln::test
