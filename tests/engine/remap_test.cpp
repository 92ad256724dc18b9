#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"

#include <kiln/engine/remap_op.hpp>

#include <cmath>
#include <cstring>

namespace kiln::test {
namespace {

/// Its weights are multiples of 1/16, so that a model in doubles finds the same places.
struct Slant {
  static constexpr OpInfo info{.name = "test:slant", .summary = "An affine map."};
  static constexpr Param params[]{
      {.name = "sampler",
       .type = ParamType::choice,
       .initial = "linear",
       .choices = sampler_choices,
       .doc = "A sampler."},
      {.name = "edge", .type = ParamType::choice, .initial = "clamp", .choices = edge_choices, .doc = "An edge rule."},
      {.name = "scale", .initial = 1, .example = 2, .doc = "The step."},
      {.name = "averages", .type = ParamType::boolean, .initial = false, .doc = "As in the layout."},
      {.name = "volumetric", .type = ParamType::boolean, .initial = false, .doc = "As in the layout."}};

  template <class Number>
  static Position<Number> source(Position<Number> to, Number scale) {
    return Position<Number>{to.x * 0.875f - to.y * 0.3125f - 1.5f, to.x * 0.3125f + to.y * 0.875f - 2,
                            to.z * 0.75f + to.x * 0.0625f} *
           scale;
  }

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    return add_remap(
        node, remap_of<Slant>(),
        {.image = working_reading(node.input(), Light::linear, Alpha::premultiplied, given.choice<Edge>("edge")),
         .constants = constants_of(given.number("scale")),
         .sampler = given.choice<Sampler>("sampler"),
         .averages = given.boolean("averages"),
         .volumetric = given.boolean("volumetric")});
  }
};

/// It uses every function, with poles, jumps and NaN, so that each bound of the interval arithmetic counts.
struct Wild {
  static constexpr OpInfo info{.name = "test:wild", .summary = "A map that is hard to bound."};
  static constexpr Param params[]{
      {.name = "kind", .type = ParamType::integer, .initial = 0, .example = 1, .doc = "Which."}};
  static constexpr Sampler sampler = Sampler::nearest;

  template <class F>
  static Position<F> source(Position<F> to, Frame<F> frame, F kind) {
    const Position<F> d = to - frame.middle;
    const std::array<Position<F>, 7> moves{
        {{20 * sin(d.y * 0.11f), 20 * cos(d.x * 0.07f)},
         {12 * atan2(d.y, d.x), 9 * tan(d.x * 0.03f)},
         {sqrt(d.x * 9), 4 * log(d.y)},
         {exp(d.y * 0.06f), pow(d.x, d.y * -0.02f)},
         {200 / d.y, where(sqrt(d.y) >= 0, F{30}, -30)},
         {20 * asin(d.y / 40), 10 * acos(d.x / 60) - log2(exp2(d.y * 0.2f))},
         {7 * round(d.y / 9) - abs(d.x) / 2, min(7 * ceil(d.x / 9), sqrt(d.y)) + trunc(d.y / 3)}}};
    Position<F> from = to;
    for (int i = 0; i < std::ssize(moves); ++i) from = where(kind == i, to + moves.at(i), from);
    return from;
  }
};

/// It turns all three axes round, and moves along x by the frame's diameter.
struct TurnedOver {
  template <class F>
  static Position<F> source(Position<F> to, Frame<F> frame) {
    const Position<F> opposite = frame.middle + (frame.middle - to);
    return {opposite.x + 2 * frame.radius, opposite.y, opposite.z};
  }
};

/// The source's x is the map's value.
struct ColumnOfMap {
  static constexpr OpInfo info{.name = "test:columns", .summary = "Moves columns by a map.", .aux = Pad::required};
  static constexpr Param params[]{
      Slant::params[0], {.name = "has-seam", .type = ParamType::boolean, .initial = false, .doc = "As in the layout."}};

  template <class F>
  static Position<F> source(Rgba<F> map, Position<F> to) {
    return {map.r, to.y};
  }

