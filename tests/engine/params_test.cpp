#include <kiln/engine/params.hpp>

#include "tests/support/catch.hpp"

namespace kiln::test {
namespace {

constexpr Param sample_params[]{
    {.name = "size-x", .initial = 1.5, .min = 0, .max = 10},
    {.name = "size-y", .initial = 1.5, .min = 0, .max = 5},
    {.name = "size", .sets = "size-x size-y"},
    {.name = "seed", .type = ParamType::integer, .initial = 0, .min = 0, .max = 4294967295.0},
    {.name = "clip", .type = ParamType::boolean, .initial = true},
    {.name = "space", .type = ParamType::choice, .initial = "native", .choices = "native CIE-Lab"},
    {.name = "ink", .type = ParamType::colour, .initial = "black"},
    {.name = "weights", .type = ParamType::numbers},
};

Params sample_with(std::string_view name, const Value& value) {
  Params params{sample_params};
  params.set(name, value);
  return params;
}

}  // namespace

TEST_CASE("parameters start at their initial values", "[params]") {
  const Params params{sample_params};
  CHECK(params.number("size-x") == 1.5);
  CHECK(params.boolean("clip"));
  CHECK(params.colour("ink") == Colour{0, 0, 0, 1});
  CHECK_FALSE(params.is_set("size-x"));
  CHECK_FALSE(params.has("weights"));
}

TEST_CASE("values are read as people type them", "[params]") {
  CHECK(sample_with("Size_X", " +.5\n").number("size-x") == 0.5);
  CHECK(sample_with("seed", "3.0").integer("seed") == 3);
  CHECK(sample_with("seed", "1e1").integer("seed") == 10);
  CHECK(sample_with("seed", "4294967295").integer("seed") == 4294967295);
  CHECK(sample_with("clip", " True ").boolean("clip"));
  CHECK_FALSE(sample_with("clip", "OFF").boolean("clip"));
  CHECK(sample_with("space", "cie lab").text("space") == "CIE-Lab");
  CHECK(sample_with("space", "cie_lab").choice<int>("space") == 1);
  CHECK(sample_with("weights", "1, 0\r\n-1 2e1").numbers("weights") == std::vector<double>{1, 0, -1, 20});
  CHECK(sample_with("weights", "1 0; 0,2").numbers("weights") == std::vector<double>{1, 0, 0, 2});
  CHECK(sample_with("weights", "0.5x0.5x2").numbers("weights") == std::vector<double>{0.5, 0.5, 2});
  CHECK(sample_with("ink", std::vector{0.25, 0.5, 1.0}).colour("ink") == Colour{0.25f, 0.5f, 1, 1});
}

TEST_CASE("a bad value is refused with its parameter and a remedy", "[params]") {
  CHECK_THROWS_WITH(sample_with("size-x", "0,5"), "size-x: '0,5' is not a number; write it with a point, as '0.5'");
  CHECK_THROWS_WITH(sample_with("size-x", 11), "size-x: 11 is out of range; it must be from 0 to 10");
  CHECK_THROWS_WITH(sample_with("seed", "2.9"), "seed: 2.9 is not a whole number; use 2 or 3");
  CHECK_THROWS_WITH(sample_with("clip", "2"), Mentions("neither true nor false"));
  CHECK_THROWS_WITH(sample_with("space", "nativ"), Mentions("did you mean 'native'?"));
  CHECK_THROWS_WITH(sample_with("sede", 1), "unknown parameter 'sede'; did you mean 'seed'?");
  CHECK_THROWS_WITH(sample_with("radius", 1), Mentions("use size-x, size-y, size"));
  CHECK_THROWS_WITH(sample_with("weights", "1 x"), Mentions("'x' is not a number"));
  for (const char* text : {"", "3px", "nan", "inf", "1e999", "0x2", "+-1"}) {
    CHECK_THROWS_WITH(sample_with("size-x", text), Mentions("is not a number"));
  }
}

TEST_CASE("a shorthand sets all of its parameters or none", "[params]") {
  Params params = sample_with("size", 4);
  CHECK_THROWS_WITH(params.set("size", 7), Mentions("size-y"));
  CHECK(params.number("size-x") == 4);
  CHECK(params.number("size-y") == 4);
}

TEST_CASE("a spelled value reads back exactly", "[params]") {
  CHECK(sample_with("size-x", sample_with("size-x", 0.1 + 0.2).spelled("size-x")).number("size-x") == 0.1 + 0.2);
  CHECK(sample_with("ink", sample_with("ink", "#12345678").spelled("ink")).colour("ink") == parse_colour("#12345678"));
  CHECK(sample_with("seed", 4294967295U).spelled("seed") == "4294967295");
  CHECK(sample_with("clip", false).spelled("clip") == "false");
}

TEST_CASE("a colour on a scale of 255 gets a warning", "[params]") {
  std::vector<std::string> warnings;
  Params params{sample_params};
  for (const char* text : {"rgb(1,0,0)", "rgb(2.5,0,0)", "rgb(255,128,0)"}) {
    params.set("ink", text, [&](const std::string& warning) { warnings.push_back(warning); });
  }
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings[0], Mentions("'#ff8000'"));
  CHECK(params.colour("ink").r == 255);
}

TEST_CASE("colours are read in GEGL's notations and by CSS name", "[params]") {
  CHECK(parse_colour("#808080").g == Approx(0.2158605));
  CHECK(parse_colour("#00000080").a == Approx(128 / 255.0));
  CHECK(parse_colour("#F80c") == parse_colour("#ff8800cc"));
  CHECK(parse_colour(" RebeccaPurple ") == parse_colour("#639"));
  CHECK(parse_colour("light grey") == parse_colour("#d3d3d3"));
  CHECK(parse_colour("none") == Colour{0, 0, 0, 0});
  CHECK(parse_colour("RGBA(0.5, 2, 0, 0.25)") == Colour{0.5f, 2, 0, 0.25f});
  CHECK(parse_colour("cmyk(20,50,0,10)").r == Approx(0.72));
  CHECK_THROWS_WITH(parse_colour("ornage"), Mentions("did you mean 'orange'?"));
  for (const char* text : {"", "#", "#12345", "#ggg", "rgb(1,2)", "rgb(0,5, 0, 0)", "rgb(50%,0,0)", "hsl(0,1,1)"}) {
    CHECK_THROWS_WITH(parse_colour(text), Mentions("is not a colour"));
  }
}

}  // namespace kiln::test
