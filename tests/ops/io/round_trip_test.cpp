#include "tests/ops/io/files.hpp"

#include <random>

namespace kiln::test {
namespace {

/// What a kind of file must hold without loss.
struct Lossless {
  const char* extension;
  std::vector<Format> formats;
  std::vector<Setting> settings;
  std::int64_t most_slices = 1;
};

std::vector<Format> pictures_with(std::initializer_list<int> channels, std::initializer_list<SampleType> types) {
  std::vector<Format> formats;
  for (const int count : channels) {
    for (const SampleType type : types) formats.push_back(encoded(count, type));
  }
  return formats;
}

std::vector<Lossless> lossless_files() {
  using enum SampleType;
  const std::vector scalars{data_of(u8), data_of(i8), data_of(u16), data_of(i16), data_of(u32), data_of(i32)};
  return {{"png", pictures_with({1, 2, 3, 4}, {u8, u16})},
          {"pam", pictures_with({1, 2, 3, 4}, {u8, u16})},
          {"pnm", pictures_with({1, 3}, {u8, u16})},
          {"tif", pictures_with({1, 2, 3, 4}, {u8, u16}), {{"compression", "lzw"}}},
          {"tif", scalars, {}, 4},
          {"webp", pictures_with({3, 4}, {u8}), {{"lossless", true}}},
          {"jxl", pictures_with({1, 2, 3, 4}, {u8, u16}), {{"lossless", true}, {"effort", 2}}},
          {"avif", pictures_with({1, 2, 3, 4}, {u8}), {{"lossless", true}, {"effort", 1}}},
          {"ktx2", pictures_with({4}, {u8})},
          {"dds", pictures_with({4}, {u8})},
          {"nrrd", scalars, {}, 4},
          {"nii", scalars, {}, 4},
          {"nii.gz", scalars, {}, 4}};
}

}  // namespace

TEST_CASE("noise of any shape survives each lossless format", "[io]") {
  const TemporaryFolder folder;
  std::mt19937 random{12};
  const auto up_to = [&](std::int64_t most) { return 1 + static_cast<std::int64_t>(random() % most); };
  for (const auto& [extension, formats, settings, most_slices] : lossless_files()) {
    for (const Format& format : formats) {
      for (const auto& [widest, tallest] : {std::pair{1, 1}, {1, 300}, {300, 1}, {9, 9}, {70, 70}}) {
        const Image image = noise_image({0, 0, 0, up_to(widest), up_to(tallest), up_to(most_slices)}, format);
        const auto file = folder / (std::string{"noise."} + extension);
        CAPTURE(extension, to_string(format), to_string(image.info().bounds));
        save_image(image, file, settings);
        CHECK(same_samples(load_image(file), image));
      }
    }
  }
}

}  // namespace kiln::test
