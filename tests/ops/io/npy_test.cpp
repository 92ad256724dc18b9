#include "tests/ops/io/files.hpp"

#include <numeric>

namespace kiln::test {
namespace {

std::string npy_file(const std::string& dtype, const std::string& shape, const Bytes& items,
                     const std::string& fortran = "False") {
  const auto header = "{'descr': '" + dtype + "', 'fortran_order': " + fortran + ", 'shape': (" + shape + "), }\n";
  return std::string{"\x93NUMPY\1\0", 8} + static_cast<char>(header.size()) + '\0' + header +
         std::string{items.begin(), items.end()};
}

Image load_array(const std::string& bytes, const std::vector<Argument>& arguments = {}) {
  const TemporaryFolder folder;
  return load_image(folder.write("array.npy", bytes), arguments);
}

}  // namespace

TEST_CASE("NumPy's dtypes are read in either byte order", "[io][npy]") {
  const auto value = [](const std::string& dtype, const Bytes& item) {
    return values(load_array(npy_file(dtype, "1, 1", item))).front();
  };
  CHECK(value("|b1", {1}) == 1);
  CHECK(value("|i1", {0xfe}) == -2);
  CHECK(value("<u2", {1, 2}) == 513);
  CHECK(value(">i2", {0xff, 0}) == -256);
  CHECK(value(">u4", {0, 1, 0, 0}) == 65536);
  CHECK(value(">i8", {255, 255, 255, 255, 255, 255, 255, 253}) == -3);
  CHECK(value("<u8", {0, 0, 0, 0, 1, 0, 0, 0}) == 0x1p32f);
  CHECK(value("<f2", {0, 0x3e}) == 1.5f);
  CHECK(value(">f4", {0xc0, 0x20, 0, 0}) == -2.5f);
  CHECK(value(">f8", {0x3f, 0xd0, 0, 0, 0, 0, 0, 0}) == 0.25f);
}

TEST_CASE("an array's shape and dtype say what it is", "[io][npy]") {
  const auto kind = [](const std::string& dtype, const std::string& shape,
                       const std::vector<Argument>& arguments = {}) {
    const auto info = load_array(npy_file(dtype, shape, Bytes(1000)), arguments).info();
    return std::pair{info.bounds, info.format};
  };
  const Region picture{.width = 5, .height = 2}, volume{.width = 5, .height = 3, .depth = 2};
  CHECK(kind("<f4", "2, 5") == std::pair{picture, scalar_data});
  CHECK(kind("<f4", "2, 5, 4") == std::pair{picture, rgba});
  CHECK(kind("|u1", "2, 5, 3") == std::pair{picture, encoded(3)});
  CHECK(kind("|u1", "2, 5") == std::pair{picture, data_of(SampleType::u8)});
  CHECK(kind("<u2", "2, 5, 3") == std::pair{picture, data_of(SampleType::u16, 3)});
  CHECK(kind("<f4", "2, 3, 5") == std::pair{volume, scalar_data});
  CHECK(kind("<f4", "2, 3, 5, 2") == std::pair{volume, data_of(SampleType::f32, 2)});
  CHECK(kind("<f4", "2, 5, 3", {{"axes", "zyx"}}) ==
        std::pair{Region{.width = 3, .height = 5, .depth = 2}, scalar_data});
  CHECK(kind("<f4", "2, 5, 4", {{"data", true}}) == std::pair{picture, data_of(SampleType::f32, 4)});
  CHECK(kind("|u1", "2, 5", {{"data", false}}) == std::pair{picture, encoded(1)});
}

TEST_CASE("an array in Fortran order has its first axis fastest", "[io][npy]") {
  Bytes counting(2 * 3 * 5 * 2);
  std::iota(counting.begin(), counting.end(), 0);
  const Image image = load_array(npy_file("|u1", "2, 3, 5, 2", counting, "True"));
  CHECK(difference(image, [](auto x, auto y, auto z, int channel) { return z + 2 * y + 6 * x + 30 * channel; }) == 0);
}

TEST_CASE("arrays are saved as aligned float32, in a shape that reads back the same", "[io][npy]") {
  const TemporaryFolder folder;
  const auto saved = [&](const Region& bounds, int channels) {
    const Image image = noise_image(bounds, data_of(SampleType::i16, channels));
    save_image(image, folder / "out.npy");
    CHECK(values(load_image(folder / "out.npy", {{"data", true}})) == values(image));
    auto bytes = read_file(folder / "out.npy");
    CHECK((bytes.size() - 4 * bounds.pixels() * channels) % 64 == 0);
    return bytes;
  };
  CHECK_THAT(saved({.width = 3, .height = 2}, 1), Mentions("f4', 'fortran_order': False, 'shape': (2, 3)"));
  CHECK_THAT(saved({.width = 3, .height = 2}, 2), Mentions("(2, 3, 2)"));
  CHECK_THAT(saved({.width = 5, .height = 2, .depth = 6}, 1), Mentions("(6, 2, 5)"));
  CHECK_THAT(saved({.width = 4, .height = 2, .depth = 6}, 1), Mentions("(6, 2, 4, 1)"));
}

TEST_CASE("an array that is no image is refused with the reason", "[io][npy]") {
  CHECK_THROWS_WITH(load_array(npy_file("<c8", "1, 1", Bytes(8))), Mentions("'c8'"));
  CHECK_THROWS_WITH(load_array(npy_file("|u1", "2, 2", Bytes(4), "true")), Mentions("damaged"));
  CHECK_THROWS_WITH(load_array(npy_file("|u1", "1, 1, 1, 5", Bytes(5))), Mentions("1 to 4"));
  CHECK_THROWS_WITH(load_array(npy_file("|u1", "0, 7", {})), Mentions("empty"));
  CHECK_THROWS_WITH(load_array(npy_file("|u1", "2, 2", Bytes(4)), {{"axes", "zyx"}}), Mentions("3 axes"));
  CHECK_THROWS_WITH(load_array(npy_file("<f8", "4294967296, 4294967296", Bytes(8))), Mentions("truncated"));
}

TEST_CASE("an array in Fortran order may be too large to gather in one pass", "[io][npy]") {
  constexpr std::size_t height = 2100, width = 2048;
  std::vector<double> counting(height * width);
  std::iota(counting.begin(), counting.end(), 0);
  std::string file = npy_file("<f8", "2100, 2048", {}, "True");
  file.append(reinterpret_cast<const char*>(counting.data()), counting.size() * sizeof(double));
  const std::vector<double> found = samples<double>(load_array(file));
  REQUIRE(found.size() == counting.size());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i) wrong += found[i] == counting[i % width * height + i / width] ? 0 : 1;
  CHECK(wrong == 0);
}

TEST_CASE("an array of booleans has a full scale of 1", "[io][npy]") {
  CHECK(load_array(npy_file("|b1", "1, 2", {0, 1})).info().metadata.full_scale == 1);
}

TEST_CASE("an array has no pages or times to choose from", "[io][npy]") {
  for (const char* choice : {"page", "time"}) {
    CHECK_THROWS_WITH(load_array(npy_file("|u1", "1, 2", {0, 1}), {{choice, 1}}), Mentions(std::string{choice} + "=1"));
  }
}

}  // namespace kiln::test
