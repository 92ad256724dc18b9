#include "cli/law/law.hpp"
#include "tests/ops/io/files.hpp"

#include <fmt/format.h>

namespace kiln::test {
namespace {

using Codes = std::vector<float>;

/// A row of encoded pixels.
Node encoded_row(const Codes& codes, int channels = 3) {
  const Region row{.width = std::ssize(codes) / channels, .height = 1};
  return Graph{}.source(image_of(row, encoded(channels, SampleType::f32), codes));
}

void check_codes(const Node& node, const Codes& expected, const Backend& backend = cpu()) {
  const Codes found = values(backend.render(node, {.format = cpu().engine().describe(node).format}));
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) CHECK(found[i] == Approx(expected[i]).margin(2e-6));
}

Node curved(const Codes& greys, const std::string& points) {
  return encoded_row(greys, 1).then("curves", {{"rgb", points}});
}

/// A cube that is black but for three corners. Red is the second row, yellow the fourth and white the last.
constexpr const char* corner_rows = "0 0 0\n1 0 0\n0 0 0\n0 1 0\n0 0 0\n0 0 0\n0 0 0\n0 0 1\n";

class CubeFiles {
public:
  std::filesystem::path write(const std::string& text) const { return folder_.write("look.cube", text); }
  Node apply(const std::string& text, const Node& input) const { return input.then("lut", {{"path", write(text)}}); }

private:
  TemporaryFolder folder_;
};

}  // namespace

TEST_CASE("curves follows SciPy's PchipInterpolator", "[curves]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Codes inputs{0, 0.1, 0.25, 0.4, 0.65, 0.9, 1};
  check_codes(curved(inputs, "0,0 0.25,0.1 0.5,0.7 1,1"), {0, 0.0187429, 0.1, 0.4682286, 0.8404, 0.9852571, 1},
              backend);
  check_codes(curved(inputs, "0,0.2 0.3,0.9 0.5,0.9 0.8,0.1 1,0.3"),
              {0.2, 0.5474074, 0.8740741, 0.9, 0.5, 0.1383333, 0.3}, backend);
}

TEST_CASE("curves reads points in any order, with any separators", "[curves]") {
  const std::string points = GENERATE("1,1 0,0 0.5,0.6", "0/0 .5/.6 1/1", "(0, 0), (0.5, 0.6), (1, 1)",
                                      "0 0;5e-1 0.6;1 1", "[[0,0],[0.5,0.6],[0.5,0.6],[1,1]]", "0.5:0.6");
  CAPTURE(points);
  check_codes(curved({0, 0.25, 0.5, 1}, points), {0, 0.3275, 0.6, 1});
}

TEST_CASE("a point on a side is the end of a curve", "[curves]") {
  check_codes(curved({0.1, 0.35, 0.9}, "0.2,0 0.8,1"), {0, 0.25, 1});
  check_codes(curved({0.1, 0.35, 0.9}, "0.2,1 0.8,0"), {1, 0.75, 0});
  check_codes(curved({0, 0.5}, "0,0.2"), {0.2, 0.6});
  check_codes(curved({0.4, 0.9}, "0.8,1"), {0.5, 1});
}

TEST_CASE("curves says what is wrong with its points", "[curves]") {
  const auto refuses = [](const char* points, const char* cause) {
    CHECK_THROWS_WITH(cpu().render(curved({0}, points)), Mentions("rgb: ") && Mentions(cause));
  };
  refuses("0,0 128,153 255,255", "from 0 to 255, write '0,0 0.502,0.6 1,1'");
  refuses("0,-0.1 1,1", "-0.1 is outside 0 to 1");
  refuses("0,0 0.5 1,1", "the count of numbers is 5");
  refuses("0.5,0.2 0.5,0.6", "two points have the input 0.5");
  refuses("50%,60%", "'50%' is not a number");
}

TEST_CASE("a channel's curve comes before rgb, and alpha is left alone", "[curves]") {
  const Node half_clear = encoded_row({0.8, 0.5}, 2);
  check_codes(half_clear.then("curves", {{"rgb", "0,1 1,0"}}), {0.2, 0.5});
  check_codes(half_clear.then("curves", {{"rgb", "0,1 1,0"}, {"red", "0,0 1,0.5"}}), {0.6, 0.2, 0.2, 0.5});
}

TEST_CASE("curves keeps light outside 0 to 1, and takes data over its full scale", "[curves]") {
  check_codes(encoded_row({3, -0.25, 2}).then("curves", {{"blue", "0,0 1,0.5"}}), {3, -0.25, 1});
  const Node scan = Graph{}.source(image_of({.width = 2, .height = 1}, data_of(SampleType::u16), Words{1000, 65535}));
  CHECK(values(cpu().render(scan.then("curves", {{"rgb", "0,1 1,0"}}))) == Codes{64535, 0});

  const Image image = noise_image({0, 0, 0, 64, 64, 1}, encoded(4, SampleType::u16));
  CHECK(same_samples(cpu().render(Graph{}.source(image).then("curves"), {.format = image.info().format}), image));
}

TEST_CASE("lut interpolates in tetrahedra, with red changing fastest", "[lut]") {
  const Backend backend = GENERATE(from_range(backends()));
  // Where r > g > b, the corners red, yellow and white weigh r - g, g - b and b.
  const Node colours = encoded_row({0.9, 0.6, 0.2, 0.5, /**/ 0.2, 0.6, 0.9, 1, /**/ 2, -1, 0, 0}, 4);
  check_codes(CubeFiles{}.apply(std::string{"LUT_3D_SIZE 2\n"} + corner_rows, colours),
              {0.3, 0.4, 0.2, 0.5, /**/ 0, 0, 0.2, 1, /**/ 1, 0, 0, 0}, backend);
}

