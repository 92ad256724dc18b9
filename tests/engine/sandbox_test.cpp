#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {
namespace {

namespace fs = std::filesystem;

/// The program, in a folder with the sandbox `box` and its neighbour `box2`. Each holds some files.
struct Confined {
  Confined() {
    for (const std::string name : {"box", "box2"}) {
      fs::create_directories(kiln.folder / name / "a/b");
      for (const char* file : {"/1.pgm", "/2.pgm"}) kiln.folder.write(name + file, "P2 1 1 255 7\n");
      kiln.folder.write(name + "/voxel.raw", "7");
      kiln.folder.write(name + "/dot.svg", "<svg width='1' height='1'/>");
    }
    link("box/away", "../box2");
    link("box/deep", "a/b");
  }

  void link(const char* name, const char* target) const { fs::create_symlink(target, kiln.folder / name); }

  void write_header(const std::string& data) const {
    kiln.folder.write("box/head.nhdr", "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 1 1 1\nencoding: raw\n" + data);
  }

  std::set<fs::path> tree() const { return {fs::recursive_directory_iterator{kiln.folder.path()}, {}}; }

  void allows(const std::string& arguments) const {
    const Outcome outcome = kiln("--sandbox box " + arguments);
    INFO(arguments << ": " << outcome.err);
    CHECK(outcome.status == 0);
  }

  void refuses(const std::string& arguments, const char* cause = "does not lead into the sandbox") const {
    CAPTURE(arguments);
    const std::set<fs::path> before = tree();
    const Outcome outcome = kiln("--sandbox box " + arguments);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, Mentions(cause));
    CHECK(outcome.out.empty());
    CHECK(tree() == before);
  }

  Program kiln;
};

}  // namespace

TEST_CASE("a sandbox allows whatever leads into it", "[sandbox]") {
  const Confined confined;
  confined.link("door", "box");
  confined.kiln.folder.write("graph.xml", "<gegl><load path='box/1.pgm'/></gegl>");
  confined.allows("graph.xml -o box/a/out.png --report report.json");
  confined.allows("door/deep/../../1.pgm -o box2/../box/deep/out.png");
  confined.allows("box/*.pgm -o box/slice{z}.png");
  confined.allows("box/*.pgm -o box/volume.nhdr");
  confined.allows("batch box/1.pgm -o box/new/{name}.png");
  confined.allows("info box/volume.nhdr");
  confined.allows("info file://" + (confined.kiln.folder / "box/dot.svg").string());
  confined.allows("info data:,P2%201%201%20255%207%0A");
  confined.allows("info box/1.pgm --sandbox door/");
  CHECK(exists(confined.kiln.folder / "box/a/b/out.png"));
  CHECK(exists(confined.kiln.folder / "box/slice1.png"));
  confined.refuses("info box/none.pgm", "No such file");
}

TEST_CASE("nothing is read from outside a sandbox", "[sandbox]") {
  const Confined confined;
  confined.link("box/3.pgm", "../box2/1.pgm");
  const std::string whole = confined.kiln.folder / "box2/1.pgm";
  for (const std::string& file : std::vector<std::string>{
           "box2/1.pgm", "box2/none.pgm", "box/../box2/1.pgm", whole, "file://" + whole, "box/3.pgm", "box/away/1.pgm",
           "box/away/../box2/1.pgm", "box2/*.pgm", "box/*.pgm", "box/aw*/1.pgm", "box/aw*/none*", "box2/dot.svg"}) {
    confined.refuses("info " + file);
  }
  confined.refuses("stats -- svg-load path=box2/dot.svg");
  confined.refuses("explain box/1.pgm -- layer src=box2/1.pgm");
  confined.refuses("box/1.pgm -o box/out.png -- convert-space path=box2/voxel.raw");
  confined.refuses("print box2/1.pgm -- gaussian-blur std-dev=0.1rel");
  confined.refuses("print box2/1.pgm --scale 2");
  confined.refuses("info -", "'-' is not a file");
}

TEST_CASE("a header cannot name data outside a sandbox", "[sandbox]") {
  const Confined confined;
  confined.write_header("data file: voxel.raw\n");
  confined.allows("info box/head.nhdr");
  for (const char* data :
       {"../box2/voxel.raw", "away/voxel.raw", "LIST\n../box2/voxel.raw", "../box%d/voxel.raw 2 2 1"}) {
    confined.write_header("data file: " + std::string{data} + "\n");
    CHECK(confined.kiln("box/head.nhdr -o free.npy --set input.data-folder=.").status == 0);
    confined.refuses("info box/head.nhdr");
    confined.refuses("info box/*.nhdr");
  }
}

TEST_CASE("nothing is written outside a sandbox", "[sandbox]") {
  const Confined confined;
  confined.link("box/dangling.png", "../box2/new.png");
  confined.link("box/loop.png", "loop.png");
  confined.link("box/slice1.png", "../box2/1.pgm");
  confined.link("box/volume.raw", "../box2/voxel.raw");
  for (const std::string file : {"out.png", "box2/1.pgm", "box/away/new.png", "box/dangling.png", "box/loop.png",
                                 "box/none/../away/new.png", "box/none/../deep/../../new.png"}) {
    confined.refuses("box/1.pgm -o " + file);
  }
  confined.refuses("box/*.pgm -o box/slice{z}.png");
  confined.refuses("box/*.pgm -o box{z}/../new.png");
  confined.refuses("box/*.pgm -o box/volume.nhdr");
  confined.refuses("box/1.pgm -o box/out.png -- png-save path=new.png");
  confined.refuses("batch box/1.pgm -o box2/new/{name}.png");
  confined.refuses("box/1.pgm -o -", "'-' is not a file");
  CHECK(read_file(confined.kiln.folder / "box2/1.pgm") == read_file(confined.kiln.folder / "box/1.pgm"));
  CHECK(read_file(confined.kiln.folder / "box2/voxel.raw") == "7");
}

TEST_CASE("an engine's sandbox must exist, and holds for a plan that is kept", "[sandbox]") {
  const Confined confined;
  const TemporaryFolder& folder = confined.kiln.folder;
  CHECK_THROWS_WITH(Engine({.sandbox = folder / "none"}), Mentions("none is not a folder"));
  CHECK_THROWS_WITH(Engine({.sandbox = folder / "box/1.pgm"}), Mentions("is not a folder"));

  const Graph graph;
  const Image frame = flat_image({0, 0, 0, 1, 1, 1}, grey, {0});
  const Node input = graph.source(frame), result = input.then("over", {{"aux", graph.load(folder / "box/1.pgm")}});
  input.rebind(frame);
  Engine engine{{.sandbox = folder / "box"}};
  engine.render(result);
  remove(folder / "box/1.pgm");
  confined.link("box/1.pgm", "../box2/1.pgm");
  CHECK_THROWS_WITH(engine.render(result), Mentions("load: ") && Mentions("does not lead into the sandbox"));
}

}  // namespace kiln::test