  static Wire expand(Expansion& node) {
    return add_remap(node, remap_of<ColumnOfMap>(),
                     {.image = as_it_is(node.input(), Edge::loop),
                      .maps = {as_it_is(node.aux())},
                      .sampler = node.params().choice<Sampler>("sampler"),
                      .averages = true,
                      .copies_unmoved = true,
                      .has_seam = node.params().boolean("has-seam")});
  }
};

/// Remaps a row by a function of the column, which reaches the formula as a map.
Image by_columns(const Backend& backend, const Image& row, double (*column)(double x), const char* sampler,
                 bool has_seam = false) {
  const Graph graph;
  const Image map = make_image(row.info().bounds.grown(1, 1), scalar_data,
                               [&](auto x, auto...) { return column(static_cast<double>(x)); });
  return backend.render(graph.source(row).then(
      "test:columns", {{"aux", graph.source(map)}, {"sampler", sampler}, {"has-seam", has_seam}}));
}

const RegisterOp<ColumnOfMap> column_of_map;
const RegisterOp<Slant> slant;
const RegisterRemapOp<Wild> wild;

/// Mitchell and Netravali's kernel, and the tent and box that the other samplers use.
double weight_of(const std::string& sampler, double offset) {
  const double d = std::abs(offset), b = sampler == "cubic" ? 0.5 : 0, c = sampler == "cubic" ? 0.25 : 0.5;
  if (sampler == "nearest") return offset > -0.5 && offset <= 0.5 ? 1 : 0;
  if (sampler == "linear") return std::max(0.0, 1 - d);
  if (d < 1) return ((12 - 9 * b - 6 * c) * d * d * d + (-18 + 12 * b + 6 * c) * d * d + (6 - 2 * b)) / 6;
  return d < 2 ? ((-b - 6 * c) * d * d * d + (6 * b + 30 * c) * d * d - (12 * b + 48 * c) * d + (8 * b + 24 * c)) / 6
               : 0;
}

Pattern slant_model(const Image& image, const std::string& sampler, const std::string& edge, double scale,
                    bool volumetric) {
  return [=, in = extended(image, edge), box = image.info().bounds](auto x, auto y, auto z, int c) {
    auto [u, v, w] = Slant::source<double>(
        {static_cast<double>(x - box.x), static_cast<double>(y - box.y), static_cast<double>(z - box.z)}, scale);
    if (!volumetric) w = static_cast<double>(z - box.z);
    double sum = 0;
    const auto first = [](double place) { return static_cast<std::int64_t>(std::floor(place)) - 1; };
    for (std::int64_t k = first(w); k < first(w) + 4; ++k) {
      const double along_z = weight_of(volumetric ? sampler : "nearest", k - w);
      for (std::int64_t j = first(v); along_z != 0 && j < first(v) + 4; ++j) {
        for (std::int64_t i = first(u); i < first(u) + 4; ++i) {
          sum +=
              along_z * weight_of(sampler, j - v) * weight_of(sampler, i - u) * in(box.x + i, box.y + j, box.z + k, c);
        }
      }
    }
    return sum;
  };
}

}  // namespace

TEST_CASE("a remap samples where its formula says, under every edge rule", "[remap]") {
  const Backend backend = GENERATE(from_range(backends()));
  const auto [sampler, edge, format, scale, volumetric] =
      GENERATE(table<std::string, std::string, Format, double, bool>({
          {"nearest", "loop", rgb, 9, false},
          {"linear", "none", premultiplied_rgba, 1, false},
          {"linear", "mirror", scalar_data, 7, true},
          {"cubic", "white", {.colours = 2, .light = Light::data}, 2, false},
          {"catmull-rom", "clamp", rgb, 1, true},
      }));
  CAPTURE(backend, sampler, edge);
  const Image image = random_image({70000, -9, 2, 23, 11, 3}, format);
  const Node node = Graph{}.source(image).then(
      "test:slant", {{"sampler", sampler}, {"edge", edge}, {"scale", scale}, {"volumetric", volumetric}});
  CHECK(difference(backend.render(node, {.format = format}, 8), slant_model(image, sampler, edge, scale, volumetric)) <
        2e-6);
}

TEST_CASE("nohalo is exact on a ramp, and never overshoots a step", "[remap]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image image =
      make_image({0, 0, 0, 40, 40, 1}, {.colours = 2, .light = Light::data},
                 [](auto x, auto y, auto, int c) { return c == 0 ? 0.02 * x - 0.01 * y : (x / 3 + y / 4) % 2; });
  const Region inside{14, 6, 0, 12, 12, 1};
  const Image result =
      backend.render(Graph{}.source(image).then("test:slant", {{"sampler", "nohalo"}}), {.region = inside});
  CHECK(difference(result, [&](auto x, auto y, auto z, int c) {
          const Position<double> at = Slant::source<double>({static_cast<double>(x), static_cast<double>(y)}, 1);
          return c == 0 ? 0.02 * at.x - 0.01 * at.y : std::clamp(sample(result, x, y, z, c), 0.0f, 1.0f);
        }) < 1e-6);
}

