#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <future>
#include <numeric>

namespace kiln::test {
namespace {

Node lettered(const std::string& string, std::vector<Argument> more = {}) {
  std::vector<Argument> arguments{{"string", string}, {"font", "DejaVu Sans"}, {"size", 100}};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return Graph{}.add("text", arguments);
}

Region ink_of(const std::string& string, std::vector<Argument> more = {}) {
  return cpu().engine().describe(lettered(string, std::move(more))).bounds;
}

double area_of(const Node& text) {
  const std::vector<float> samples = values(cpu().render(text));
  // The ink is black, so only alpha adds to the sum.
  return std::accumulate(samples.begin(), samples.end(), 0.0);
}

std::vector<std::string> warnings_of(const Node& text) { return cpu().engine().explain(text).warnings; }

TEST_CASE("text has the bounds that GEGL gives it", "[text]") {
  CHECK(ink_of("H") == Region{9, 20, 0, 57, 73});
  CHECK(ink_of("HH").width == 132);
  CHECK(ink_of("H\\nH").height == 190);
  CHECK(ink_of("Hello", {{"size", 10}}).width == 26);
  CHECK(ink_of("H", {{"font", "DejaVu Sans 12"}}) == ink_of("H"));
  CHECK(ink_of(" \\n\\t").empty());
  CHECK(ink_of("H", {{"size", 0}}).empty());
}

TEST_CASE("text covers the area of its glyphs, in its colour", "[text]") {
  // In DejaVu Sans, whose em has 2048 units, the letter I is a rectangle of 202 by 1493.
  CHECK(area_of(lettered("I")) == Approx(202.0 * 1493 * (100.0 / 2048) * (100.0 / 2048)).epsilon(1e-3));
  const Image letter = cpu().render(lettered("I", {{"color", Colour{0.2f, 0.4f, 0.6f, 0.5f}}}), {.format = rgba});
  CHECK(sample(letter, 14, 50, 0, 1) == Approx(0.4));
  CHECK(sample(letter, 14, 50, 0, 3) == Approx(0.5));
}

TEST_CASE("text wraps and aligns", "[text]") {
  // An H advances by 75 pixels, and a line is 117 high.
  CHECK(ink_of("H H", {{"wrap", 100}}) == ink_of("H\nH"));
  CHECK(ink_of("HHH", {{"wrap", 100}}) == ink_of("HHH"));
  CHECK(ink_of("H", {{"wrap", 275}, {"alignment", 1}}).x == 109);
  CHECK(ink_of("H", {{"wrap", 275}, {"alignment", 2}}).x == 209);
  CHECK(ink_of("H", {{"vertical-wrap", 218}, {"vertical-alignment", 1}}).y == 70);
  CHECK(ink_of("H", {{"vertical-wrap", 17}, {"vertical-alignment", 2}}).y == -80);
}

TEST_CASE("text is never read as markup", "[text]") {
  CHECK(area_of(lettered("<b>")) == Approx(area_of(lettered("<")) + area_of(lettered("b")) + area_of(lettered(">"))));
  CHECK(ink_of("&amp;").width > 3 * ink_of("&").width);
  CHECK(ink_of("H\\") == ink_of("H\\\\"));
}

TEST_CASE("text is shaped", "[text]") {
  const auto same = [](const std::string& one, const std::string& other) {
    return values(cpu().render(lettered(one))) == values(cpu().render(lettered(other)));
  };
  // Hebrew runs from right to left, unless an override forbids it.
  const std::string left_to_right{'\xe2', '\x80', '\xad'};
  CHECK(same("\u05d0\u05d1", left_to_right + "\u05d1\u05d0"));
  // Lam and alef become one glyph.
  CHECK(same("\u0644\u0627", "\ufefb"));
  // No font has a q with an acute accent as one glyph.
  CHECK(ink_of("q\u0301").width == ink_of("q").width);
  CHECK(ink_of("q\u0301").y < ink_of("q").y);
}

TEST_CASE("translucent glyphs that overlap are no darker there", "[text]") {
  const std::vector<float> samples =
      values(cpu().render(lettered("H\u0336\u0338", {{"color", Colour{0, 0, 0, 0.5f}}})));
  CHECK(std::ranges::max(samples) == Approx(0.5).margin(1e-4));
}

TEST_CASE("a missing font is replaced, with a warning", "[text]") {
  const Node text = lettered("H", {{"font", "No Such Family Bold"}});
  CHECK(area_of(text) > 0);
  REQUIRE(warnings_of(text).size() == 1);
  CHECK_THAT(warnings_of(text)[0], Mentions("'No Such Family Bold' is not installed"));
  for (const char* font :
       {"Sans", "serif Italic", "Monospace", "dejavusans", "No Such Family,DejaVu Sans", "Bold", ""}) {
    CAPTURE(font);
    CHECK(warnings_of(lettered("H", {{"font", font}})).empty());
  }
}

TEST_CASE("a family's name may end in a word for a style", "[text]") {
  const auto in = [](const char* font) { return values(cpu().render(lettered("Hag", {{"font", font}}))); };
  // Fontconfig knows Times New Roman for a serif family, even where it is not installed.
  CHECK(in("Times New Roman") == in("Times New Roman,"));
  CHECK(in("Times New Roman Bold Italic") == in("Times New Roman, Bold Italic"));
  CHECK(in("DejaVu Serif Roman") == in("DejaVu Serif"));
  CHECK(in("DejaVu Sans Bold") == in("DejaVu Sans, Bold"));
}

TEST_CASE("a character that no font has becomes a box, with a warning", "[text]") {
  const Node text = lettered("\U000d1234");
  const Image box = cpu().render(text);
  const Region& bounds = box.info().bounds;
  CHECK(sample(box, bounds.x + 3, bounds.y + bounds.height / 2, 0, 3) == Approx(1));
  CHECK(sample(box, bounds.x + bounds.width / 2, bounds.y + bounds.height / 2, 0, 3) == Approx(0).margin(1e-6));
  REQUIRE(warnings_of(text).size() == 1);
  CHECK_THAT(warnings_of(text)[0], Mentions("U+D1234"));
}

TEST_CASE("text refuses what is not UTF-8, or too much", "[text]") {
  CHECK_THROWS_WITH(ink_of("caf\xe9"), Mentions("string is not text in UTF-8, from byte 4"));
  CHECK_THROWS_WITH(ink_of("caf\\351"), Mentions("UTF-8"));
  CHECK_THROWS_WITH(ink_of("H", {{"font", "\xff"}}), Mentions("font is not text in UTF-8"));
  CHECK_THROWS_WITH(ink_of("H", {{"font", std::string(1001, 'x')}}), Mentions("1000 bytes"));
  CHECK_THROWS_WITH(ink_of(std::string(16385, 'H')), Mentions("16384 characters"));
  std::string heaped = "H";
  for (int mark = 0; mark < 257; ++mark) heaped += "\u0301";
  CHECK_THROWS_WITH(ink_of(heaped), Mentions("256 combining marks"));
  CHECK_THROWS_WITH(ink_of(std::string(3000, 'H'), {{"size", 2048}}), Mentions("1000000 pixels"));
  CHECK_THROWS_WITH(ink_of("H" + std::string(3000, '\n') + "H", {{"size", 2048}}), Mentions("1000000 pixels"));
}

TEST_CASE("many threads can lay out text at once", "[text]") {
  std::vector<std::future<Region>> results(8);
  for (auto& result : results) {
    result = std::async(std::launch::async,
                        [] { return Engine{{.device = "cpu", .threads = 1}}.describe(lettered("H")).bounds; });
  }
  for (auto& result : results) CHECK(result.get() == Region{9, 20, 0, 57, 73});
}

}  // namespace
}  // namespace kiln::test
