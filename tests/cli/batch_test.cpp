#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <thread>

namespace kiln::test {
namespace {

using Names = std::set<std::string>;

/// A program whose folder holds a.png, b.png and c.png, of 8, 12 and 16 rows.
struct Album : Program {
  Album() {
    std::int64_t height = 4;
    for (const char* name : {"a.png", "b.png", "c.png"}) {
      cpu().engine().save(Graph{}.source(random_image({0, 0, 0, 20, height += 4}, Format::rgb8())), folder / name);
    }
  }

  /// Saves a volume whose samples are all `value`.
  void add_volume(const std::string& name, std::int64_t depth, float value) const {
    const Image volume = flat_image({0, 0, 0, 6, 6, depth}, scalar_data, {value});
    cpu().engine().save(Graph{}.source(volume), folder / name, {{"type", "u8"}});
  }

  Names files_in(const std::string& subfolder) const {
    Names names;
    for (const auto& entry : std::filesystem::directory_iterator{folder / subfolder})
      names.insert(entry.path().filename());
    return names;
  }
};

}  // namespace

TEST_CASE("a batch gives each file what a run of its own would", "[cli]") {
  const Album kiln;
  const std::string chain = " -- gaussian-blur std-dev=2 crop width=0.5rel height=0.5rel";
  const Outcome outcome = kiln("batch -o out/new/{name}-small.{ext} a.png b.png c.png" + chain);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, Mentions("3 of 3 files done"));
  CHECK(kiln.files_in("out/new") == Names{"a-small.png", "b-small.png", "c-small.png"});
  REQUIRE(kiln("c.png -o alone.png" + chain).status == 0);
  CHECK(read_file(kiln.folder / "out/new/c-small.png") == read_file(kiln.folder / "alone.png"));
}

TEST_CASE("a batch's report says what became of each file, and where it ran", "[cli]") {
  const Album kiln;
  const std::string device = GENERATE("cpu", "opencl");
  kiln.folder.write("torn.png", "no picture");
  REQUIRE(kiln("batch -o out/{name}.png a.png").status == 0);
  const std::string call = "batch -o out/{name}.png --report logs/report.json --skip-existing --device " + device;
  CHECK(kiln(call + " torn.png a.png b.png -- invert").status == 1);

  const auto files = nlohmann::json::parse(read_file(kiln.folder / "logs/report.json")).at("files");
  REQUIRE(files.size() == 3);
  CHECK(files[0].at("input") == "torn.png");
  CHECK(files[0].at("status") == "failed");
  CHECK_THAT(files[0].at("error").get<std::string>(), Mentions("torn.png"));
  CHECK(files[1].at("status") == "skipped");
  CHECK(files[2].at("status") == "done");
  CHECK_THAT(files[2].at("device").get<std::string>(), Catch::StartsWith(device));
  CHECK(files[2].at("nodes").at(1).at("pixels") == 20 * 12);
  CHECK(kiln(call + " c.png").status == 0);
}

TEST_CASE("a batch's report replaces no picture", "[cli]") {
  const Album kiln;
  const std::string before = read_file(kiln.folder / "a.png");
  const std::string arguments = GENERATE("--report a.png a.png b.png", "--report a.png b.png c.png",
                                         "--report out/b.png b.png", "--report a.png b.png -- layer src=a.png");
  const Outcome outcome = kiln("batch -o out/{name}.png " + arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Mentions("--report"));
  CHECK(read_file(kiln.folder / "a.png") == before);
}

TEST_CASE("each file replaces the graph's input", "[cli]") {
  const Album kiln;
  kiln.folder.write(
      "graph.xml",
      GENERATE("<kiln><invert/><load path='missing.png'/></kiln>",
               "<kiln><invert/><nop id='input'/><checkerboard/></kiln>",
               "<kiln><invert/><expression formula='aux2'><input name='aux2'><nop "
               "id='input'/><color/></input></expression></kiln>",
               "<kiln><add><invert/><load id='input'/></add><multiply value='0'/><load path='a.png'/></kiln>"));
  REQUIRE(kiln("batch graph.xml -o out/{name}.png --roi 0,0,20,8 b.png").status == 0);
  REQUIRE(kiln("b.png -o alone.png --roi 0,0,20,8 -- invert").status == 0);
  CHECK(difference(kiln.image("out/b.png"), kiln.image("alone.png")) == 0);
}

