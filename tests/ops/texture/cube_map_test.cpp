#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

namespace kiln::test {
namespace {

constexpr double half_turn = std::numbers::pi;
constexpr std::array face_inputs{"px", "nx", "py", "ny", "pz", "nz"};
const Format vector_data{.colours = 3, .light = Light::data};

/// Grey faces, whose bytes are `first` and the numbers after it.
Image numbered_faces(const Region& bounds, int first) {
  return make_image(bounds, Format::rgb8(), [=](auto, auto, std::int64_t z, int) { return (first + z) / 255.0; });
}

/// The byte in the middle of each layer.
std::vector<int> face_numbers(const Node& cubes, const Backend& backend = cpu()) {
  const Image image = backend.render(cubes, {.format = Format{.light = Light::encoded}});
  const Region& bounds = image.info().bounds;
  CHECK(image.info().metadata.cube);
  std::vector<int> numbers;
  for (std::int64_t z = 0; z < bounds.depth; ++z)
    numbers.push_back(static_cast<int>(std::lround(255 * sample(image, bounds.width / 2, bounds.height / 2, z, 1))));
  return numbers;
}

void save_as(const Node& image, const std::filesystem::path& file) {
  std::filesystem::create_directories(file.parent_path());
  image.then("save", {{"path", file}});
  cpu().engine().run(image.graph());
}

/// Saves face number n under the nth name, and loads them all by a pattern.
Node stack_of(const TemporaryFolder& folder, const std::vector<std::string>& names, const std::string& pattern = "*") {
  int number = 0;
  for (const std::string& name : names)
    save_as(Graph{}.source(numbered_faces({0, 0, 0, 4, 4, 1}, number++)), folder / (name + ".png"));
  return Graph{}.load(folder / (pattern + ".png"));
}

/// Each pixel holds its own direction. The middle is +z, the right half is +x and the top is +y.
Image panorama_of_directions(std::int64_t height) {
  return make_image({0, 0, 0, 2 * height, height, 1}, vector_data, [=](std::int64_t x, std::int64_t y, auto, int axis) {
    const double longitude = ((x + 0.5) / height - 1) * half_turn, from_top = (y + 0.5) / height * half_turn;
    const double outward = std::sin(from_top);
    return std::array{outward * std::sin(longitude), std::cos(from_top), outward * std::cos(longitude)}.at(axis);
  });
}

/// The sum of a cube's first channel over the exact solid angles of its texels.
double light_of_cube(const Image& cube) {
  const std::int64_t size = cube.info().bounds.width;
  const auto up_to = [&](std::int64_t x, std::int64_t y) {
    const double s = 2.0 * x / size - 1, t = 2.0 * y / size - 1;
    return std::atan2(s * t, std::hypot(s, t, 1.0));
  };
  double light = 0;
  for (std::int64_t y = 0; y < size; ++y) {
    for (std::int64_t x = 0; x < size; ++x) {
      const double solid_angle = up_to(x + 1, y + 1) - up_to(x, y + 1) - up_to(x + 1, y) + up_to(x, y);
      for (std::int64_t face = 0; face < 6; ++face) light += sample(cube, x, y, face, 0) * solid_angle;
    }
  }
  return light;
}

}  // namespace

TEST_CASE("cube-map orders files by the faces that they name", "[cube]") {
  using Names = std::vector<std::string>;
  const Names names =
      GENERATE(Names{"px", "nx", "py", "ny", "pz", "nz"},
               Names{"512px_PosX", "512px_NegX", "512px_PosY", "512px_NegY", "512px_PosZ", "512px_NegZ"},
               Names{"pos-x", "neg-x", "pos-y", "neg-y", "pos-z", "neg-z"},
               Names{"sky_+X", "sky_-X", "sky_+Y", "sky_-Y", "sky_+Z", "sky_-Z"},
               Names{"xpos", "xneg", "ypos", "yneg", "zpos", "zneg"},
               Names{"brightright", "brightleft", "brighttop", "brightbottom", "brightfront", "brightback"},
               Names{"4 Right", "3 Left", "5 Up", "6 Down", "1 Front", "2 Back"},
               Names{"face8", "face9", "face10", "face11", "face12", "face13"});
  CAPTURE(names);
  const TemporaryFolder folder;
  CHECK(face_numbers(stack_of(folder, names).then("cube-map")) == std::vector{0, 1, 2, 3, 4, 5});
}

TEST_CASE("cube-map finds the cubes of an array, however their files sort", "[cube]") {
  const bool faces_are_folders = GENERATE(false, true);
  std::vector<std::string> names;
  for (const std::string cube : {"day", "night"}) {
    for (const std::string face : face_inputs)
      names.push_back(faces_are_folders ? std::filesystem::path{face} / cube : std::filesystem::path{cube} / face);
  }
  const TemporaryFolder folder;
  const Node cubes = stack_of(folder, names, "*/*").then("resize", {{"width", 2}}).then("cube-map");
  CHECK(face_numbers(cubes) == std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
}

TEST_CASE("cube-map refuses to guess the order of other names", "[cube]") {
  const TemporaryFolder folder;
  const Node stack = stack_of(folder, {"rt", "lf", "up", "dn", "ft", "bk"});
  CHECK_THROWS_WITH(face_numbers(stack.then("cube-map")), Mentions("bk.png") && Mentions("cube-map order="));
  CHECK(face_numbers(stack.then("cube-map", {{"order", "-z,-y,+z,-x,+x,+y"}})) == std::vector{0, 1, 2, 3, 4, 5});
  CHECK_THROWS_WITH(face_numbers(stack.then("cube-map", {{"order", "px px py ny pz nz"}})), Mentions("each face once"));
}

TEST_CASE("cube-map takes faces by name", "[cube]") {
  const Graph graph;
  const auto face = [&](int number) { return graph.source(numbered_faces({number, -number, 0, 5, 5, 1}, number)); };
  std::vector<Argument> five;
  for (int number = 1; number < 6; ++number) five.emplace_back(face_inputs.at(number), face(number));
  CHECK_THROWS_WITH(face_numbers(graph.add("cube-map", five)), Mentions("nothing is connected to px"));
  for (const Backend& backend : backends())
    CHECK(face_numbers(face(9).then("cube-map", five), backend) == std::vector{9, 1, 2, 3, 4, 5});

  const Node stack = graph.source(numbered_faces({0, 0, 0, 5, 5, 6}, 10));
  const Node ground = graph.source(flat_image({0, 0, 0, 5, 5, 1}, grey, {1}));
  CHECK(face_numbers(stack.then("cube-map", {{"ny", ground}})) == std::vector{10, 11, 12, 255, 14, 15});
}

TEST_CASE("cube-map refuses faces that make no cube", "[cube]") {
  const Graph graph;
  const auto faces = [&](const Region& bounds) { return graph.source(numbered_faces(bounds, 0)); };
  CHECK_THROWS_WITH(face_numbers(faces({0, 0, 0, 5, 4, 6}).then("cube-map")), Mentions("square, but the input is 5x4"));
  CHECK_THROWS_WITH(face_numbers(faces({0, 0, 0, 8, 4, 1}).then("cube-map")), Mentions("panorama-to-cube"));
  CHECK_THROWS_WITH(face_numbers(faces({0, 0, 0, 4, 4, 7}).then("cube-map")), Mentions("has 7 pictures"));
  const Node cube = faces({0, 0, 0, 4, 4, 6});
  CHECK_THROWS_WITH(face_numbers(cube.then("cube-map", {{"py", faces({0, 0, 0, 5, 5, 1})}})), Mentions("py has 5x5"));
  const Node data = graph.source(random_image({0, 0, 0, 4, 4, 1}, scalar_data));
  CHECK_THROWS_WITH(face_numbers(cube.then("cube-map", {{"py", data}})), Mentions("the input has colour"));
}

TEST_CASE("a cube map stays one through ops and files, with its faces apart", "[cube]") {
  const std::string name = GENERATE("cubes.dds", "cubes.ktx2");
  const TemporaryFolder folder;
  const Node cubes = Graph{}.source(numbered_faces({0, 0, 0, 9, 9, 12}, 0)).then("cube-map");
  save_as(cubes.then("invert-gamma").then("resize", {{"width", 6}}).then("mipmap"), folder / name);
  for (const int level : {0, 1, 2}) {
    CHECK(face_numbers(Graph{}.add("load", {{"path", folder / name}, {"level", level}})) ==
          std::vector{255, 254, 253, 252, 251, 250, 249, 248, 247, 246, 245, 244});
  }
}

TEST_CASE("panorama-to-cube orients the faces as Vulkan's table does", "[cube]") {
  constexpr std::int64_t size = 16;
  const Image cube = cpu().render(Graph{}.source(panorama_of_directions(32)).then("panorama-to-cube"));
  REQUIRE(cube.info().bounds == Region{0, 0, 0, size, size, 6});
  // The table gives s and t as -z, -y for +x; z, -y for -x; x, z for +y; x, -z for -y; x, -y for +z; -x, -y for -z.
  CHECK(difference(cube, [](std::int64_t x, std::int64_t y, std::int64_t face, int axis) {
          const double s = (x + 0.5) * 2 / size - 1, t = (y + 0.5) * 2 / size - 1;
          const std::array<std::array<double, 3>, 6> rays{
              {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}}};
          return rays.at(face).at(axis) / std::hypot(s, t, 1.0);
        }) < 0.01);
}

TEST_CASE("panorama-to-cube has no seam at the back and no pinch at a pole when it enlarges", "[cube]") {
  const Image cube = cpu().render(Graph{}.source(panorama_of_directions(8)).then("panorama-to-cube", {{"size", 64}}));
  // Neighbours in the middle of a face are 1/32 of a radian apart.
  for (const std::int64_t face : {2, 3, 5})
    CHECK(std::abs(sample(cube, 32, 32, face, 0) - sample(cube, 31, 32, face, 0)) < 1.1 / 32);
}

TEST_CASE("panorama-to-cube keeps the light of a sun of one pixel at any size", "[cube]") {
  constexpr std::int64_t height = 64;
  const std::int64_t size = GENERATE(1, 2, 5, 32);
  const auto place = GENERATE(std::array{64, 32}, std::array{0, 20}, std::array{81, 18}, std::array{127, 60});
  CAPTURE(size, place);
  const Image sky = make_image({0, 0, 0, 2 * height, height, 1}, grey, [&](std::int64_t x, std::int64_t y, auto, int) {
    return x == place[0] && y == place[1] ? 1e5 : 0;
  });
  const double step = half_turn / height;
  const double light = 1e5 * step * (std::cos(place[1] * step) - std::cos((place[1] + 1) * step));
  const Image cube = cpu().render(Graph{}.source(sky).then("panorama-to-cube", {{"size", size}}));
  CHECK(light_of_cube(cube) == Approx(light).epsilon(0.05));
}

TEST_CASE("a stack of panoramas becomes an array of cubes, and comes back", "[cube]") {
  const Node cubes = Graph{}.source(numbered_faces({3, 1, 0, 16, 8, 2}, 100)).then("panorama-to-cube");
  CHECK(face_numbers(cubes) == std::vector{100, 100, 100, 100, 100, 100, 101, 101, 101, 101, 101, 101});
  const Image back = cpu().render(cubes.then("cube-to-panorama"), {.format = Format{.light = Light::encoded}});
  CHECK(back.info().bounds == Region{0, 0, 0, 16, 8, 2});
  CHECK_FALSE(back.info().metadata.cube);
  CHECK(difference(back, [](auto, auto, std::int64_t z, int) { return (100 + z) / 255.0; }) < 1e-5);
}

TEST_CASE("cube-to-panorama undoes panorama-to-cube", "[cube]") {
  const Image panorama = panorama_of_directions(64);
  const Node back = Graph{}.source(panorama).then("panorama-to-cube").then("cube-to-panorama");
  CHECK(difference(cpu().render(back), panorama) < 0.015);
}

}  // namespace kiln::test
