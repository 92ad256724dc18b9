#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cmath>
#include <cstring>

namespace kiln::test {
namespace {

/// Converts on the backend's device: the crop changes nothing, but it has a place, and the conversion joins it.
Image converted_on(const Backend& backend, const Image& image, const Format& format) {
  return backend.render(Graph{}.source(image).then("crop"), {.format = format});
}

double srgb_to_linear(double v) { return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4); }

template <class Sample>
Image image_of(const std::vector<Sample>& samples, const Format& format) {
  Image image{{{0, 0, 0, static_cast<std::int64_t>(samples.size()) / format.channels(), 1, 1}, format}};
  std::memcpy(image.pixels().data, samples.data(), samples.size() * sizeof(Sample));
  return image;
}

template <class Sample>
std::vector<Sample> samples_in(const Image& image) {
  const auto* first = reinterpret_cast<const Sample*>(image.pixels().data);
  return {first, first + image.info().bounds.pixels() * image.info().format.channels()};
}

Format data_of(SampleType type) { return {.colours = 1, .light = Light::data, .type = type}; }

}  // namespace

TEST_CASE("every sRGB code decodes to its light, and encodes back to itself", "[conversion]") {
  const Backend backend = GENERATE(from_range(backends()));
  const auto [type, last] = GENERATE(table<SampleType, int>({{SampleType::u8, 255}, {SampleType::u16, 65535}}));
  CAPTURE(backend, last);
  const double top = last;
  const Format encoded{.colours = 1, .light = Light::encoded, .type = type};
  const Image codes = make_image({0, 0, 0, last + 1, 1, 1}, encoded, [&](auto x, auto, auto, int) { return x / top; });
  const Image light = converted_on(backend, codes, grey);
  CHECK(difference(light, [&](auto x, auto, auto, int) { return srgb_to_linear(x / top); }) < 1e-6);
  CHECK(difference(converted_on(backend, light, encoded), codes) == 0);
}

TEST_CASE("light is encoded to the nearest 8-bit code, with or without other channels beside it", "[conversion]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  // These lie just to each side of where two codes meet, and then outside the range.
  constexpr double margin = 0.002;
  std::vector<float> light;
  std::vector<std::uint8_t> codes;
  for (int code = 0; code < 255; ++code) {
    for (const int side : {0, 1}) {
      light.push_back(static_cast<float>(srgb_to_linear((code + 0.5 + (2 * side - 1) * margin) / 255)));
      codes.push_back(code + side);
    }
  }
  light.insert(light.end(), {-0.0f, -1, -HUGE_VALF, 1e-40f, 1, 1.5f, 1e30f, HUGE_VALF, 0});
  codes.insert(codes.end(), {0, 0, 0, 0, 255, 255, 255, 255, 0});
  CHECK(samples_in<std::uint8_t>(converted_on(backend, image_of(light, rgb), Format::rgb8())) == codes);

  for (std::size_t i = 0; i < codes.size(); i += 3) std::swap(codes[i], codes[i + 2]);
  CHECK(samples_in<std::uint8_t>(converted_on(backend, image_of(light, rgb), Format::bgr8())) == codes);
}

TEST_CASE("an op on each channel keeps the channels apart, in any order", "[conversion]") {
  const Backend backend = GENERATE(from_range(backends()));
  const ChannelOrder from = GENERATE(ChannelOrder::rgba, ChannelOrder::bgra);
  const ChannelOrder to = GENERATE(ChannelOrder::rgba, ChannelOrder::bgra);
  CAPTURE(backend, from, to);
  std::vector<float> given(3 * 301), expected(given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    given[i] = static_cast<float>(i) / 1024;
    expected[from == to ? i : i - i % 3 + 2 - i % 3] = (1 - given[i]) * given[i];
  }
  const Node source = Graph{}.source(image_of(given, {.order = from}));
  const Node product = source.then("invert-linear").then("multiply", {{"aux", source}});
  CHECK(samples_in<float>(backend.render(product, {.format = Format{.order = to}})) == expected);
}

