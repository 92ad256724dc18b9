#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/plugins.hpp"

namespace kiln::test {

TEST_CASE("a format that opens its files by name works on files and on pipes", "[cli][plugin]") {
  Program kiln;
  const std::string plugin = " --plugin " + test_plugin("released").string();
  const auto file = kiln.folder.write("in.old", "OLD!\2\1\12\310");
  // The format declares no parameters, and appends the values of two that `save` has.
  CHECK(kiln("in.old" + plugin + " -- invert-gamma save path=out.old compression=lzw").status == 0);
  CHECK(read_file(kiln.folder / "out.old") == "OLD!\2\1\365\67 90 lzw");

  kiln.launcher = {"sh", "-c", R"(cat in.old | "$@" | cat)", "sh"};
  CHECK(kiln("- -o - --format old --quality 5" + plugin).out == read_file(file) + " 5 none");
}

TEST_CASE("help and graph files know the parameters of a plugin's format", "[cli][plugin]") {
  const Program kiln;
  const std::string plugin = " --plugin " + test_plugin("kinds").string();
  CHECK_THAT(kiln("ops save" + plugin).out, Mentions("For Dots: stores 0 for white."));
  kiln.folder.write("in.dots", "DOTS\2\1\12\310");
  kiln.folder.write("graph.xml", "<kiln><save path='out.dots' negative='true'/><load path='in.dots'/></kiln>");
  CHECK(kiln("graph.xml" + plugin).status == 0);
  CHECK(read_file(kiln.folder / "out.dots") == "DOTS\2\1\365\67");
  CHECK_THAT(kiln("graph.xml").err, Mentions("unknown parameter 'negative'"));
}

}  // namespace kiln::test