TEST_CASE("the save nodes of a batch's graph take the fields too", "[cli]") {
  const Album kiln;
  kiln.folder.write("graph.xml", "<kiln><save path='out/{name}.jpg'/><save path='out/{name}.tif'/><load/></kiln>");
  CHECK(kiln("batch graph.xml a.png b.png").status == 0);
  CHECK(kiln.files_in("out") == Names{"a.jpg", "a.tif", "b.jpg", "b.tif"});
}

TEST_CASE("a batch reads a list as people save it", "[cli]") {
  using namespace std::string_literals;
  Album kiln;
  std::filesystem::rename(kiln.folder / "c.png", kiln.folder / "c [1].png");
  kiln.input = kiln.folder.write("list", GENERATE("a.png\nb.png\nc [1].png\n"s, "./a.png\0b.png\0c [1].png\0"s,
                                                  "\xef\xbb\xbf a.png \r\n\r\nb.png\r\n \r\nc [1].png"s));
  CHECK(kiln("batch -o out/{name}.png -- invert").status == 0);
  CHECK(kiln.files_in("out") == Names{"a.png", "b.png", "c [1].png"});
}

TEST_CASE("a bad file is reported, the rest go on, and --skip-existing resumes", "[cli]") {
  const Album kiln;
  const std::string whole = read_file(kiln.folder / "b.png");
  kiln.folder.write("b.png", whole.substr(0, whole.size() / 2));
  const Outcome first = kiln("batch -o out/{name}.png a.png b.png gone*.png c.png -- invert");
  CHECK(first.status == 1);
  CHECK_THAT(first.err, Mentions("kiln: b.png: ") && Mentions("kiln: gone*.png: No such file") &&
                            Mentions("2 of 4 files done") && Mentions("2 failed"));
  CHECK(kiln.files_in("out") == Names{"a.png", "c.png"});

  kiln.folder.write("b.png", whole);
  kiln.folder.write("out/a.png", "kept");
  const Outcome second = kiln("batch -o out/{name}.png --skip-existing a.png b.png c.png -- invert");
  CHECK(second.status == 0);
  CHECK_THAT(second.err, Mentions("1 of 3 files done") && Mentions("2 skipped"));
  CHECK(read_file(kiln.folder / "out/a.png") == "kept");
  CHECK(kiln.files_in("out").contains("b.png"));
}

TEST_CASE("a wrong batch is refused before anything runs", "[cli]") {
  const auto [arguments, status, message] = GENERATE(table<std::string, int, std::string>({
      {"-o out/{name}.png b.png a.png other/a.jpg", 2, "a.png and other/a.jpg would both write out/a.png"},
      {"-o out/all.png a.png b.png", 2, "tell them apart with {name}"},
      {"-o {name}2.png a.png a2.png", 2, "a.png would write over another input, a2.png"},
      {"-o out/{nmae}.png a.png", 2, "no field {nmae}"},
      {"-o - a.png", 2, "a batch writes files"},
      {"-o out/{name}.png", 2, "there are no files"},
      {"a.png -- invert", 2, "nothing would be saved"},
      {"-o out/{name}.png a.png b.png -- invrt", 1, "invrt"},
      {"-o out/{name}.png -x <kiln><color/></kiln> a.png", 1, "no input to replace"},
  }));
  const Album kiln;
  const Outcome outcome = kiln("batch " + arguments);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, Mentions(message));
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  CHECK(kiln.files() == Names{"a.png", "b.png", "c.png"});
}

TEST_CASE("{folder} does not lead out of the output folder", "[cli]") {
  const Album kiln;
  create_directories(kiln.folder / "photos");
  create_directories(kiln.folder / "work");
  copy_file(kiln.folder / "a.png", kiln.folder / "photos/p.png");
  Program inside;
  inside.launcher = {"env", "--chdir", kiln.folder / "work"};
  REQUIRE(inside("batch -o ../small/{folder}/{name}.png ../photos/p.png ../work/../b.png -- invert").status == 0);
  CHECK(read_file(kiln.folder / "photos/p.png") == read_file(kiln.folder / "a.png"));
  CHECK(kiln.files_in("small") == Names{"b.png", "photos"});
  CHECK(kiln.files_in("small/photos") == Names{"p.png"});

  // At the start of a pattern it is the input's own folder.
  REQUIRE(inside("batch -o {folder}/{name}.jpg ../photos/p.png").status == 0);
  CHECK(kiln.files_in("photos") == Names{"p.jpg", "p.png"});
}