TEST_CASE("alpha weighs colours alike in a conversion and among point ops", "[conversion]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto value = [](auto x, auto, auto, int c) { return c == 3 ? x % 7 / 6.0 : (x + c + 1) / 43.0; };
  const Image straight = make_image({0, 0, 0, 39, 1, 1}, rgba, value);
  const Image weighted = converted_on(backend, straight, premultiplied_rgba);
  CHECK(difference(weighted, [&](auto x, auto y, auto z, int c) {
          return value(x, y, z, c) * (c == 3 ? 1 : std::max(value(x, y, z, 3), 0x1p-16));
        }) < 1e-7);
  const Image back = converted_on(backend, weighted, rgba);
  CHECK(difference(back, straight) < 1e-6);

  const auto through_formula = [&](const Image& image, const Format& format) {
    return backend.render(Graph{}.source(image).then("multiply", {{"value", 1}}), {.format = format});
  };
  CHECK(difference(through_formula(straight, premultiplied_rgba), weighted) == 0);
  CHECK(difference(through_formula(weighted, rgba), back) == 0);
}

TEST_CASE("integers are rounded to even and clamped, and NaN is zero", "[conversion]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  std::vector<float> given{0.5f, 1.5f, 2.5f, -2.5f, -1e9f, 1e9f, std::nanf("")};
  given.resize(23, 7.49f);
  const auto stored = [&](SampleType type) {
    std::vector<float> back = values(converted_on(backend, image_of(given, scalar_data), data_of(type)));
    back.resize(8);
    return back;
  };
  CHECK(stored(SampleType::u8) == std::vector<float>{0, 2, 2, 0, 0, 255, 0, 7});
  CHECK(stored(SampleType::i16) == std::vector<float>{0, 2, 2, -2, -32768, 32767, 0, 7});
  CHECK(stored(SampleType::i32) == std::vector<float>{0, 2, 2, -2, -1e9f, 1e9f, 0, 7});
}

TEST_CASE("half floats keep every value, and round to nearest", "[conversion]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  std::vector<std::uint16_t> halves;
  for (std::uint16_t bits = 0; bits <= 0x7c00; ++bits) halves.push_back(bits);
  const Image floats = converted_on(backend, image_of(halves, data_of(SampleType::f16)), scalar_data);
  CHECK(difference(floats, [](auto x, auto, auto, int) {
          if (x == 0x7c00) return HUGE_VAL;
          return x < 1024 ? std::ldexp(x, -24) : std::ldexp(1024 + x % 1024, static_cast<int>(x / 1024) - 25);
        }) == 0);
  CHECK(samples_in<std::uint16_t>(converted_on(backend, floats, data_of(SampleType::f16))) == halves);

  const std::vector<float> between{1 + 0x1p-11f, 1 + 0x3p-11f, -65519, 65520, 0x3p-25f};
  CHECK(samples_in<std::uint16_t>(converted_on(backend, image_of(between, scalar_data), data_of(SampleType::f16))) ==
        std::vector<std::uint16_t>{0x3c00, 0x3c02, 0xfbff, 0x7c00, 2});
}

TEST_CASE("scaled data is read in its units", "[conversion]") {
  const Backend backend = GENERATE(from_range(backends()));
  Format scaled = data_of(SampleType::i16);
  scaled.scale = 0.5;
  scaled.offset = -1024;
  const Image raw = image_of<std::int16_t>({-2, 0, 4001}, scaled);
  CHECK(values(converted_on(backend, raw, scalar_data)) == std::vector<float>{-1025, -1024, 976.5f});
  CHECK(samples_in<std::int16_t>(converted_on(backend, raw, scaled)) == samples_in<std::int16_t>(raw));
}

TEST_CASE("a crop moves samples that no float could hold", "[conversion]") {
  const std::string device = GENERATE("cpu", "opencl");
  const Image large = image_of<std::int32_t>({1, 2147483647, -2147483647, 4}, data_of(SampleType::i32));
  const Node middle = Graph{}.source(large).then("crop", {{"x", 1}, {"width", 2}, {"height", 1}});
  CHECK(samples_in<std::int32_t>(Engine{{.device = device}}.render(middle, {.format = large.info().format})) ==
        std::vector{2147483647, -2147483647});
}

TEST_CASE("colour survives being premultiplied by zero", "[conversion]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Image given = image_of<float>({0.2f, 0.4f, 0.8f, 0, 0.2f, 0.4f, 0.8f, 0.5f}, rgba);
  const Image premultiplied = converted_on(backend, given, {.alpha = Alpha::premultiplied});
  CHECK(sample(premultiplied, 1, 0, 0, 2) == 0.4f);
  CHECK(difference(converted_on(backend, premultiplied, rgba), given) < 1e-6);
}

