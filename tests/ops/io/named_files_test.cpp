// A header may name other files. These tests check which it may read, and which a writer may replace.

#include "tests/ops/io/volume_files.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {
namespace {

const std::string one_byte_header = "NRRD0004\ntype: uchar\ndimension: 1\nsizes: 1\nencoding: raw\ndata file: ";

/// The folder "upload", with a file in it and one below it, beside the folder "private".
class Uploads {
protected:
  Uploads() {
    for (const auto* name : {"upload/below", "private"}) create_directories(folder / name);
    for (const auto* name : {"upload/1.raw", "upload/below/1.raw", "private/1.raw"}) folder.write(name, "A");
    std::filesystem::create_symlink("../private", folder / "upload/away");
    std::filesystem::create_symlink("../private/1.raw", folder / "upload/link.raw");
  }

  TemporaryFolder folder;
  const std::vector<float> content{'A'};
};

TEST_CASE_METHOD(Uploads, "a header names files only in its folder or below, unless more is allowed", "[volume]") {
  for (const auto* name : {"1.raw", "below/1.raw", "below/../1.raw"}) {
    CHECK(voxels_in(folder.write("upload/scan.nhdr", one_byte_header + name)) == content);
  }
  for (const std::string& name :
       std::vector<std::string>{folder / "private/1.raw", "../private/1.raw", "away/1.raw", "link.raw",
                                "LIST\n../private/1.raw", "../private/%d.raw 1 1 1"}) {
    CAPTURE(name);
    const auto header = folder.write("upload/scan.nhdr", one_byte_header + name);
    CHECK_THROWS_WITH(voxels_in(header), Mentions("header's folder") && Mentions("data-folder"));
    CHECK_THROWS_WITH(voxels_in(header, {{"data-folder", folder / "upload/below"}}), Mentions("header's folder"));
    CHECK(voxels_in(header, {{"data-folder", folder / "private"}}) == content);
  }
  // The message does not tell whether the file exists.
  CHECK_THROWS_WITH(voxels_in(folder.write("upload/scan.nhdr", one_byte_header + "../private/none.raw")),
                    Mentions("header's folder"));
}

TEST_CASE_METHOD(Uploads, "a header cannot pose as a picture", "[volume]") {
  CHECK_THROWS_WITH(voxels_in(folder.write("upload/avatar.png", one_byte_header + "1.raw")), Mentions(".nhdr"));
  CHECK(voxels_in(folder.write("upload/SCAN.NRRD", one_byte_header + "1.raw")) == content);
}

TEST_CASE_METHOD(Uploads, "a header without a name has no folder", "[volume]") {
  const auto uri = [](const std::string& name) { return "data:," + one_byte_header + name; };
  CHECK_THROWS_WITH(voxels_in(uri(folder / "upload/1.raw")), Mentions("no folder"));
  CHECK(voxels_in(uri("1.raw"), {{"data-folder", folder / "upload"}}) == content);
  CHECK_THROWS_WITH(voxels_in(uri("../private/1.raw"), {{"data-folder", folder / "upload"}}), Mentions("folder"));
}

TEST_CASE("saving a detached header replaces only its own data file", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const auto [data, compression] = GENERATE(std::pair{"v.raw", "none"}, std::pair{"v.raw.gz", "deflate"});
  const std::vector<Setting> settings{{"compression", compression}};
  const auto save = [&](float value) {
    cpu().engine().save(Graph{}.source(flat_image({.width = 1, .height = 1}, scalar_data, {value})), folder / "v.nhdr",
                        settings);
  };
  folder.write(data, "precious");
  CHECK_THROWS_WITH(save(1), Mentions(data));
  for (const std::string& named : {std::string{"other.raw"}, data + std::string{"\nbyte skip: 3"}}) {
    folder.write("v.nhdr", one_byte_header + named);
    CHECK_THROWS_WITH(save(1), Mentions(data));
  }
  CHECK(read_file(folder / data) == "precious");

  std::filesystem::remove(folder / data);
  save(1);
  save(2);
  CHECK(voxels_in(folder / "v.nhdr") == std::vector<float>{2});
}

}  // namespace
}  // namespace kiln::test
