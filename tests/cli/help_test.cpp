// What a newcomer gets from `kiln help`, and from commands that are written as another tool's would be.

#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

#include <nlohmann/json.hpp>

#include <map>

namespace kiln::test {
namespace {

/// A program whose folder holds the 40x30 picture in.png.
struct Newcomer : Program {
  Newcomer() {
    cpu().engine().save(Graph{}.source(random_image({0, 0, 0, 40, 30}, Format::rgb8())), folder / "in.png");
  }
};

}  // namespace

TEST_CASE("help describes the program, a command or an op", "[cli]") {
  const Program kiln;
  const auto [asked, same] = GENERATE(table<std::string, std::string>({
      {"help", "--help"},
      {"help batch", "batch --help"},
      {"help resize", "ops resize"},
      {"help Gaussian Blur", "ops gaussian-blur"},
      {"resize --help", "ops resize"},
  }));
  const Outcome outcome = kiln(asked);
  CHECK(outcome.status == 0);
  CHECK(outcome.out == kiln(same).out);
}

TEST_CASE("help searches for any other word", "[cli]") {
  const Program kiln;
  CHECK_THAT(kiln("help blur").out, Mentions("gaussian-blur std-dev=") && Mentions("motion-blur-zoom"));
  CHECK_THAT(kiln("help watermark").out, Mentions("  place  "));
  CHECK_THAT(kiln("help quality").out, Mentions("--quality N") && Mentions("save quality="));
  CHECK_THAT(kiln("help webp").out, Mentions("read and write: .webp"));
  CHECK_THAT(kiln("help long flat shadow").out, Mentions("long-shadow") && !Mentions("dropshadow"));

  const Outcome misspelled = kiln("help reszie");
  CHECK(misspelled.status == 1);
  CHECK_THAT(misspelled.err, Mentions("did you mean 'resize'?"));
}

TEST_CASE("a file may have the name of a command", "[cli]") {
  const Newcomer kiln;
  copy_file(kiln.folder / "in.png", kiln.folder / "help");
  CHECK_THAT(kiln("help").out, Mentions("Usage:"));
  CHECK_THAT(kiln("info help").out, Mentions("40x30"));
  REQUIRE(kiln("help -o a.png").status == 0);
  CHECK(kiln.image("a.png").info().bounds.width == 40);
  CHECK(kiln("./help -- save path=b.png").status == 0);
}

TEST_CASE("formats lists what can be read and written", "[cli]") {
  const Program kiln;
  CHECK_THAT(kiln("formats").out, Mentions("read and write  .exr"));
  std::map<std::string, nlohmann::json> formats;
  for (const auto& format : nlohmann::json::parse(kiln("formats --json").out)) formats[format["name"]] = format;
  CHECK(formats.at("PNG")["writes"] == true);
  CHECK(formats.at("PGM")["reads"] == true);
  CHECK(formats.at("SVG")["reads"] == true);
  CHECK(formats.at("SVG")["writes"] == false);
  CHECK(formats.at("OpenEXR")["missing_package"].is_null());
}

TEST_CASE("another tool's command writes nothing, and is answered with one that works", "[cli]") {
  const auto [typed, meant, width] = GENERATE(table<std::string, std::string, int>({
      {"in.png out.jpg", "in.png -o out.jpg", 40},
      {"in.png -resize 50% out.jpg", "in.png -o out.jpg -- resize scale=0.5", 20},
      {"in.png -scale 50% -strip out.jpg", "in.png -o out.jpg --strip -- resize scale=0.5", 20},
      {"convert in.png -auto-orient -resize 20x20 -quality 80 out.jpg",
       "in.png -o out.jpg --quality 80 -- resize width=20 height=20 fit=inside", 20},
      {"in.png -crop 10x8+1+2 +repage -rotate 90 -negate out.jpg",
       "in.png -o out.jpg -- crop x=1 y=2 width=10 height=8 rotate-on-center degrees=-90 invert-gamma", 8},
      {"thumbnail in.png out.jpg 16", "in.png -o out.jpg -- resize width=16 height=16 fit=inside", 16},
      {"in.png -background red -extent 50x50 -flatten out.jpg",
       "in.png -o out.jpg --background red -- pad width=50 height=50 color=red flatten color=red", 50},
      {"flip in.png out.jpg horizontal", "in.png -o out.jpg -- flop", 40},
      {"in.png --width 10 -o out.jpg", "in.png -o out.jpg -- resize width=10", 10},
      {"in.png -o out.jpg resize width=10", "in.png -o out.jpg -- resize width=10", 10},
      {"in.png -- resize width=10 out.jpg", "in.png -o out.jpg -- resize width=10", 10},
      {"in.png -- resize width=10 -o out.jpg", "in.png -o out.jpg -- resize width=10", 10},
  }));
  const Newcomer kiln;
  const Outcome outcome = kiln(typed);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Mentions("; try: kiln " + meant + "\n"));
  CHECK(kiln.files() == std::set<std::string>{"in.png"});
  REQUIRE(kiln(meant).status == 0);
  CHECK(kiln.image("out.jpg").info().bounds.width == width);
}

TEST_CASE("a corrected command says what it would replace, and quotes names for the shell", "[cli]") {
  const Newcomer kiln;
  kiln.folder.write("it's.png", "old");
  CHECK_THAT(kiln("in.png it's.png").err,
             Mentions("if you mean to replace it's.png, try: kiln in.png -o 'it'\\''s.png'\n"));
  CHECK(read_file(kiln.folder / "it's.png") == "old");
}

TEST_CASE("a command that is understood only in part gets advice on its first wrong word", "[cli]") {
  const auto [typed, advice] = GENERATE(table<std::string, std::string>({
      {"in.png -modulate 100,120 out.jpg", "saturation scale="},
      {"in.png -gamma 2.2 out.jpg", "see 'kiln help gamma'"},
      {"in.png -opaque --format png", "unknown flag '-opaque'"},
      {"in.png a.png -append b.png", "join direction=down"},
      {"in.png -o out.png -s 512", "resize width=512 height=512 fit=inside"},
      {"in.png a.png b.png", "'kiln batch' takes many files"},
      {"identify in.png", "kiln info FILE"},
      {"-version", "did you mean '--version'?"},
      {"batch -o {name}.jpg in.png -quality 80", "did you mean '--quality'?"},
      {"batch -o {name}.jpg in.png resize width=10", "after '--'"},
  }));
  const Newcomer kiln;
  const Outcome outcome = kiln(typed);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Mentions(advice) && !Mentions("try:"));
  CHECK(kiln.files() == std::set<std::string>{"in.png"});
}

}  // namespace kiln::test
