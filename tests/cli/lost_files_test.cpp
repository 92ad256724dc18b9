// A run must not cost the user a file, or anything that belongs to one.

#include "tests/cli/program.hpp"
#include "tests/ops/io/files.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <fstream>
#include <map>

namespace kiln::test {
namespace {

/// A program whose folder holds the pictures in.png and old.png, and the volumes three.nrrd and twelve.nrrd.
struct Desk : Program {
  Desk() {
    save_image(noise_image({.width = 8, .height = 8}, encoded(3)), folder / "in.png");
    save_image(noise_image({.width = 4, .height = 4}, encoded(3)), folder / "old.png");
    save_image(noise_image({0, 0, 0, 8, 8, 3}, data_of(SampleType::u8)), folder / "three.nrrd");
    save_image(noise_image({0, 0, 0, 8, 8, 12}, data_of(SampleType::u8)), folder / "twelve.nrrd");
  }

  std::map<std::string, std::string> contents() const {
    std::map<std::string, std::string> all;
    for (const std::string& name : files()) all[name] = is_regular_file(folder / name) ? read_file(folder / name) : "";
    return all;
  }

  void check_refuses(const std::string& arguments, const std::string& cause) const {
    const auto before = contents();
    const Outcome outcome = (*this)("--device cpu " + arguments);
    CAPTURE(arguments);
    CHECK(outcome.status > 0);
    CHECK_THAT(outcome.err, Mentions(cause));
    CHECK((contents() == before));
  }
};

struct stat status_of_file(const std::filesystem::path& file) {
  struct stat status {};
  REQUIRE(stat(file.c_str(), &status) == 0);
  return status;
}

std::string attribute_of_file(const std::filesystem::path& file, const char* name) {
  std::string value(256, '\0');
  value.resize(std::max<ssize_t>(getxattr(file.c_str(), name, value.data(), value.size()), 0));
  return value;
}

/// As Linux stores it: a version, then a tag, permissions and id for the owner, user 4321, group, mask and others.
std::string access_control_list() {
  using namespace std::string_literals;
  const std::string no_id = "\xff\xff\xff\xff";
  return "\2\0\0\0\1\0\6\0"s + no_id + "\2\0\6\0\xe1\x10\0\0\4\0\4\0"s + no_id + "\x10\0\6\0"s + no_id + "\x20\0\0\0"s +
         no_id;
}

}  // namespace

TEST_CASE("a slip on the command line replaces no file", "[cli][faults]") {
  const Desk kiln;
  kiln.check_refuses("-o in.png old.png", "may come from a wildcard");

  REQUIRE(kiln("three.nrrd -o v.nhdr").status == 0);
  create_directory_symlink(".", kiln.folder / "here");
  create_symlink("new.png", kiln.folder / "link.png");
  copy_file(kiln.folder / "three.nrrd", kiln.folder / "t1.nrrd");
  kiln.folder.write("graph.xml", "<kiln><save path='old.png'/><load path='in.png'/></kiln>");
  const std::string taken = "is also the input or the output";
  kiln.check_refuses("graph.xml --report in.png", taken);
  kiln.check_refuses("graph.xml --trace here/old.png", taken);
  kiln.check_refuses("in.png -o new.png --report link.png", taken);
  kiln.check_refuses("three.nrrd -o s{z}.png --report s2.png", taken);
  kiln.check_refuses("v.nhdr -o new.nii --report v.raw", taken);
  kiln.check_refuses("in*.png -o new.nii --report in.png", taken);
  kiln.check_refuses("in.png -o new.png --report r.json --trace here/r.json", taken);
  kiln.check_refuses("graph.xml -o here/graph.xml --format png", "would replace graph.xml");
  kiln.check_refuses("v.nhdr -o v.raw --format nii", "the input refers to this file");
  kiln.check_refuses("t1.nrrd -o t{z}.nrrd", "t1.nrrd: it is an input");
  kiln.check_refuses("in.png -o here/new.png -- save path=link.png invert", "also written");
  kiln.check_refuses("in.png -o - -- save path=/dev/stdout invert", "also written");
  kiln.check_refuses("twelve.nrrd -o s{z}.png -- save path=s1{z}.png", "s10.png: it is also written");
}

TEST_CASE("a shorter rerun does not leave slices or levels of the longer one", "[cli][faults]") {
  const Desk kiln;
  REQUIRE(kiln("twelve.nrrd -o s{z}.png").status == 0);
  REQUIRE(kiln("in.png -o m{level}.png -- mipmap").status == 0);
  kiln.check_refuses("three.nrrd -o s{z}.png", "s3.png to s11.png would be left");
  kiln.check_refuses("twelve.nrrd -o s{z}.png -- crop width=8 height=8 depth=11", "s11.png would be left");
  kiln.check_refuses("old.png -o m{level}.png -- mipmap", "m3.png would be left");

  // A whole set, or a part that is plainly one, may be written again.
  kiln.folder.write("s2024.png", "no slice");
  CHECK(kiln("twelve.nrrd -o s{z}.png").status == 0);
  CHECK(kiln("twelve.nrrd -o s{z}.png --roi 0,0,0,8,8,2").status == 0);
  kiln.check_refuses("twelve.nrrd -o s{z}.png -- crop z=4 width=8 height=8 depth=2", "s6.png to s11.png would be left");
  remove(kiln.folder / "s2024.png");
  CHECK(kiln("s*.png -o s{z}.png").status == 0);
  CHECK(same_samples(load_image(kiln.folder / "s*.png"), load_image(kiln.folder / "twelve.nrrd")));

  remove(kiln.folder / "s3.png");
  kiln.check_refuses("three.nrrd -o s{z}.png", "s4.png to s11.png would be left");
}

TEST_CASE("a read-only file is not replaced", "[cli][faults]") {
  const Desk kiln;
  chmod(kiln.folder.write("s2.png", "kept").c_str(), 0444);
  kiln.check_refuses("in.png -o s2.png", "s2.png: the file is read-only");
  kiln.check_refuses("three.nrrd -o s{z}.png", "s2.png: the file is read-only");
  kiln.check_refuses("in.png -o new.png --report s2.png", "s2.png: the file is read-only");
}

TEST_CASE("a replaced file keeps its owner, permissions and attributes", "[cli][faults]") {
  Desk kiln;
  const auto file = kiln.folder.write("kept.png", std::string(10'000, 'x'));
  const bool is_root = geteuid() == 0;
  if (is_root) REQUIRE(chown(file.c_str(), 1234, 5678) == 0);
  // Without the right to give a file away, the output is copied into the old one.
  if (is_root && GENERATE(false, true)) kiln.launcher = {"setpriv", "--bounding-set=-chown", "--inh-caps=-chown"};
  chmod(file.c_str(), 0640);
  const std::string list = access_control_list();
  const bool has_list = setxattr(file.c_str(), "system.posix_acl_access", list.data(), list.size(), 0) == 0;
  const bool has_tag = setxattr(file.c_str(), "user.tag", "red", 3, 0) == 0;
  const struct stat before = status_of_file(file);

  REQUIRE(kiln("in.png -o new.png --report kept.png").status == 0);
  CHECK(read_file(file).starts_with('{'));
  REQUIRE(kiln("in.png -o kept.png").status == 0);
  CHECK(read_file(file) == read_file(kiln.folder / "new.png"));
  const struct stat after = status_of_file(file);
  CHECK(after.st_uid == before.st_uid);
  CHECK(after.st_gid == before.st_gid);
  CHECK(after.st_mode == before.st_mode);
  CHECK(attribute_of_file(file, "user.tag") == (has_tag ? "red" : ""));
  CHECK(attribute_of_file(file, "system.posix_acl_access") == (has_list ? list : ""));
  CHECK(kiln.files().size() == 6);
}

TEST_CASE("a replaced file does not gain its folder's access control list", "[cli][faults]") {
  const Desk kiln;
  const std::string list = access_control_list();
  setxattr(kiln.folder.path().c_str(), "system.posix_acl_default", list.data(), list.size(), 0);
  REQUIRE(kiln("in.png -o old.png").status == 0);
  CHECK(attribute_of_file(kiln.folder / "old.png", "system.posix_acl_access").empty());
}

TEST_CASE("a symbolic link stays, and another hard link keeps the old content", "[cli][faults]") {
  const Desk kiln;
  const std::string old = read_file(kiln.folder / "old.png");
  create_symlink("new.png", kiln.folder / "link.png");
  create_hard_link(kiln.folder / "old.png", kiln.folder / "backup.png");
  REQUIRE(kiln("in.png -o link.png -- save path=old.png").status == 0);
  CHECK(is_symlink(kiln.folder / "link.png"));
  CHECK(read_file(kiln.folder / "new.png") == read_file(kiln.folder / "old.png"));
  CHECK(read_file(kiln.folder / "backup.png") == old);
}

TEST_CASE("a name with brackets does not become another file", "[cli][faults]") {
  const Desk kiln;
  create_directories(kiln.folder / "set[ab]");
  for (const char* name : {"a1.png", "b1.png", "b2.png", "c[1]-0.png", "c1-0.png", "c1-1.png", "set[ab]/a.png"}) {
    copy_file(kiln.folder / "in.png", kiln.folder / name);
  }
  kiln.check_refuses("a[1].png -o new.png", "No such file");
  kiln.check_refuses("a[12].png -o new.png", "no such file");
  kiln.check_refuses("set[ab]/A.png -o new.png", "No such file");
  const auto slices = [&](const char* pattern) { return load_image(kiln.folder / pattern).info().bounds.depth; };
  CHECK(slices("a[0-9].png") == 1);
  CHECK(slices("b[12].png") == 2);
  CHECK(slices("c[1]-*.png") == 1);
  CHECK(slices("c[[]1]-*.png") == 1);
  CHECK(slices("set[ab]/*.png") == 1);
}

TEST_CASE("the name of a graph file's folder is no pattern", "[cli][faults]") {
  const Desk kiln;
  create_directories(kiln.folder / "run{z}");
  kiln.folder.write("run{z}/g.gegl", GENERATE("load path=../in.png save path=a.png",
                                              "<kiln><save path='a.png'/><load path='../in.png'/></kiln>"));
  CHECK(kiln("run{z}/g.gegl").status == 0);
  CHECK(exists(kiln.folder / "run{z}/a.png"));
}

TEST_CASE("an input that changes during a render fails it before anything is saved", "[faults]") {
  const auto [loaded, changed] = GENERATE(table<std::string, std::string>(
      {{"s0.nrrd", "s0.nrrd"}, {"s*.nrrd", "s1.nrrd"}, {"h0.nhdr", "h0.raw"}, {"h*.nhdr", "h1.raw"}}));
  const std::string change = GENERATE("rewrite", "rewrite and set the time back", "replace", "permissions");
  CAPTURE(loaded, change);
  const TemporaryFolder folder;
  const Image volume = noise_image({0, 0, 0, 64, 64, 2}, data_of(SampleType::u8));
  for (const char* name : {"s{z}.nrrd", "h{z}.nhdr"}) save_image(volume, folder / name);
  const auto file = folder / changed, output = folder.write("out.nii", "old");
  // Clocks of file systems tick coarsely, so the change must come at a later tick than the file was made at.
  while (last_write_time(folder.write("clock", "tick")) <= last_write_time(output)) continue;

  const auto make_change = [&, pending = true](double /*done*/) mutable {
    if (!std::exchange(pending, false)) return true;
    const auto written = last_write_time(file);
    if (change == "replace") rename(folder.write("other", read_file(file)), file);
    if (change == "permissions") chmod(file.c_str(), 0400);
    if (change.starts_with("rewrite")) std::fstream{file}.seekp(-4, std::ios::end) << "junk";
    if (change.ends_with("back")) last_write_time(file, written);
    return true;
  };
  const auto save = [&, input = folder / loaded] {
    cpu().engine().save(load_node(input), output, {}, {.progress = make_change});
  };
  if (change == "permissions") {
    CHECK_NOTHROW(save());
  } else {
    CHECK_THROWS_WITH(save(), Mentions(changed + ": the file changed"));
    CHECK(read_file(output) == "old");
  }
}

TEST_CASE("slices that are left over are noticed in every level", "[faults]") {
  const TemporaryFolder folder;
  const Node chain =
      Graph{}.source(noise_image({0, 0, 0, 4, 4, 4}, data_of(SampleType::u8))).then("mipmap", {{"axes", "xyz"}});
  const std::string leftover = GENERATE("m0-4.png", "m1-2.png", "m2-1.png");
  folder.write(leftover, "old");
  CHECK_THROWS_WITH(save_node(chain, folder / "m{level}-{z}.png"), Mentions(leftover + " would be left"));
}

}  // namespace kiln::test
