#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::test {
namespace {

using Pair = std::array<double, 2>;
using Triple = std::array<double, 3>;

/// A node of zeros with this metadata.
Node described_as(const Region& bounds, const Metadata& metadata, const Format& format = scalar_data) {
  Image image{{bounds, format, metadata}};
  convert(flat_image(bounds, format, {0, 0, 0, 0}).pixels(), image.pixels());
  return Graph{}.source(image);
}

Metadata metadata_after(const Node& node) { return cpu().engine().describe(node).metadata; }

struct ChainStep {
  const char* op;
  std::vector<Argument> arguments{};
};

}  // namespace

TEST_CASE("every voxel keeps its place in the world and on the map", "[transform]") {
  // Each voxel holds its own place in the world, and its easting. Means and interpolation reproduce such ramps.
  const std::array<double, 12> to_world{0.3, -0.8, 0, 10, 0.4, 0.6, 0, -20, 0, 0, 2, 30};
  const std::array<double, 6> to_map{3, 1, 500, -1, -3, 400};
  const auto place = [](const Metadata& metadata, std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
    const Triple at{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)};
    if (channel == 3)
      return metadata.to_map.value()[0] * (at[0] + 0.5) + (*metadata.to_map)[1] * (at[1] + 0.5) + (*metadata.to_map)[2];
    const double* row = &metadata.to_world.value().at(4 * static_cast<std::size_t>(channel));
    return row[0] * at[0] + row[1] * at[1] + row[2] * at[2] + row[3];
  };
  Metadata metadata{.spacing = {{0.5, 1, 2}}, .to_world = to_world};
  metadata.to_map = to_map;
  const Image ramps = make_image({3, -5, 1, 24, 18, 6}, {.colours = 4, .light = Light::data},
                                 [&](auto x, auto y, auto z, int c) { return place(metadata, x, y, z, c); });

  const std::vector<std::vector<ChainStep>> chains{
      {{"translate", {{"x", 4}, {"y", -7}}}},
      {{"translate", {{"x", 0.25}}}},
      {{"translate", {{"x", 2.5}, {"y", -0.3}, {"sampler", "nearest"}}}},
      {{"reset-origin"}},
      {{"rotate", {{"degrees", 90}}}},
      {{"rotate-on-center", {{"degrees", 25}}}},
      {{"rotate", {{"degrees", 25}}}, {"nop"}, {"rotate", {{"degrees", 20}}}},
      {{"reflect", {{"y", 1}}}, {"shear", {{"x", 0.3}}}},
      {{"scale-ratio", {{"x", 0.5}, {"y", -1.5}}}},
      {{"scale-size", {{"x", 10}, {"y", 7}}}},
      {{"transform", {{"transform", "matrix(2,0,0,0,1,0,5,6,2)"}}}},
      {{"resize", {{"width", 48}, {"height", 27}, {"filter", "linear"}}}},
      {{"resize", {{"width", 9}, {"height", 9}, {"fit", "cover"}, {"filter", "box"}}}},
      {{"downsample", {{"axes", "xyz"}}}},
      {{"tile", {{"offset-x", 2}}}, {"crop", {{"x", 8}, {"y", 0}, {"width", 5}, {"height", 5}}}},
      {{"slice", {{"index", 4}}}}};
  const std::size_t chain = GENERATE_COPY(range(std::size_t{0}, chains.size()));
  CAPTURE(chain);
  Node node = Graph{}.source(ramps.pixels(), metadata);
  for (const ChainStep& step : chains[chain]) node = node.then(step.op, step.arguments);

  const auto [bounds, format, moved] = cpu().engine().describe(node);
  const std::int64_t x = bounds.x + bounds.width / 2, y = bounds.y + bounds.height / 2, z = bounds.back() - 1;
  const Image result = cpu().render(node);
  for (int c = 0; c < 4; ++c) CHECK(sample(result, x, y, z, c) == Approx(place(moved, x, y, z, c)).margin(1e-3));
  const std::array<double, 12>& matrix = moved.to_world.value();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    CHECK(moved.spacing.value()[axis] == Approx(std::hypot(matrix[axis], matrix[4 + axis], matrix[8 + axis])));
  }
}

TEST_CASE("the spacing follows a transform where there is no orientation", "[transform]") {
  const Node scan = described_as({0, 0, 0, 8, 6, 4}, {.spacing = {{0.5, 1, 2}}});
  CHECK(metadata_after(scan.then("scale-ratio", {{"x", 0.5}, {"y", 0.5}})).spacing == Triple{1, 2, 2});
  const Metadata turned = metadata_after(scan.then("rotate", {{"degrees", 90}}));
  CHECK(turned.spacing == Triple{1, 0.5, 2});
  CHECK_FALSE(turned.to_world);
}

