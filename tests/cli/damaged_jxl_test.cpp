#include "tests/cli/program.hpp"
#include "tests/support/tools.hpp"

namespace kiln::test {

TEST_CASE("a damaged JPEG XL file ends the run with an error, and a sound one prints nothing", "[cli][jxl]") {
  const Program kiln;
  std::string pixels;
  for (int i = 0; i < 32 * 32; ++i) pixels += static_cast<char>(i * i / 7);
  kiln.folder.write("in.pgm", "P5 32 32 255\n" + pixels);
  run_tool(kiln.folder, "cjxl in.pgm whole.jxl -d 1 -e 3");
  kiln.folder.write("bad.jxl", read_file(kiln.folder / "whole.jxl").replace(40, 100, 100, 'x'));

  const Outcome outcome = kiln("bad.jxl -o out.png --device cpu");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Mentions("the JPEG XL file is damaged"));
  CHECK(!kiln.files().contains("out.png"));
  CHECK(kiln("whole.jxl -o out.png --device cpu").err.empty());
}

}  // namespace kiln::test
