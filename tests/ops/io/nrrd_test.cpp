#include "tests/ops/io/volume_files.hpp"
#include "tests/support/catch.hpp"

#include <boost/algorithm/hex.hpp>

namespace kiln::test {
namespace {

const std::vector<float> nrrd_voxels{-300, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 3000};
const std::vector<std::int16_t> nrrd_samples{nrrd_voxels.begin(), nrrd_voxels.end()};
const std::string nrrd_raw = packed_as(nrrd_samples);
/// The same, as the program bzip2 packs it.
const std::string nrrd_bzip2 =
    boost::algorithm::unhex(std::string{"425a683931415926535925a1ba3a00000b400afff80040040000012000222698"
                                        "000a600007e468acf13b5e00c1cde17724538509025a1ba3a0"});
const std::string shorts = "NRRD0004\ntype: short\nendian: little\n";
const std::string small_nrrd = shorts + "dimension: 3\nsizes: 3 2 2\n";

TEST_CASE("NRRD is read however it is encoded or typed", "[volume][nrrd]") {
  const std::string bytes =
      GENERATE(small_nrrd + "encoding: raw\n\n" + nrrd_raw, small_nrrd + "encoding: raw\n\n" + nrrd_raw + "\n",
               small_nrrd + "encoding: gzip\n\n" + gzipped(nrrd_raw),
               small_nrrd + "encoding: gz\nline skip: 2\nbyte skip: 3\n\na\nb\n" + gzipped("abc" + nrrd_raw),
               small_nrrd + "encoding: raw\nbyteskip: -1\n\nanything" + nrrd_raw,
               small_nrrd + "encoding: bzip2\n\n" + nrrd_bzip2,
               small_nrrd + "encoding: hex\n\nD4fe 0100020003000400\n05000600070008000 9000a00b80b\n",
               small_nrrd + "encoding: ascii\n\n-300 +1 2\r\n3,4,5\n\n6 7 8\n9 10 3e3\n",
               "NRRD0005\r\n# a: comment\r\nType: Signed Short \r\nDIMENSION:3\r\nsizes:  3\t2 2\r\nmin:=a key\r\n"
               "Endian: BIG\r\nencoding: RAW\r\n\r\n" +
                   packed_as(nrrd_samples, std::endian::big));
  CAPTURE(bytes);
  const TemporaryFolder folder;
  const auto file = folder.write("scan.nrrd", bytes);
  CHECK(header_in(file).bounds == Region{0, 0, 0, 3, 2, 2});
  CHECK(header_in(file).format.type == SampleType::i16);
  CHECK(voxels_in(file) == nrrd_voxels);
}

TEST_CASE("a detached NRRD header finds its data in one file or many", "[volume][nrrd]") {
  const TemporaryFolder folder;
  folder.write("all data.raw.gz", gzipped(nrrd_raw));
  folder.write("other.bin", "head" + nrrd_raw + "and a long tail");
  folder.write("s03.raw", nrrd_raw.substr(0, 12));
  folder.write("s01.raw", nrrd_raw.substr(12));
  const std::string fields =
      GENERATE("encoding: gzip\n\ndata file: all data.raw.gz", "encoding: raw\nbyte skip: 4\ndatafile: ./other.bin\n",
               "encoding: raw\ndata file: s%02d.raw 3 1 -2\n", "encoding: raw\ndata file: LIST\ns03.raw\ns01.raw\n\n");
  CAPTURE(fields);
  CHECK(voxels_in(folder.write("scan.nhdr", small_nrrd + fields)) == nrrd_voxels);
}

TEST_CASE("a detached NRRD header names its data file so that it is found again, or is refused", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const Node scan = volume_in(folder.write("in.nrrd", small_nrrd + "encoding: raw\n\n" + nrrd_raw));
  for (const auto* name : {"LIST of scans.nhdr", "50% of the dose.nhdr"}) {
    cpu().engine().save(scan, folder / name);
    CHECK(voxels_in(folder / name) == nrrd_voxels);
  }
  CHECK_THROWS_WITH(cpu().engine().save(scan, folder / "two\nlines.nhdr"), Mentions("line break"));
}

TEST_CASE("a million long names of NRRD data files are refused at the first", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const std::string fields = "encoding: raw\ndata file: " + std::string(1 << 20, 'a') + "%d 1 999999 1\n";
  CHECK_THROWS_WITH(header_in(folder.write("scan.nhdr", small_nrrd + fields)), Mentions("the data file 'aaa"));
}

TEST_CASE("NRRD's spaces and spacings become kiln's", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const auto metadata = [&](const std::string& fields) {
    return header_in(folder.write("scan.nrrd", small_nrrd + fields + "encoding: raw\n\n" + nrrd_raw)).metadata;
  };
  const std::string placed = "space directions: (0, 2, 0) (0,0,-3) (-4,0,0)\nspace origin: (10,20,30)\n";
  const Metadata lps = metadata("space: left-posterior-superior\n" + placed);
  CHECK(lps.to_world == std::array<double, 12>{0, 0, 4, -10, -2, 0, 0, -20, 0, -3, 0, 30});
  CHECK(lps.spacing == std::array<double, 3>{2, 3, 4});
  CHECK(lps.unit == "mm");
  CHECK(metadata("space: RAS\n" + placed).to_world == std::array<double, 12>{0, 0, -4, 10, 2, 0, 0, 20, 0, -3, 0, 30});

  const Metadata plain = metadata("spacings: 0.5 NaN 2\nunits: \"um\" \"um\" \"um\"\n");
  CHECK(plain.spacing == std::array<double, 3>{0.5, 1, 2});
  CHECK(plain.unit == "um");
  CHECK_FALSE(plain.to_world);
}

TEST_CASE("NRRD's units are converted to one, and what it does not state stays unset", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const auto metadata = [&](const std::string& fields) {
    return header_in(folder.write("scan.nrrd", small_nrrd + fields + "\nencoding: raw\n\n" + nrrd_raw)).metadata;
  };
  const Metadata by_axis = metadata("spacings: 2 500 0.004\nunits: \"microns\" \"nm\" \"mm\"");
  CHECK(by_axis.spacing == std::array<double, 3>{2, 0.5, 4});
  CHECK(by_axis.unit == "microns");
  // These units belong to the axes of the space, so the array's x goes along the one in centimetres.
  const Metadata by_space = metadata(
      "space: RAS\nspace directions: (0,2,0) (3,0,0) (0,0,4)\nspace origin: (1,1,1)\nspace units: \"mm\" \"cm\" \"m\"");
  CHECK(by_space.to_world == std::array<double, 12>{0, 3, 0, 1, 20, 0, 0, 10, 0, 0, 4000, 1000});
  CHECK(by_space.spacing == std::array<double, 3>{20, 3, 4000});
  CHECK(metadata("axis mins: 0 0 0\naxis maxs: 6 6 1\ncenters: cell node cell").spacing ==
        std::array<double, 3>{2, 6, 0.5});

  CHECK_FALSE(metadata("spacings: nan nan nan").spacing);
  CHECK(metadata("spacings: 1 1 5\nunits: \"mm\" \"mm\" \"s\"").paged);
  CHECK(metadata("spacings: 1 1 nan").paged);
  cpu().engine().save(volume_in(folder / "scan.nrrd"), folder / "copy.nrrd");
  CHECK(header_in(folder / "copy.nrrd").metadata.paged);
}

TEST_CASE("an NRRD plane or line in a space of three dimensions gets a regular matrix", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const auto to_world = [&](const std::string& fields) {
    return header_in(folder.write("a.nrrd", shorts + fields + "\nspace: RAS\nencoding: raw\n\n" + nrrd_raw))
        .metadata.to_world;
  };
  CHECK(to_world("dimension: 2\nsizes: 4 3\nspace directions: (0,2,0) (0,0,3)") ==
        std::array<double, 12>{0, 0, 1, 0, 2, 0, 0, 0, 0, 3, 0, 0});
  CHECK(to_world("dimension: 1\nsizes: 12\nspace directions: (0,2,0)") ==
        std::array<double, 12>{0, 0, 1, 0, 2, 0, 0, 0, 0, 1, 0, 0});
}

TEST_CASE("only the fourth channel of NRRD's RGBA-color is alpha, and other kinds are kept", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const auto file = [&](const std::string& kind) {
    return folder.write("a.nrrd",
                        shorts + "dimension: 2\nsizes: 4 3\nkinds: " + kind + " domain\nencoding: raw\n\n" + nrrd_raw);
  };
  CHECK(header_in(file("RGBA-color")).format.has_alpha());
  for (const auto* kind : {"RGB-color", "4-color", "quaternion"}) CHECK(header_in(file(kind)).format.is_data());
  cpu().engine().save(volume_in(file("quaternion")), folder / "b.nrrd");
  CHECK_THAT(read_file(folder / "b.nrrd"), Mentions("kinds: quaternion domain"));
}

TEST_CASE("NRRD's notes are written when metadata is kept, and its measurement frame always", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const std::string frame = "measurement frame: (0,1,0) (1,0,0) (0,0,-1)\n";
  const std::string notes = "# Room 4\ncontent: a scan: of Ann\nPatient: name:=Ann\\nLee \\\\ B\n";
  const Node scan =
      volume_in(folder.write("in.nrrd", small_nrrd + "space: LPS\nspace directions: (1,0,0) (0,1,0) (0,0,1)\n" + frame +
                                            notes + "encoding: raw\n\n" + nrrd_raw));
  CHECK(header_in(folder / "in.nrrd").metadata.text ==
        decltype(Metadata::text){{"content", "a scan: of Ann"}, {"Patient: name", "Ann\nLee \\ B"}});
  cpu().engine().save(scan, folder / "bare.nrrd");
  CHECK_THAT(read_file(folder / "bare.nrrd"),
             Mentions("NRRD0005") && Mentions(frame) && !Mentions("Ann") && !Mentions("Room"));
  cpu().engine().save(scan, folder / "kept.nrrd", {{"keep-metadata", true}});
  CHECK_THAT(read_file(folder / "kept.nrrd"), Mentions(notes));
}

TEST_CASE("a note cannot become a field of an NRRD header", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const Image image = flat_image({.width = 1, .height = 1}, scalar_data, {5});
  const Metadata metadata{.text = {{"data file: a.raw", ""}, {"content", "x\ndata file: a.raw"}, {"a", "\r\rb"}}};
  cpu().engine().save(Graph{}.source(image.pixels(), metadata), folder / "a.nrrd", {{"keep-metadata", true}});
  CHECK(voxels_in(folder / "a.nrrd") == std::vector<float>{5});
}

TEST_CASE("NRRD's channels and time points may lie along any axis", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const auto file = [&](const std::string& axes) {
    return folder.write("wide.nrrd", shorts + "dimension: 4\n" + axes + "\nencoding: gzip\n\n" + gzipped(nrrd_raw));
  };
  CHECK(header_in(file("sizes: 3 2 1 2")).format.channels() == 3);
  CHECK(voxels_in(file("sizes: 3 2 1 2"), {{"channel", 1}}) == std::vector<float>{1, 4, 7, 10});
  CHECK(voxels_in(file("sizes: 2 1 3 2\nkinds: space space list space"), {{"time", 2}}) ==
        std::vector<float>{4, 5, 10, 3000});
  CHECK(voxels_in(file("sizes: 6 1 1 2\nkinds: domain domain domain vector")) ==
        std::vector<float>{-300, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 3000});
  CHECK_THROWS_WITH(voxels_in(file("sizes: 6 1 1 2")), Mentions("time=1"));
  CHECK_THROWS_WITH(voxels_in(file("sizes: 6 1 1 2\nkinds: vector space space space")), Mentions("channel=5"));
}

TEST_CASE("NRRD is written with the samples untouched, and a crop in its place", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const std::string placed = "space: LPS\nspace directions: (0,2,0) (0,0,-3) (-4.5,0,0)\nspace origin: (10,20,30)\n";
  const Node scan = volume_in(folder.write("in.nrrd", small_nrrd + placed + "encoding: raw\n\n" + nrrd_raw));
  cpu().engine().save(scan, folder / "crop.nrrd", {}, {.region = {1, 1, 1, 2, 1, 1}});
  CHECK(read_file(folder / "crop.nrrd") ==
        "NRRD0004\ntype: short\ndimension: 3\nsizes: 2 1 1\nkinds: domain domain domain\n"
        "space: left-posterior-superior\nspace directions: (0,2,0) (0,0,-3) (-4.5,0,0)\nspace origin: (5.5,22,27)\n"
        "space units: \"mm\" \"mm\" \"mm\"\nendian: little\nencoding: raw\n\n" +
            nrrd_raw.substr(20));

  cpu().engine().save(scan, folder / "out.nhdr", {{"compression", "deflate"}});
  CHECK(gunzipped(read_file(folder / "out.raw.gz")) == nrrd_raw);
  CHECK(voxels_in(folder / "out.nhdr") == nrrd_voxels);

  cpu().engine().save(scan, folder / "out.nii");
  CHECK(header_in(folder / "out.nii").metadata.to_world == header_in(folder / "in.nrrd").metadata.to_world);
}

TEST_CASE("NRRD holds colour and channels, and takes scaled samples as floats", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const Format scaled{.colours = 2, .light = Light::data, .type = SampleType::u8, .scale = 0.25, .offset = -1};
  const Format colour{.light = Light::encoded, .type = SampleType::u8};
  const Image image = random_image({0, 0, 0, 5, 4, 3}, GENERATE(true, false) ? scaled : colour);
  const Node source = Graph{}.source(image.pixels(), {.spacing = {{0.5, 0.5, 2}}, .unit = "um"});
  cpu().engine().save(source, folder / "out.nrrd");
  CHECK(voxels_in(folder / "out.nrrd") == values(cpu().render(source)));
  CHECK(header_in(folder / "out.nrrd").metadata.spacing == std::array<double, 3>{0.5, 0.5, 2});
  CHECK(header_in(folder / "out.nrrd").metadata.unit == "um");
}

TEST_CASE("NRRD keeps the colour of encoded and premultiplied floats", "[volume][nrrd]") {
  const TemporaryFolder folder;
  Format format{.alpha = Alpha::premultiplied, .light = Light::encoded};
  format.space = std::make_shared<ColourSpace>();
  const Image image = flat_image({.width = 2, .height = 2}, format, {0.25, 0.125, 0.375, 0.5});
  Metadata metadata{.file_type = SampleType::f32};
  metadata.file = {.encoded_floats = true, .premultiplied_floats = true};
  cpu().engine().save(Graph{}.source(image.pixels(), metadata), folder / "a.nrrd");
  // sRGB's 0.5, 0.25 and 0.75 in linear light.
  const Image expected =
      flat_image({.width = 2, .height = 2}, {.alpha = Alpha::straight}, {0.21404, 0.05088, 0.52252, 0.5});
  const Node saved = Graph{}.add("load", {{"path", folder / "a.nrrd"}});
  CHECK(difference(cpu().engine().render(saved, {.format = expected.info().format}), expected) < 1e-4);
}

TEST_CASE("an NRRD file that is wrong is refused by name", "[volume][nrrd]") {
  const TemporaryFolder folder;
  const auto refuses = [&](const std::string& header, const std::string& data, const std::string& cause) {
    CHECK_THROWS_WITH(voxels_in(folder.write("bad.nrrd", header + "\n" + data)),
                      Mentions("bad.nrrd") && Mentions(cause));
  };
  const std::string raw = "encoding: raw\n", three = shorts + "dimension: 3\n";
  refuses(small_nrrd + raw, nrrd_raw.substr(1), "the data is shorter");
  refuses(three + "sizes: 2 2 2\n" + raw, nrrd_raw, "the data is longer");
  refuses(three + "sizes: 100000 100000 100000\nencoding: gzip\n", gzipped(nrrd_raw), "the data is shorter");
  refuses(three + "sizes: 3 4\n" + raw, nrrd_raw, "each of the 3 axes");
  refuses(three + "sizes: 3 0 2\n" + raw, nrrd_raw, "'sizes'");
  refuses("NRRD0004\rtype: short\r", nrrd_raw, "not in CR");
  refuses(three + raw, nrrd_raw, "lacks the field 'sizes'");
  refuses(small_nrrd + "encoding: gzip\n", nrrd_raw, "should be compressed");
  refuses(small_nrrd + "encoding: zrl\n", nrrd_raw, "bzip2, hex or text");
  refuses(small_nrrd + "encoding: bzip2\n", nrrd_raw, "damaged");
  refuses(small_nrrd + "encoding: bzip2\n", nrrd_bzip2.substr(0, 30), "cut short");
  refuses(small_nrrd + "encoding: hex\n", "12 3g", "hexadecimal");
  refuses(small_nrrd + "encoding: text\n", "1 2 3", "12 samples, but the data has 3");
  refuses(small_nrrd + "encoding: text\n", "1 two 3", "'two'");
  refuses(small_nrrd + raw + "spacing: 1 1 2\n", nrrd_raw, "did you mean 'spacings'");
  refuses(small_nrrd + raw + "spacings: 0,5 1 2\n", nrrd_raw, "'spacings'");
  refuses(small_nrrd + raw + "data file: gone.raw\n", "", "gone.raw");
  refuses(small_nrrd + raw + "data file: s%s.raw 1 2 1\n", "", "slice%03d.raw");
}

}  // namespace
}  // namespace kiln::test
