#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cmath>
#include <limits>

namespace kiln::test {
namespace {

constexpr Region formula_area{-3, 2, 0, 37, 5, 1};
const Format two_bands{.colours = 2, .light = Light::data};

Node expression_of(const Node& input, const std::string& formula, std::vector<Argument> others = {}) {
  others.emplace_back("formula", formula);
  return input.then("expression", others);
}

Node expression_of(const Image& input, const std::string& formula) {
  return expression_of(Graph{}.source(input), formula);
}

/// The value of a formula for one sample of data.
float value_at(float in, const std::string& formula) {
  return values(cpu().render(expression_of(flat_image({0, 0, 0, 1, 1, 1}, scalar_data, {in}), formula))).front();
}

/// The channels that a formula makes of one pixel.
std::vector<float> pixel_from(const Format& format, const std::vector<float>& pixel, const std::string& formula) {
  return values(cpu().render(expression_of(flat_image({0, 0, 0, 1, 1, 1}, format, pixel), formula)));
}

std::string repeated_text(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

using Channels = std::vector<float>;

}  // namespace

TEST_CASE("operators bind as the manual says, in text as people type it", "[expression]") {
  // Each is tried with `in`, which is computed for the pixel, and with 2 in its place, which is folded.
  const auto [formula, expected] = GENERATE(table<std::string, float>({
      {"1 + @ * 3", 7},
      {"(1 + @) * 3", 9},
      {"10 - @ - 3", 5},
      {"12 / @ / 3", 2},
      {"-@ ^ 2", -4},
      {"(-@) ^ 2", 4},
      {"@ ^ 3 ^ 2", 512},
      {"@ ** -1", 0.5},
      {"-7 % @ * 3", 3},
      {"+@ - -@", 4},
      {"1 + 1 == @", 1},
      {"@ < 3 == 1", 1},
      {"@ || 0 && 0", 1},
      {"!@ + 1", 1},
      {"@ >= 2 && @ <= 2 && @ != 3", 1},
      {"@ > 2 ? 10 : @ > 1 ? 20 : 30", 20},
      {"min(5, @, 3) + max(1, 0, @)", 4},
      {"clamp(@, 3, 4) + mix(@, 6, .25)", 6},
      {"round(@ + .5) + round(@ + 1.5)", 6},
      {"ceil(@ / 3) + floor(-@ / 3)", 0},
      {"log10(@ * 500) + log2(@ * 4) + sqrt(@ * 8)", 10},
      {"isnan(sqrt(-@)) + isnan(min(@, nan)) + isnan(max(nan, @)) + (@ < inf)", 4},
      {"floor(@ * pi * 1E2)", 628},
      {"ABS( -@ )\r\n\t* 25e-1 ;", 5},
  }));
  CAPTURE(formula);
  for (const char* operand : {"in", "In [ 0 ]", "2"}) {
    std::string text;
    for (const char c : formula) text += c == '@' ? operand : std::string{c};
    CHECK(value_at(2, text) == expected);
  }
}

TEST_CASE("powers and remainders are those of the C library, for every kind of operand", "[expression]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  constexpr float infinity = std::numeric_limits<float>::infinity(), nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> numbers{0,    1, -1, 2,   -2,   3,        -3,        0.1f, -0.7f,
                                   2.5f, 7, 17, -21, 1e9f, infinity, -infinity, nan};
  const Region table{0, 0, 0, std::ssize(numbers), std::ssize(numbers), 1};
  const Graph graph;
  const Node across = graph.source(make_image(table, scalar_data, [&](auto x, auto, auto, int) { return numbers[x]; }));
  const Node down = graph.source(make_image(table, scalar_data, [&](auto, auto y, auto, int) { return numbers[y]; }));