TEST_CASE("a pattern that spells each input's name replaces the inputs", "[cli]") {
  const Album kiln;
  REQUIRE(kiln("b.png -o alone.png -- invert").status == 0);
  const std::string pattern = GENERATE("{folder}/{name}.{ext}", "{name}.png", "./{name}.{ext}");
  REQUIRE(kiln("batch -o " + pattern + " ./a.png b.png -- invert").status == 0);
  CHECK(difference(kiln.image("b.png"), kiln.image("alone.png")) == 0);
}

TEST_CASE("a batch that would lose a file is refused", "[cli]") {
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"-o a.png b.png", "a batch needs a pattern"},
      {"-o here/{name}.png a.png", "a.png would be replaced by its own output"},
      {"-o new/../here/{name}.png a.png", "a.png would be replaced by its own output"},
      {"-o {name}.png a.png s.nii", "a.png would be replaced by its own output"},
      {"-o {name}.png a.png --skip-existing", "--skip-existing cannot tell"},
      {"-o {name}.png a.png b.png -- over aux=[ load path=here/b.png ]", "here/b.png, which the graph reads"},
      {"-o {name}.png a.png b.png -- layer src=b.png", "b.png, which the graph reads"},
      {"-o {name}.png a.png -- add aux=[ load path=?.png ]", "the graph reads"},
      {"-o {name}-new.png a.png -- add aux=[ load path=*-new.png ]", "the graph reads *-new.png"},
      {"-o {name}.raw --format png v.png -- add aux=[ load path=v.nhdr ]", "v.raw, which the graph reads"},
      {"a.xml -o {name}.xml --format png a.png", "a.xml, which the graph reads"},
      {"-o {name}{z}.png s.nii s1.nii", "could both write s10.png"},
      {"-o {z}{name}.png s.nii 1s.nii", "could both write 11s.png"},
      {"-o {name}{z}.png s.nii s3.png", "could"},
  }));
  const Album kiln;
  create_directory_symlink(".", kiln.folder / "here");
  kiln.folder.write("a.xml", "<kiln><load/></kiln>");
  kiln.add_volume("s.nii", 12, 1);
  kiln.add_volume("v.nhdr", 1, 1);
  const Names before = kiln.files();
  const std::string a = read_file(kiln.folder / "a.png"), b = read_file(kiln.folder / "b.png");

  const Outcome outcome = kiln("batch " + arguments);
  CAPTURE(arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Mentions(message));
  CHECK(kiln.files() == before);
  CHECK(read_file(kiln.folder / "a.png") == a);
  CHECK(read_file(kiln.folder / "b.png") == b);
}

TEST_CASE("padded numbers keep two sets apart for as long as they fit", "[cli]") {
  const Album kiln;
  kiln.add_volume("s1.nii", 2, 2);
  kiln.add_volume("s.nii", 1001, 1);
  CHECK_THAT(kiln("batch -o out/{name}{z:03}.png s.nii s1.nii").err, Mentions("could both write out/s1000.png"));
  kiln.add_volume("s.nii", 2, 1);
  CHECK(kiln("batch -o out/{name}{z:03}.png s.nii s1.nii").status == 0);
  CHECK(kiln.files_in("out") == Names{"s000.png", "s001.png", "s1000.png", "s1001.png"});
}

TEST_CASE("an input's name stays text in its output's name", "[cli]") {
  const Album kiln;
  create_directories(kiln.folder / "{level}");
  const Names names{"a{z}.png", "a{{z:02}}.png", "{name}.png", "*.png", "a[0-9].png"};
  std::string arguments = "batch -o out/{folder}/{name}.png --skip-existing";
  for (const std::string& name : names) {
    copy_file(kiln.folder / "a.png", kiln.folder / "{level}" / name);
    arguments += " {level}/" + name;
  }
  CHECK(kiln(arguments).status == 0);
  CHECK(kiln.files_in("out/{level}") == names);
  CHECK_THAT(kiln(arguments).err, Mentions("5 skipped"));
}

