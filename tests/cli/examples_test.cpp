#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln::test {

TEST_CASE("every example renders a picture, without a warning", "[cli]") {
  const Program kiln;
  copy(std::filesystem::path{KILN_EXAMPLES}, kiln.folder.path(), std::filesystem::copy_options::recursive);
  const auto names = kiln.files();
  REQUIRE(names.contains("nebula.xml"));
  for (const std::string& name : names) {
    if (!name.ends_with(".xml")) continue;
    CAPTURE(name);
    // A mip chain needs a file that holds levels.
    const std::string output =
        read_file(kiln.folder / name).find("mipmap") != std::string::npos ? "out.tif" : "out.jpg";
    const Outcome outcome = kiln(fmt::format("{} -o {}", name, output));
    CHECK(outcome.err.empty());
    REQUIRE(outcome.status == 0);
    const auto [darkest, brightest] = std::ranges::minmax(values(kiln.image(output)));
    CHECK(brightest - darkest > 0.5);
  }
}

TEST_CASE("the vessels example finds a bright voxel in a flat scan", "[cli][volume]") {
  const Program kiln;
  copy(std::filesystem::path{KILN_EXAMPLES} / "vessels", kiln.folder.path());
  const Image scan = make_image({0, 0, 0, 21, 21, 9}, scalar_data,
                                [](auto x, auto y, auto z, int) { return x == 12 && y == 9 && z == 4 ? 900 : 500; });
  cpu().engine().save(Graph{}.source(scan.pixels(), {.spacing = {{1, 1, 2}}}), kiln.folder / "phantom.nrrd");
  REQUIRE(kiln("vessels.xml -o out.png").status == 0);
  CHECK(sample(kiln.image("out.png"), 12, 9, 0, 0) == Approx(1));
  CHECK(sample(kiln.image("out.png"), 4, 9, 0, 0) == 0);
}

TEST_CASE("the nuclei example finds as many nuclei as were drawn, on both devices", "[cli][volume]") {
  Program kiln;
  copy(std::filesystem::path{KILN_EXAMPLES} / "nuclei", kiln.folder.path());
  // The shell draws the stack, and then becomes the program.
  kiln.launcher = {"sh", "-c", "./draw_stack.py && exec \"$@\"", "sh"};
  REQUIRE(kiln("--version").out.starts_with("Drew 60 nuclei"));
  kiln.launcher.clear();
  for (const std::string_view device : {"cpu", "opencl"}) {
    CAPTURE(device);
    const Outcome outcome = kiln(fmt::format("nuclei.xml --device {0} --set table.path={0}.csv", device));
    CHECK(outcome.err.empty());
    REQUIRE(outcome.status == 0);
    // The first line is the header.
    CHECK(std::ranges::count(read_file(kiln.folder / fmt::format("{}.csv", device)), '\n') == 1 + 60);
  }
}

}  // namespace kiln::test