TEST_CASE("under nohalo, a NaN spoils the places within one and a half pixels of it", "[remap]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Region inside{14, 6, 0, 12, 12, 1};
  const auto source = [](auto x, auto y) {
    return Slant::source<double>({static_cast<double>(x), static_cast<double>(y)}, 1);
  };
  const double hole_x = std::round(source(20, 12).x), hole_y = std::round(source(20, 12).y);
  const Image image =
      make_image({0, 0, 0, 40, 40, 1}, {.colours = 2, .light = Light::data},
                 [&](auto x, auto y, auto, int) { return x == hole_x && y == hole_y ? NAN : x * y % 7; });
  const Node node = Graph{}.source(image).then("test:slant", {{"sampler", "nohalo"}});
  const Image result = backend.render(node, {.region = inside}), on_cpu = cpu().render(node, {.region = inside});
  CHECK(
      difference(result, [&](auto x, auto y, auto z, int c) {
        const Position<double> at = source(x, y);
        const double away = std::max(std::abs(at.x - hole_x), std::abs(at.y - hole_y));
        return away < 1.49 ? NAN : away > 1.51 ? std::fmax(sample(on_cpu, x, y, z, c), -1) : sample(on_cpu, x, y, z, c);
      }) == 0);
}

TEST_CASE("a remap that averages shrinks fine stripes to grey", "[remap]") {
  const Backend backend = GENERATE(from_range(backends()));
  const bool averages = GENERATE(false, true);
  CAPTURE(backend, averages);
  const Image stripes = make_image({0, 0, 0, 24, 24, 1}, scalar_data, [](auto x, auto, auto, int) { return x % 2; });
  const Node node = Graph{}.source(stripes).then(
      "test:slant", {{"sampler", "catmull-rom"}, {"edge", "loop"}, {"scale", 6}, {"averages", averages}});
  const double moire = difference(backend.render(node), [](auto, auto, auto, int) { return 0.5; });
  CHECK((averages ? moire < 0.03 : moire == 0.5));
}

TEST_CASE("a linear remap averages a grid of up to four samples, spread by the steps of its map", "[remap]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image row = random_image({0, 0, 0, 400, 1, 1}, scalar_data);
  const Pattern in = extended(row, "loop");
  const auto mean_at = [&](const std::vector<int>& offsets, int step) {
    return [=](auto x, auto y, auto z, int c) {
      double sum = 0;
      for (const int offset : offsets) sum += in(step * x + offset, y, z, c);
      return sum / static_cast<double>(offsets.size());
    };
  };
  CHECK(difference(by_columns(
                       backend, row, [](double x) { return 3 * x; }, "linear"),
                   mean_at({-1, 0, 1}, 3)) < 1e-6);
  CHECK(difference(by_columns(
                       backend, row, [](double x) { return 80 * x; }, "linear"),
                   mean_at({-30, -10, 10, 30}, 80)) < 1e-6);
  // Where this map jumps back by the width, it does not reduce.
  const auto wrapping = [](double x) { return std::fmod(x + 100, 400); };
  CHECK(difference(by_columns(backend, row, wrapping, "linear", true), mean_at({100}, 1)) < 1e-6);
}

TEST_CASE("a remap can copy the pixels that it does not move", "[remap]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image row = random_image({0, 0, 0, 20, 1, 1}, scalar_data);
  const Image result = by_columns(
      backend, row, [](double x) { return x < 10 ? x : x + 1; }, "cubic");
  // At a whole position the soft cubic has the weights 1, 10 and 1 twelfths. Pixel 9 stays, but not at its own size.
  CHECK(difference(result, [in = extended(row, "loop")](auto x, auto y, auto z, int c) {
          const auto from = x < 10 ? x : x + 1;
          return x < 9 ? in(x, y, z, c) : (in(from - 1, y, z, c) + 10 * in(from, y, z, c) + in(from + 1, y, z, c)) / 12;
        }) < 1e-6);
}

TEST_CASE("each tile of a remap gets all that its formula reaches", "[remap]") {
  const int kind = GENERATE(0, 1, 2, 3, 4, 5, 6);
  CAPTURE(kind);
  const Image image = random_image({-30, 10, 0, 130, 90, 1}, scalar_data);
  const Node node = Graph{}.source(image).then("test:wild", {{"kind", kind}});
  const Image whole = cpu().render(node);
  CHECK(difference(image, whole) > 0.5);
  CHECK(difference(cpu().render(node, {}, 5), whole) == 0);
  CHECK(difference(backends().back().render(node, {}, 32), whole) == 0);
}

