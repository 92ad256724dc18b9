#include "tests/cli/program.hpp"
#include "tests/ops/io/files.hpp"

namespace kiln::test {

TEST_CASE("- reads standard input and writes standard output", "[cli][pipes]") {
  Program kiln;
  const Image image = noise_image({.width = 40, .height = 30}, encoded(3));
  kiln.input = kiln.folder / "in.tif";
  save_image(image, kiln.input);

  const auto [flags, start] = GENERATE(table<std::string, std::string>(
      {{"", "\x89PNG"}, {" --format TIFF", "II*"}, {" -- over aux=[ load path=- ]", "\x89PNG"}}));
  const Outcome outcome = kiln("- -o - --device cpu" + flags);
  CHECK(outcome.err.empty());
  CHECK(outcome.out.starts_with(start));
  CHECK(kiln.files() == std::set<std::string>{"in.tif"});
  CHECK(same_samples(load_image(kiln.folder.write("out", outcome.out)), image));
}

TEST_CASE("a texture from standard input keeps its levels and blocks", "[cli][pipes]") {
  Program kiln;
  save_image(noise_image({.width = 16, .height = 8}, encoded(3)), kiln.folder / "in.png");
  REQUIRE(kiln("in.png -o chain.ktx2 --compression bc1 --device cpu -- mipmap").status == 0);
  kiln.input = kiln.folder / "chain.ktx2";
  CHECK(kiln("- -o - --format ktx2").out == read_file(kiln.input));
}

TEST_CASE("a run that fails writes nothing to standard output", "[cli][pipes]") {
  Program kiln;
  save_image(noise_image({.width = 64, .height = 900}, encoded(3)), kiln.folder / "whole.jpg");
  const auto whole = read_file(kiln.folder / "whole.jpg");
  kiln.input = kiln.folder.write("cut.jpg", whole.substr(0, whole.size() - 500));
  const Outcome outcome = kiln("- -o - --tile 16");
  CHECK(outcome.status == 1);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, Mentions("standard input") && Mentions("truncated"));
}

}  // namespace kiln::test