TEST_CASE("lut honours domains, shapers and video range", "[lut]") {
  const CubeFiles files;
  const std::string ramp = "LUT_1D_SIZE 3\n0 0 0\n0.2 0.2 0.2\n1 1 1\n", straight = "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n";
  check_codes(files.apply(ramp, encoded_row({-1, 0.25, 0.75, 2}, 1)), {0, 0.1, 0.6, 1});
  check_codes(files.apply("LUT_1D_INPUT_RANGE -1 3\n" + ramp, encoded_row({0, 2}, 1)), {0.1, 0.6});
  check_codes(files.apply("DOMAIN_MIN 0 0 0.5\nDOMAIN_MAX 1 2 1\n" + ramp, encoded_row({0.5}, 1)), {0.2, 0.1, 0});
  check_codes(files.apply("LUT_IN_VIDEO_RANGE\n" + straight, encoded_row({0, 1}, 1)), {64 / 1023.0, 940 / 1023.0});
  check_codes(files.apply("LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n" + straight, encoded_row({0.3}, 1)), {0.3});

  const std::string shaper =
      "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 4\n0 0 0\n4 4 4\n";
  check_codes(files.apply(shaper + corner_rows, encoded_row({1.8, 1.2, 0.4})), {0.3, 0.4, 0.2});
}

TEST_CASE("lut reads a file however an editor has saved it", "[lut]") {
  const std::string clean = "LUT_1D_SIZE 2\n0 0 0\n0.5 1 0.25\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : clean) utf16 += {letter, '\0'};
  const std::vector<std::string> spellings{
      "\xEF\xBB\xBFTITLE \"Look #2, 50%\"\r\n# By me\r\n\r\nLUT_1D_SIZE 2\r\n\r\n0 0 0\r\n0.5 1 0.25\r\n\r\n",
      "  lut_1d_size\t2 # two\r-0.0\t0.\t+0 \r# between\r5E-1  1.0e+00  .25",
      "LUT_1D_SIZE 2\nDOMAIN_MIN 0 0 0\nLUT_1D_INPUT_RANGE 0.0 1.0\n0, 0, 0\n0.5,1,0.25\n",
      "LUT_1D_SIZE 2\n0,0 0,0 0,0\n0,5 1 0,25\n",
      "VENDOR_ID 7\n" + clean,
      utf16};
  for (const std::string& text : spellings) {
    CAPTURE(text);
    check_codes(CubeFiles{}.apply(text, encoded_row({1, 0.5, 1})), {0.5, 0.5, 0.25});
  }
}

TEST_CASE("lut names the file, the line and the fault", "[lut]") {
  const auto refuses = [](const std::string& text, const char* cause) {
    CHECK_THROWS_WITH(cpu().render(CubeFiles{}.apply(text, encoded_row({0, 0, 0}))),
                      Mentions("look.cube: ") && Mentions(cause));
  };
  refuses("", "neither LUT_3D_SIZE nor LUT_1D_SIZE");
  refuses("# no size\r\n0 0 0\r\n", "line 2: expected LUT_3D_SIZE");
  refuses("LUT_3D_SIZE 177\n0 0 0\n\n", "line 2: the table ends after 1 of its 5545233 rows");
  refuses("LUT_3D_SIZE 256\n", "line 1: the size is 256, and must be a whole number from 2 to 177");
  refuses("LUT_1D_SIZE 2\n0 0 0\n1 1\n", "line 3: expected 3 numbers, and found 2");
  refuses("LUT_1D_SIZE 2\n0 0 0\nnan 1 1\n", "line 3: 'nan' is not a number");
  refuses("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1\n", "line 4: the header promises only 2 rows");
  refuses("LUT_1D_SIZE 2\nLUT_1D_SIZE 3\n", "line 2: this contradicts");
  refuses("LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n0 0 0\n1 1 1\n", "from 0 to 0, but must rise");
}

TEST_CASE("lut notices a changed file, and stays in the sandbox", "[lut]") {
  const CubeFiles files;
  const Node graded = files.apply("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n", encoded_row({1}, 1));
  Engine cached{{.device = "cpu", .cache = 1 << 20}};
  CHECK(samples<std::uint8_t>(cached.render(graded, {.format = Format::grey8()})) == Bytes{255});
  files.write("LUT_1D_SIZE 2\n0 0 0\n0.2 0.2 0.2\n");
  CHECK(samples<std::uint8_t>(cached.render(graded, {.format = Format::grey8()})) == Bytes{51});

  const TemporaryFolder elsewhere;
  Engine confined{{.device = "cpu", .sandbox = elsewhere.path()}};
  CHECK_THROWS_WITH(confined.render(graded), Mentions("sandbox"));
}

TEST_CASE("lut gives the same pixels on any backend, tiling and region", "[lut]") {
  std::string text = "LUT_1D_SIZE 3\nLUT_3D_SIZE 3\n0 0 0\n0.4 0.5 0.6\n1 1 1\n";
  for (int row = 0; row < 27; ++row) text += fmt::format("{} {} {}\n", row % 5 / 4.0, row % 7 / 6.0, row / 26.0);
  const CubeFiles files;
  law::Examiner examiner{law::backends({"opencl"})};
  const law::Verdict verdict = examiner.examine(find_op("lut"), {{"path", files.write(text)}});
  REQUIRE(verdict.trials > 0);
  for (const law::Finding& finding : verdict.findings) CHECK(finding.breach.empty());
}

}  // namespace kiln::test