TEST_CASE("--skip-existing does not take an empty file for an output", "[cli]") {
  const Album kiln;
  kiln.folder.write("a.jpg", "");
  CHECK_THAT(kiln("batch -o {name}.jpg --skip-existing a.png").err, Mentions("1 of 1 files done"));
}

TEST_CASE("a chain's file is looked for beside each input, as in a single run", "[cli]") {
  const Album kiln;
  for (const char* name : {"near", "far"}) create_directories(kiln.folder / name);
  kiln.add_volume("near/in.nii", 1, 1);
  kiln.add_volume("far/in.nii", 1, 1);
  kiln.add_volume("near/dark.nii", 1, 10);
  kiln.add_volume("dark.nii", 1, 100);
  REQUIRE(kiln("batch -o {folder}.nii near/in.nii far/in.nii -- add aux=[ load path=dark.nii ]").status == 0);
  CHECK(sample(kiln.image("near.nii"), 0, 0, 0, 0) == 11);
  CHECK(sample(kiln.image("far.nii"), 0, 0, 0, 0) == 101);
}

TEST_CASE("a file that is too large for its share of the budget gets all of it", "[cli]") {
  const Album kiln;
  // One forced tile of 1800 x 1800 RGB floats is 37 MiB.
  const std::string call = "batch -o out/{name}.jpg --tile 1800 --memory ";
  const std::string rest =
      " a.png b.png -- tile crop width=1800 height=1800 gaussian-blur std-dev=1 gaussian-blur std-dev=1";
  CHECK_THAT(kiln(call + "32M" + rest).err, Mentions("needs --memory"));
  CHECK(kiln(call + "64M" + rest).status == 0);
}

TEST_CASE("a batch gives a repeated warning once, with a count, and its report keeps them all", "[cli]") {
  const Album kiln;
  for (const char* name : {"d.png", "e.png"}) copy_file(kiln.folder / "a.png", kiln.folder / name);
  const std::string fade = " -- opacity value=0.5", cause = "the format has no alpha";
  const Outcome outcome =
      kiln("batch -o out/{name}.jpg e.png d.png c.png b.png a.png x.png y.png --report r.json" + fade);
  CHECK_THAT(outcome.err, Mentions("warning: 5 files (a.png, b.png, c.png, ...): save: out/{name}.jpg: " + cause));
  CHECK(outcome.err.find(cause) == outcome.err.rfind(cause));
  CHECK_THAT(outcome.err, Mentions("kiln: x.png: ") && Mentions("kiln: y.png: "));
  const auto report = nlohmann::json::parse(read_file(kiln.folder / "r.json"));
  CHECK_THAT(report["files"][0]["warnings"][0].get<std::string>(), Mentions("out/e.jpg: " + cause));

  CHECK_THAT(kiln("batch -o out/{name}.jpg a.png" + fade).err, Mentions("warning: a.png: save: out/a.jpg: " + cause));
}

TEST_CASE("a batch that is stopped still gives the warnings of the files that it did", "[cli]") {
  const Album kiln;
  // Its height makes the result 60000 pixels a side, which takes long enough to be stopped.
  cpu().engine().save(Graph{}.source(random_image({0, 0, 0, 1, 60'000}, Format::rgb8())), kiln.folder / "tall.png");
  const pid_t process = kiln.start(
      "batch -o {name}.jpg a.png b.png tall.png --threads 1 -- opacity value=0.5 tile crop width=1rel height=1rel");
  for (int wait = 0; wait < 12'000 && !exists(kiln.folder / "b.jpg"); ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  kill(process, SIGINT);
  CHECK_THAT(kiln.wait(process).err, Mentions("warning: 2 files (a.png, b.png): ") && Mentions("1 cancelled"));
}

TEST_CASE("Ctrl-C stops a batch, and leaves no part of a file", "[cli]") {
  const Album kiln;
  const pid_t process = kiln.start("batch -o out/{name}.png a.png b.png c.png -- tile crop width=60000 height=60000");
  for (int wait = 0; wait < 12'000 && !exists(kiln.folder / "out"); ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  kill(process, SIGINT);
  const Outcome outcome = kiln.wait(process);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Mentions("3 cancelled"));
  CHECK(kiln.files_in("out").empty());
}

}  // namespace kiln::test