  const Image powers = backend.render(expression_of(across, "in ^ aux", {{"aux", down}}));
  CHECK(difference(powers, [&](auto x, auto y, auto, int) { return std::pow(numbers[x], numbers[y]); }) < 1e-5);
  for (const float exponent : numbers) {
    CAPTURE(exponent);
    const Image fixed = backend.render(expression_of(across, "in ^ " + std::to_string(exponent)));
    CHECK(difference(fixed, [&](auto x, auto, auto, int) { return std::pow(numbers[x], exponent); }) < 1e-5);
  }
  const Image remainders = backend.render(expression_of(across, "in % aux", {{"aux", down}}));
  CHECK(difference(remainders, [&](auto x, auto y, auto, int) {
          const float rest = std::fmod(numbers[x], numbers[y]);
          return rest != 0 && (rest < 0) != (numbers[y] < 0) ? rest + numbers[y] : rest;
        }) == 0);
  CHECK(value_at(4093, "in ^ 2") == 4093 * 4093);
  CHECK(value_at(4093, "(in * in) ^ 0.5") == 4093);
}

TEST_CASE("an expression reads three inputs and the position", "[expression]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Region volume{-3, 2, 1, 21, 5, 3};
  const Image in = random_image(volume, two_bands, 1), aux = random_image(volume, scalar_data, 2),
              aux2 = random_image({-3, 2, 0, 21, 5, 1}, two_bands, 3);
  const Graph graph;
  const Node node = expression_of(graph.source(in), "atan2(in, aux) * cos(x) + exp(aux2) * y - log(z + in[1])",
                                  {{"aux", graph.source(aux)}, {"aux2", graph.source(aux2)}});
  Report report;
  const Image result = backend.render(node, {.report = &report});
  CHECK(result.info().bounds == volume);
  CHECK(difference(result, [&](auto x, auto y, auto z, int c) {
          return std::atan2(sample(in, x, y, z, c), sample(aux, x, y, z, 0)) * std::cos(x) +
                 std::exp(sample(aux2, x, y, 0, c)) * y - std::log(z + sample(in, x, y, z, 1));
        }) < 1e-5);
  CHECK(report.kernel_launches == (backend.is_opencl() ? 1 : 0));
}

TEST_CASE("one formula keeps alpha, and several make a channel each", "[expression]") {
  const Channels pixel{1, 2, 4, 0.5};
  CHECK(pixel_from(rgba, pixel, "in * 2") == Channels{2, 4, 8, 0.5});
  CHECK(pixel_from(rgba, pixel, "in.g + in.a") == Channels{2.5, 2.5, 2.5, 0.5});
  CHECK(pixel_from(rgba, pixel, "in.b; in; in[0]") == Channels{4, 2, 1});
  CHECK(pixel_from(rgba, pixel, "0; 0; in; in / 2;") == Channels{0, 0, 4, 0.25});
  CHECK(pixel_from(rgba, pixel, "in.b; in") == Channels{4, 0.5});
  CHECK(pixel_from(rgb, {1, 2, 4}, "in.a") == Channels{1, 1, 1});
  CHECK(pixel_from(grey_alpha, {3, 0.5}, "in; in.g; in[1]") == Channels{3, 3, 0.5});
  CHECK(pixel_from(premultiplied_rgba, pixel, "in + 1") == Channels{3, 5, 9, 0.5});

  const Format four_bands{.colours = 4, .light = Light::data};
  CHECK(pixel_from(four_bands, pixel, "in * 2") == Channels{2, 4, 8, 1});
  CHECK(pixel_from(four_bands, pixel, "in[2] - in.a") == Channels{3.5});
  CHECK(pixel_from(four_bands, pixel, "in[3]; in") == Channels{0.5, 2});
  CHECK(pixel_from(scalar_data, {3}, "in; in * 2; 7") == Channels{3, 6, 7});
}

TEST_CASE("colour is linear light, and data keeps its numbers and its full scale", "[expression]") {
  const Image mid_grey = flat_image(formula_area, Format::grey8(), {128 / 255.0f});
  const double linear = std::pow((128 / 255.0 + 0.055) / 1.055, 2.4);
  CHECK(difference(cpu().render(expression_of(mid_grey, "in * 2")), [&](auto...) { return 2 * linear; }) < 1e-6);

  const Image scan = flat_image(formula_area, {.colours = 1, .light = Light::data, .type = SampleType::u16}, {40000});
  const Image doubled = cpu().render(expression_of(scan, "in * 2"));
  CHECK(values(doubled).front() == 80000);
  CHECK(full_scale_of(doubled.info()) == 65535);
  for (const char* mask : {"in > 100", "in > 100 ? 1 : 0"}) {
    CHECK(full_scale_of(cpu().engine().describe(expression_of(scan, mask))) == 1);
  }
}

TEST_CASE("the result has the bounds of the input, and another input is zero outside its own", "[expression]") {
  const Graph graph;
  const Image in = random_image(formula_area, grey);
  const Node patch = graph.source(flat_image({30, 0, 0, 50, 4, 1}, rgb, {1, 2, 3}));
  const Image result = cpu().render(expression_of(graph.source(in), "in + aux + aux.a * 10", {{"aux", patch}}));
  CHECK(result.info().bounds == formula_area);
  CHECK(result.info().format.channels() == 3);
  CHECK(difference(result, [&](auto x, auto y, auto z, int c) {
          return sample(in, x, y, z, 0) + (x >= 30 && y < 4 ? c + 11 : 0);
        }) < 1e-6);

  const Node deep = graph.source(random_image({0, 0, 0, 4, 4, 3}, scalar_data));
  const Node shallow = graph.source(random_image({0, 0, 0, 4, 4, 2}, scalar_data));
  CHECK(cpu().engine().describe(expression_of(patch, "in * aux", {{"aux", deep}})).bounds.depth == 3);
  CHECK_THROWS_WITH(cpu().render(expression_of(deep, "in - aux2", {{"aux2", shallow}})),
                    Mentions("aux2 (") && Mentions("does not cover"));

  Report report;
  cpu().render(expression_of(deep, "in", {{"aux", shallow}}), {.report = &report});
  REQUIRE(report.warnings.size() == 1);
  CHECK_THAT(report.warnings.front(), Mentions("aux is connected, but the formula does not read it"));
}

TEST_CASE("without an input an expression is a source", "[expression]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const Region box{-2, 3, 4, 9, 4, 3};
  const Image volume =
      backend.render(Graph{}.add("expression", {{"formula", "x + 10 * y + 100 * z"}}), {.region = box});
  CHECK(volume.info().format.is_data());
  CHECK(difference(volume, [](auto x, auto y, auto z, int) { return x + 10 * y + 100 * z; }) == 0);

  const Image picture = backend.render(Graph{}.add("expression", {{"formula", "x; y; 2"}}), {.region = formula_area});
  CHECK(picture.info().format == rgb);
  CHECK(difference(picture, [](auto x, auto y, auto, int c) { return c == 0 ? x : c == 1 ? y : 2; }) == 0);
}

TEST_CASE("a hundred operations fuse with their neighbours into one kernel", "[expression]") {
  const Image image = random_image(formula_area, rgba);
  const Node node = expression_of(Graph{}.source(image).then("invert-linear"), "in" + repeated_text(" + in * 0.5", 50));
  Report report;
  const Image result = backends().back().render(node.then("multiply", {{"value", 2}}), {.report = &report});
  CHECK(report.kernel_launches == 1);
  CHECK(difference(result, [&](auto x, auto y, auto z, int c) {
          return c == 3 ? sample(image, x, y, z, c) : 52 * (1 - sample(image, x, y, z, c));
        }) < 1e-5);
}

TEST_CASE("a mistake in a formula is refused with its column", "[expression]") {
  const auto [formula, column, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"", "column 1, at the end", "expected a number"},
      {"in + ", "column 5, at the end", "expected a number"},
      {"in + * 2", "column 6, at '* 2'", "expected a number"},
      {"2 in", "column 3", "expected an operator"},
      {"in * 0,5", "column 7", "decimals by '.'"},
      {"(in + 1", "column 8", "expected ')'"},
      {"in)", "column 3", "closes nothing"},
      {"in ? 1", "column 7", "expected ':'"},
      {"1 + sqr(in)", "column 5", "unknown function 'sqr'; did you mean 'sqrt'?"},
      {"in +\n  width", "line 2, column 3", "unknown name 'width'"},
      {"2 * clamp(in, 1)", "column 5", "clamp takes 3 arguments, not 2"},
      {"sin", "column 4", "expected '('"},
      {"in = 1", "column 4", "write '=='"},
      {"0 < in <= 1", "column 8", "do not chain"},
      {"in; }", "column 5", "'}' means nothing"},
      {"in \xc3\x97 2", "column 4", "ASCII"},
      {"1e999", "column 1", "out of range"},
      {"in.q", "column 4", "r, g, b or a"},
      {"1 + in[2]", "column 5", "in has only 2 channels"},
      {"1; 2; in", "column 7", "in has only 2 channels"},
      {"1;2;3;4;5", "column 9", "4 formulas"},
      {"in * aux2", "column 6", "nothing is connected to aux2"},
      {"in * aux", "column 6", "aux has 3 channels"},
  }));
  const Graph graph;
  const Node node = expression_of(graph.source(random_image(formula_area, two_bands)), formula,
                                  {{"aux", graph.source(random_image(formula_area, rgb))}});
  CHECK_THROWS_WITH(cpu().render(node), Mentions("expression: formula: " + column) && Mentions(cause));
}