TEST_CASE("the resolution and the pixel aspect turn with a picture, and scaling keeps them", "[transform]") {
  Metadata metadata{.resolution = {{300, 150}}};
  metadata.pixel_aspect = 0.5;
  const Node print = described_as({0, 0, 0, 40, 20, 1}, metadata, rgb);
  const auto shape = [&](const char* op, const std::vector<Argument>& arguments) {
    const Metadata moved = metadata_after(print.then(op, arguments));
    return Triple{moved.resolution.value()[0], moved.resolution.value()[1], moved.pixel_aspect};
  };
  CHECK(shape("rotate", {{"degrees", 90}}) == Triple{150, 300, 2});
  CHECK(shape("rotate", {{"degrees", 2}}) == Triple{300, 150, 0.5});
  CHECK(shape("resize", {{"width", 10}}) == Triple{300, 150, 0.5});
  CHECK(shape("scale-size", {{"x", 10}, {"y", 5}}) == Triple{300, 150, 0.5});
  CHECK(shape("downsample", {}) == Triple{300, 150, 0.5});
  // These make the pixels square.
  CHECK(shape("resize", {{"width", 40}, {"height", 40}}) == Triple{300, 300, 1});
  CHECK(shape("scale-size", {{"x", 20}, {"y", 20}}) == Triple{150, 150, 1});
  // A pyramid's levels print at one size.
  CHECK(cpu().engine().render_levels(print.then("mipmap")).at(1).info().metadata.resolution == Pair{150, 75});
}

TEST_CASE("the display window moves with the pixels until a crop ends it", "[transform]") {
  Metadata metadata;
  metadata.display_window = Region{0, 0, 0, 12, 8};
  const Node render = described_as({-2, -2, 0, 16, 12, 1}, metadata, rgb);
  const auto window = [&](const char* op, const std::vector<Argument>& arguments) {
    return metadata_after(render.then(op, arguments)).display_window;
  };
  CHECK(window("scale-ratio", {{"x", 0.5}, {"y", 2}}) == Region{0, 0, 0, 6, 16});
  CHECK(window("resize", {{"scale", 0.5}}) == Region{-1, -1, 0, 6, 4});
  CHECK(window("downsample", {}) == Region{-1, -1, 0, 6, 4});
  CHECK(window("resize", {{"width", 4}, {"height", 12}, {"fit", "cover"}}) == Region{-2, 0, 0, 4, 8});
  CHECK(window("rotate", {{"degrees", 90}}) == Region{0, -12, 0, 8, 12});
  CHECK(window("reset-origin", {}) == Region{2, 2, 0, 12, 8});
  CHECK(window("transform", {{"transform", "matrix(1,0,0.125,0,1,0,0,0,1)"}}) == Region{0, 0, 0, 5, 8});
  CHECK_FALSE(window("crop", {{"x", -2}, {"width", 5}, {"height", 5}}));
  CHECK_FALSE(window("tile", {}));

  // A watermark goes in the corner of what is seen.
  const Node dot = render.graph().source(flat_image({0, 0, 0, 1, 1, 1}, rgb, {1, 1, 1}));
  CHECK(sample(cpu().render(render.then("place", {{"aux", dot}})), 11, 7, 0, 0) == 1);
}

TEST_CASE("perspective drops the place in the world, and says so once", "[transform]") {
  Metadata metadata{.spacing = {{1, 1, 1}}, .to_world = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}}};
  metadata.to_map = {30, 0, 500000, 0, -30, 4000000};
  const Node leaning = described_as({0, 0, 0, 8, 8, 1}, metadata)
                           .then("transform", {{"transform", "matrix(1,0,.02,0,1,0,0,0,1)"}})
                           .then("translate", {{"x", 1}});
  const Metadata moved = metadata_after(leaning);
  CHECK_FALSE((moved.to_map || moved.to_world || moved.spacing));
  const std::vector<std::string> warnings = cpu().engine().explain(leaning).warnings;
  CHECK(std::ranges::count_if(warnings, [](const std::string& text) { return Mentions("GeoTIFF").match(text); }) == 1);
}

TEST_CASE("an image is a cube map while its faces are whole, square and upright", "[transform]") {
  Metadata metadata{.layered = true};
  metadata.cube = true;
  const Node cubes = described_as({0, 0, 0, 8, 8, 12}, metadata);
  const auto is_cube = [&](const char* op, const std::vector<Argument>& arguments) {
    return metadata_after(cubes.then(op, arguments)).cube;
  };
  CHECK(is_cube("resize", {{"width", 5}}));
  CHECK(is_cube("downsample", {}));
  CHECK(is_cube("scale-ratio", {{"x", 2}, {"y", 2}}));
  CHECK(is_cube("crop", {{"z", 6}}));
  CHECK_FALSE(is_cube("crop", {{"z", 1}, {"depth", 6}}));
  CHECK_FALSE(is_cube("crop", {{"width", 4}, {"height", 4}}));
  CHECK_FALSE(is_cube("resize", {{"width", 8}, {"height", 4}}));
  CHECK_FALSE(is_cube("rotate-on-center", {{"degrees", 90}}));
  CHECK_FALSE(is_cube("downsample", {{"axes", "xyz"}}));
  CHECK_FALSE(is_cube("slice", {}));
  CHECK_FALSE(is_cube("project", {}));
}

TEST_CASE("a cut across pages has no spacing", "[transform]") {
  Metadata metadata{.spacing = {{0.5, 0.5, 1}}};
  metadata.paged = true;
  const Node pages = described_as({0, 0, 0, 4, 4, 3}, metadata);
  CHECK(metadata_after(pages.then("slice")).spacing == Triple{0.5, 0.5, 1});
  const Metadata across = metadata_after(pages.then("slice", {{"axis", "x"}}));
  CHECK_FALSE((across.spacing || across.paged));
}

}  // namespace kiln::test
