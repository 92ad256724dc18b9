#include "tests/ops/io/picture_files.hpp"

namespace kiln::test {
namespace {

using namespace std::string_literals;

Image pnm_image(const std::string& bytes, const std::vector<Argument>& arguments = {}) {
  const TemporaryFolder folder;
  return load_image(folder.write("picture", bytes), arguments);
}

}  // namespace

TEST_CASE("every kind of PNM is read", "[io][pnm]") {
  const auto [file, channels, expected] = GENERATE(table<std::string, int, Bytes>({
      {"P1 3 2 101\n0 1 0", 1, {0, 255, 0, 255, 0, 255}},
      {"P2 2 1 15 3 15", 1, {51, 255}},
      {"P3 1 1 100 0 50 100", 3, {0, 128, 255}},
      {"P4 3 2\n\xa0\x40", 1, {0, 255, 0, 255, 0, 255}},
      {"P5 2 1 255\n\n#", 1, {10, 35}},
      {"P6 1 1 255 abc", 3, {97, 98, 99}},
      {"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 255\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\nab", 2, {97, 98}},
      {"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 1\nMAXVAL 255\nENDHDR \t\na", 1, {97}},
      {"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 4\nMAXVAL 5\nTUPLTYPE CMYK\nENDHDR\n\0\5\3\1"s, 3, {204, 0, 82}},
  }));
  CAPTURE(file);
  const Image image = pnm_image(file);
  CHECK(image.info().format == encoded(channels));
  CHECK(samples<std::uint8_t>(image) == expected);
}

TEST_CASE("comments, line ends and a byte-order mark change nothing in a PNM file", "[io][pnm]") {
  const std::string file = GENERATE("P5#a\n2#b\n# 7 7\n\n1 255#c\n\na", "P5\r\n2 1\r\n255\r\n\na", "P5\r2 1\r255\r\na",
                                    "\xef\xbb\xbfP2\r\n2 1\r\n255\r\n\r\n10 # ten\r\n\t097\r\n");
  CAPTURE(file);
  CHECK(samples<std::uint8_t>(pnm_image(file)) == Bytes{10, 97});
}

TEST_CASE("12-bit PGM is stretched as colour, and kept as data", "[io][pnm]") {
  const auto file = "P5 2 1 4095\n\x01\x11\x0f\xff"s;
  CHECK(samples<std::uint16_t>(pnm_image(file)) == Words{4369, 65535});
  CHECK(samples<std::uint16_t>(pnm_image(file, {{"data", true}})) == Words{273, 4095});
  CHECK(pnm_image(file, {{"data", true}}).info().metadata.full_scale == 4095);
}

TEST_CASE("PFM runs from the bottom up, in either byte order", "[io][pnm]") {
  const auto file = GENERATE("Pf\n1 2\n1.0\n\x3f\x80\0\0\x40\0\0\0"s, "Pf\n1 2\n-1\n\0\0\x80\x3f\0\0\0\x40"s);
  CHECK(samples<float>(pnm_image(file)) == std::vector<float>{2, 1});
}

TEST_CASE("the extension chooses the kind of PNM that is written", "[io][pnm]") {
  const TemporaryFolder folder;
  const Image image = image_of({.width = 2, .height = 1}, encoded(1), Bytes{97, 200});
  const auto [name, ascii, expected] = GENERATE(table<std::string, bool, std::string>({
      {"a.pbm", false, "P4\n2 1\n\x80"},
      {"a.pbm", true, "P1\n2 1\n1 0\n"},
      {"a.PGM", true, "P2\n2 1\n255\n97 200\n"},
      {"a.pnm", false, "P5\n2 1\n255\na\xc8"},
      {"a.ppm", false, "P6\n2 1\n255\naaa\xc8\xc8\xc8"},
  }));
  save_image(image, folder / name, {{"ascii", ascii}});
  CHECK(read_file(folder / name) == expected);
}

TEST_CASE("PAM and PFM give back every sample", "[io][pnm]") {
  const TemporaryFolder folder;
  const auto [name, format] = GENERATE(table<std::string, Format>(
      {{"a.pam", encoded(2)}, {"a.pam", encoded(4, SampleType::u16)}, {"a.pfm", rgb}, {"a.pfm", grey}}));
  const Image image = noise_image({.width = 19, .height = 7}, format);
  save_image(image, folder / name);
  CHECK(same_samples(load_image(folder / name), image));
}

TEST_CASE("a wrong PNM file is refused with the reason", "[io][pnm]") {
  CHECK_THROWS_WITH(pnm_image("P6 100000 100000 255 abc"), Mentions("too short"));
  CHECK_THROWS_WITH(pnm_image("P2 2 1 255 1   "), Mentions("truncated"));
  CHECK_THROWS_WITH(pnm_image("P2 1 1 15 16"), Mentions("above its maximum"));
  CHECK_THROWS_WITH(pnm_image("P5 1 1 0 a"), Mentions("1 to 65535"));
  CHECK_THROWS_WITH(pnm_image("P5 -1 1 255 a"), Mentions("'-1'"));
}

TEST_CASE("a bitmap of data holds 0 and 1", "[io][pnm]") {
  const Image bits = pnm_image("P1 2 1 10", {{"data", true}});
  CHECK(samples<std::uint8_t>(bits) == Bytes{0, 1});
  CHECK(bits.info().metadata.full_scale == 1);
  const TemporaryFolder folder;
  save_image(image_of({.width = 2, .height = 1}, data_of(SampleType::u8), Bytes{0, 1}), folder / "a.pbm");
  CHECK(load_image(folder / "a.pbm").info().format == data_of(SampleType::u8));
  CHECK(samples<std::uint8_t>(load_image(folder / "a.pbm")) == Bytes{0, 1});
}

TEST_CASE("the images of one PNM file are pages", "[io][pnm]") {
  const TemporaryFolder folder;
  const auto file = folder.write("a.pnm", "P5 1 1 255\nPP2 2 1 255 1 # P5 \n2\nP6 1 1 255 abc\n");
  CHECK(samples<std::uint8_t>(load_image(file)) == Bytes{'P'});
  CHECK(samples<std::uint8_t>(load_image(file, {{"page", 1}})) == Bytes{1, 2});
  CHECK(samples<std::uint8_t>(load_image(file, {{"page", 2}})) == Bytes{97, 98, 99});
  CHECK_THAT(load_warnings(file), Mentions("first of its 3 images"));
  CHECK(contents_in(file).unread == "its other 2 images");
}

TEST_CASE("a PAM file's last channel is alpha only if its tuple type says so", "[io][pnm]") {
  const TemporaryFolder folder;
  const auto pam = [&](const std::string& type, const std::string& tuple) {
    return folder.write("a.pam", "P7\nWIDTH 1\nHEIGHT 1\nMAXVAL 255\nDEPTH " + std::to_string(tuple.size()) + '\n' +
                                     (type.empty() ? "" : "TUPLTYPE " + type + '\n') + "ENDHDR\n" + tuple);
  };
  CHECK(load_image(pam("FLOW", "ab")).info().format == data_of(SampleType::u8, 2));
  CHECK(load_image(pam("", "abcd")).info().format == data_of(SampleType::u8, 4));
  CHECK(samples<std::uint8_t>(load_image(pam("CMYK", "abcd"), {{"data", true}})) == Bytes{97, 98, 99, 100});
  CHECK_THROWS_WITH(load_image(pam("BANDS", "abcdef")), Mentions("channel=N"));
  CHECK(samples<std::uint8_t>(load_image(pam("BANDS", "abcdef"), {{"channel", 5}})) == Bytes{102});
  CHECK_THROWS_WITH(load_image(pam("RGB", "ab")), Mentions("too few"));

  const auto file = pam("RGB", "abcd");
  CHECK(load_image(file).info().format == encoded(3));
  CHECK(samples<std::uint8_t>(load_image(file, {{"channel", 3}})) == Bytes{100});
  CHECK_THAT(load_warnings(file), Mentions("channel=N"));
  CHECK(contents_in(file).unread == "its other channel");
}

TEST_CASE("a PNM file is refused if its samples have no meaning", "[io][pnm]") {
  CHECK_THROWS_WITH(pnm_image("P1 2 1 12"), Mentions("other than 0 or 1"));
  CHECK_THROWS_WITH(pnm_image("P2 1 1 65536 65536"), Mentions("1 to 65535"));
}

}  // namespace kiln::test