TEST_CASE("a formula's length and nesting have limits", "[expression]") {
  CHECK(value_at(2, repeated_text("(", 256) + "in" + repeated_text(")", 256)) == 2);
  CHECK(value_at(2, "in" + repeated_text("+1", 8191)) == 8193);
  for (const char* opening : {"(", "-", "2^", "abs(", "1?1:"}) {
    CHECK_THROWS_WITH(value_at(2, repeated_text(opening, 4000) + "in"), Mentions("more than 256 levels"));
  }
  CHECK_THROWS_WITH(value_at(2, "in" + repeated_text("+1", 8192)), Mentions("up to 16384 characters"));
}

TEST_CASE("only formulas that are all masks make a mask, and no result counts as overshoot", "[expression]") {
  const Image scan = random_image(formula_area, scalar_data);
  const Node source =
      Graph{}.source(scan.pixels(), {.file_type = SampleType::u16, .full_scale = 4095, .overshoot = 0.25});
  const auto [formula, is_mask] = GENERATE(table<std::string, bool>(
      {{"in > 1; !in", true}, {"in > 1; in", false}, {"in > 1 ? 1000 : 0", false}, {"in > 1 ? in : 0", false}}));
  CAPTURE(formula);
  const Metadata metadata = cpu().engine().describe(expression_of(source, formula)).metadata;
  CHECK(metadata.full_scale == (is_mask ? 1 : 4095));
  CHECK(metadata.file_type == (is_mask ? SampleType::u8 : SampleType::u16));
  CHECK(metadata.overshoot == 0);
}

