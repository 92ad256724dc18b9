#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {
namespace {

/// A program whose folder holds two grey pictures, 30x20 and 10x40.
struct WithPictures : Program {
  WithPictures() {
    cpu().engine().save(Graph{}.source(flat_image({0, 0, 0, 30, 20, 1}, grey, {0.25})), folder / "wide.tif");
    cpu().engine().save(Graph{}.source(flat_image({0, 0, 0, 10, 40, 1}, grey, {0.25})), folder / "tall.tif");
  }

  std::string size_of(const std::string& name) const {
    return to_string(cpu().engine().describe(Graph{}.load(folder / name)).bounds);
  }
};

}  // namespace

TEST_CASE("a chain file without a loader runs on an image, and in a batch", "[cli]") {
  const WithPictures kiln;
  kiln.folder.write("style.gegl",
                    GENERATE("# It's a style.\nid=in color dst-in aux=[ ref=in ] crop width=4 height=0.5rel",
                             "invert crop width=4 height=0.5rel", "over aux=[ color ] crop width=4 height=0.5rel",
                             "load path=missing.png crop width=4 height=0.5rel"));
  CHECK(kiln("style.gegl wide.tif -o a.png").err.empty());
  CHECK(kiln("tall.tif style.gegl -o b.png").err.empty());
  CHECK(kiln("batch style.gegl -o {name}.png wide.tif tall.tif").status == 0);
  for (const char* name : {"a.png", "wide.png"}) CHECK(kiln.size_of(name) == "4x10");
  for (const char* name : {"b.png", "tall.png"}) CHECK(kiln.size_of(name) == "4x20");
}

TEST_CASE("rel in a file refers to the image that it loads, and a file that loads none asks for one", "[cli]") {
  const WithPictures kiln;
  kiln.folder.write("own.gegl", "load id=photo path=wide.tif crop width=4 height=0.5rel");
  CHECK_THAT(kiln("info own.gegl").out, Mentions("4x10"));
  CHECK_THAT(kiln("info own.gegl --set photo.path=tall.tif").out, Mentions("4x20"));
  kiln.folder.write("style.gegl", GENERATE("id=a invert", "box-blur radius=0.1rel"));
  CHECK_THAT(kiln("style.gegl -o a.png").err, Mentions("as in 'kiln style.gegl photo.png'"));
}

TEST_CASE("a result without edges is cut to the input, with a warning", "[cli]") {
  const WithPictures kiln;
  kiln.folder.write("style.gegl", GENERATE("id=in dst-over aux=[ checkerboard ]", "checkerboard"));
  CHECK_THAT(kiln("style.gegl wide.tif -o a.png").err, Mentions("warning") && Mentions("cut to the input"));
  CHECK(kiln.size_of("a.png") == "30x20");
  CHECK(kiln("style.gegl wide.tif -o b.png -- crop aux=[ ref=input ]").err.empty());
  CHECK(kiln("batch style.gegl -o {name}.png tall.tif").status == 0);
  CHECK(kiln.size_of("tall.png") == "10x40");
  CHECK(kiln("wide.tif -o c.png --roi 0,0,50,5 -- tile").err.empty());
  CHECK(kiln.size_of("c.png") == "50x5");
}

TEST_CASE("a chain in a file or a string can refer to its input without naming it", "[cli]") {
  const WithPictures kiln;
  const std::string chain = GENERATE("checkerboard", "dst-over aux=[ checkerboard ]", "ref=input tile") +
                            std::string{" crop aux=[ ref=input ]"};
  const bool is_in_string = GENERATE(false, true);
  kiln.folder.write("style.gegl", is_in_string ? "gegl string='" + chain + "'" : chain);
  CHECK(kiln("style.gegl wide.tif -o a.png").err.empty());
  CHECK(kiln.size_of("a.png") == "30x20");
  CHECK(kiln("batch style.gegl -o {name}.png tall.tif").status == 0);
  CHECK(kiln.size_of("tall.png") == "10x40");
}

TEST_CASE("a pasted chain may start with a byte order mark", "[cli]") {
  const WithPictures kiln;
  const std::string chain = "\xef\xbb\xbf# A style.\r\nid=1 over aux=[ref=1]\r\ncrop width=4 height=3\r\n";
  kiln.folder.write("style.gegl", "gegl string='" + chain + "'");
  CHECK(kiln("style.gegl wide.tif -o a.png").err.empty());
  CHECK(kiln.size_of("a.png") == "4x3");
}

TEST_CASE("a batch does not overwrite a file that a chain in a string loads", "[cli]") {
  const WithPictures kiln;
  kiln.folder.write("style.gegl", "gegl string='over aux=[ load path=wide.tif ]'");
  std::filesystem::copy(kiln.folder / "tall.tif", kiln.folder / "wide.tiff");
  CHECK(kiln("batch style.gegl -o {name}.tif wide.tiff").status != 0);
  CHECK(kiln.size_of("wide.tif") == "30x20");
}

}  // namespace kiln::test