TEST_CASE("a part of a remap needs only the input around its sources", "[remap]") {
  const Graph graph;
  const Node source = graph.source(ImageInfo{{0, 0, 0, 20000, 20000, 1}, scalar_data}, {});
  const Region part{9000, 5000, 0, 100, 100, 1};
  const auto needed = cpu().engine().needs(source.then("test:wild"), source, {part}).front();
  REQUIRE(needed.size() == 1);
  CHECK(part.grown(24, 24).contains(needed.front()));
}

TEST_CASE("the nearest sampler keeps 32-bit labels", "[remap]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Format labels{.colours = 1, .light = Light::data, .type = SampleType::u32};
  const std::vector<std::uint32_t> ids{0x7f800001, 0xfffffffe, 16777217, 5};
  const Graph graph;
  const Node source = graph.source(ConstPixels::picture(ids.data(), 4, 1, labels));
  const Image moved = backend.render(source.then("test:slant", {{"sampler", "nearest"}}), {.format = labels});
  std::vector<std::uint32_t> found(4);
  std::memcpy(found.data(), moved.pixels().data, sizeof(std::uint32_t) * found.size());
  CHECK(found == std::vector{ids[0], ids[0], ids[0], ids[1]});
}

TEST_CASE("a remap refuses what it cannot do", "[remap]") {
  const Graph graph;
  CHECK_THROWS_WITH(cpu().engine().describe(graph.add("checkerboard").then("test:wild")), Mentions("crop that first"));
  const Node volume = graph.source(random_image({0, 0, 0, 2, 2, 2}, grey));
  CHECK_THROWS_WITH(cpu().render(volume.then("test:slant", {{"sampler", "nohalo"}, {"volumetric", true}})),
                    Mentions("along z"));
}

TEST_CASE("a volume's frame counts its depth, and a remap may have bounds of its own", "[remap]") {
  const Image image = random_image({3, -2, 5, 9, 7, 4}, scalar_data);
  const Region wider = image.info().bounds.grown(2, 1);
  const Image result = cpu().render(then_test_op(Graph{}.source(image), [wider](Expansion& node) {
    return add_remap(node, remap_of<TurnedOver>(),
                     {.image = as_it_is(node.input()), .volumetric = true, .bounds = wider});
  }));
  CHECK(result.info().bounds == wider);
  // The middle is at (7, 1, 6.5), and the shortest side is the depth.
  CHECK(difference(result, [in = extended(image, "none")](auto x, auto y, auto z, int c) {
          return in(14 - x + 4, 2 - y, 13 - z, c);
        }) < 1e-6);
}

TEST_CASE("a remap keeps the metadata, and states how far its sampler can overshoot", "[remap]") {
  const Image image = random_image({0, 0, 0, 4, 4, 4}, scalar_data);
  const Node source = Graph{}.source(image.pixels(), {.unit = "mm", .full_scale = 4095});
  const auto metadata_after = [&](const std::vector<Argument>& arguments) {
    return cpu().engine().describe(source.then("test:slant", arguments)).metadata;
  };
  CHECK(metadata_after({}).unit == "mm");
  CHECK(metadata_after({}).full_scale == 4095);
  CHECK(metadata_after({}).overshoot == 0);
  // Halfway between pixels the weights are -1, 9, 9 and -1 sixteenths. The overshoot is the sum of the negative
  // products.
  CHECK(metadata_after({{"sampler", "catmull-rom"}}).overshoot == Approx(2 * 18 * 2 / 256.0));
  CHECK(metadata_after({{"sampler", "catmull-rom"}, {"volumetric", true}}).overshoot ==
        Approx((3 * 18 * 18 * 2 + 8) / 4096.0));
}

TEST_CASE("a white edge around 32-bit labels is 1", "[remap]") {
  const Format labels{.colours = 1, .light = Light::data, .type = SampleType::u32};
  const Image image = make_image({0, 0, 0, 8, 8, 1}, labels, [](auto x, auto y, auto...) { return 2 + x + 8 * y; });
  const Node node = Graph{}.source(image).then("test:slant", {{"sampler", "nearest"}, {"edge", "white"}});
  const Image result = cpu().render(node);
  CHECK(sample(result, 0, 0, 0, 0) == 1);
  CHECK(sample(result, 5, 3, 0, 0) == 2 + 2 + 8 * 2);
}

}  // namespace kiln::test