TEST_CASE("a picture's metadata and colour space are those of the main input", "[expression]") {
  // Its red and blue primaries are sRGB's blue and red.
  ColourSpace swapped;
  for (const std::size_t row : {0, 3, 6}) std::swap(swapped.to_xyz.at(row), swapped.to_xyz.at(row + 2));
  const Image in = random_image(formula_area, rgb, 1);
  const Image aux = random_image(formula_area, {.space = std::make_shared<const ColourSpace>(swapped)}, 2);
  const Graph graph;
  const Node photo = graph.source(in.pixels(), {.file_type = SampleType::u16, .text = {{"Title", "Dunes"}}});
  const Image result = cpu().render(expression_of(photo, "in + aux.r", {{"aux", graph.source(aux)}}));
  CHECK(difference(result, [&](auto x, auto y, auto z, int c) {
          return sample(in, x, y, z, c) + sample(aux, x, y, z, 2);
        }) < 1e-5);
  CHECK(result.info().metadata.file_type == SampleType::u16);
  CHECK(result.info().metadata.text.size() == 1);
}

TEST_CASE("a picture takes the slices of the volumes beside it, which must lie on one grid", "[expression]") {
  const Region slices{-3, 2, 5, 37, 5, 3};
  const Image picture = random_image(formula_area, scalar_data, 1), volume = random_image(slices, scalar_data, 2);
  const Graph graph;
  const auto with_spacings = [&](double first, double second) {
    const auto spaced = [&](double z) { return graph.source(volume.pixels(), {.spacing = std::array{1.0, 1.0, z}}); };
    return expression_of(graph.source(picture), "in + aux * aux2", {{"aux", spaced(first)}, {"aux2", spaced(second)}});
  };
  const Image result = cpu().render(with_spacings(2, 2));
  REQUIRE(result.info().bounds == slices);
  CHECK(difference(result, [&](auto x, auto y, auto z, int c) {
          return sample(picture, x, y, 0, c) + std::pow(sample(volume, x, y, z, c), 2);
        }) < 1e-6);
  CHECK_THROWS_WITH(cpu().render(with_spacings(2, 3)), Mentions("spacing"));
}

}  // namespace kiln::test