TEST_CASE("colours move between primaries, curves and grey", "[conversion]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image red = image_of<float>({1, 0, 0}, rgb);
  CHECK(values(converted_on(backend, red, grey)).front() == Approx(0.22248794));

  // Display P3 under D50, in which sRGB's red is known to be 0.8225, 0.0332, 0.0171.
  ColourSpace p3{.to_xyz = {0.5151f, 0.2920f, 0.1571f, 0.2412f, 0.6922f, 0.0666f, -0.0011f, 0.0419f, 0.7841f}};
  p3.curve = ToneCurve::power(2);
  const bool sampled = GENERATE(false, true);
  for (int i = 0; sampled && i < 1024; ++i) p3.curve.table.push_back(std::pow(i / 1023.0f, 2.0f));
  const Image in_p3 = converted_on(backend, red, {.light = Light::encoded, .space = std::make_shared<ColourSpace>(p3)});
  CHECK(difference(in_p3, [](auto, auto, auto, int c) {
          return std::sqrt(std::array{0.8225, 0.0332, 0.0171}.at(c));
        }) < 1e-3);
  CHECK(difference(converted_on(backend, in_p3, rgb), red) < 1e-5);
}

TEST_CASE("sRGB's curve is accurate in floats, whether or not a row has far brighter values", "[conversion]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto value = [](auto x, auto y, auto, int) { return y == 1 && x % 50 == 0 ? 4 + x / 500.0 : x / 1024.0; };
  const auto decode = [](double v) { return v < 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4); };
  const auto encode = [](double v) { return v < 0.0031308 ? v * 12.92 : 1.055 * std::pow(v, 1 / 2.4) - 0.055; };
  const Format bent{.colours = 1, .light = Light::encoded};
  const Region bounds{0, 0, 0, 4097, 2, 1};

  const Image decoded = converted_on(backend, make_image(bounds, bent, value), grey);
  CHECK(difference(decoded, [&](auto... at) { return decode(value(at...)); }) < 2e-6);
  const Image encoded = converted_on(backend, make_image(bounds, grey, value), bent);
  CHECK(difference(encoded, [&](auto... at) { return encode(value(at...)); }) < 2e-6);
  CHECK(values(encoded)[1001] == values(encoded)[4097 + 1001]);
}

TEST_CASE("a result that is written past the caches has the pixels of one that is not", "[conversion]") {
  // Over 32 MiB, in rows that start anywhere in a cache line.
  const Node source = Graph{}.source(random_image({0, 0, 0, 1001, 2101, 1}, rgba));
  for (const Node& node : {source, source.then("invert-linear"), source.then("motion-blur-linear"),
                           source.then("box-blur", {{"radius", 1}})}) {
    CAPTURE(node.op());
    const Image whole = cpu().render(node);
    for (const std::int64_t y : {0, 1500}) {
      CHECK(difference(cpu().render(node, {.region = {0, y, 0, 1001, 601, 1}}), whole) == 0);
    }
  }
}

TEST_CASE("encoded colour is encoded anew for a space that differs only in its curve", "[conversion]") {
  const auto with_gamma = [](float gamma) {
    return Format{.light = Light::encoded,
                  .space = std::make_shared<const ColourSpace>(ColourSpace{.curve = ToneCurve::power(gamma)})};
  };
  const Image image = random_image({0, 0, 0, 9, 2, 1}, with_gamma(3));
  const Image result = cpu().render(Graph{}.source(image), {.format = with_gamma(1.5f)});
  CHECK(difference(result, [&](auto... at) { return std::pow(sample(image, at...), 2); }) < 1e-5);
}

TEST_CASE("scaled data is written with its offset taken off before its scale", "[conversion]") {
  const Image image = make_image({0, 0, 0, 4, 1, 1}, scalar_data, [](auto x, auto...) { return 30 * x - 1000; });
  const Format scaled{.colours = 1, .light = Light::data, .type = SampleType::i16, .scale = 2, .offset = -1024};
  const Image result = cpu().render(Graph{}.source(image), {.format = scaled});
  const auto* stored = reinterpret_cast<const std::int16_t*>(result.pixels().data);
  CHECK(std::vector<int>(stored, stored + 4) == std::vector{12, 27, 42, 57});
}

}  // namespace kiln::test
