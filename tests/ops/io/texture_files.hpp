#pragma once

// What the tests of KTX2 and DDS share. Offsets and values in headers are those of the KTX 2.0, Khronos Data Format and
// DDS specifications.

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cstring>
#include <random>

namespace kiln::test {

using HeaderWords = std::vector<std::uint32_t>;

inline const Format texture_srgb{.light = Light::encoded, .type = SampleType::u8};
inline const Format texture_srgba{.alpha = Alpha::straight, .light = Light::encoded, .type = SampleType::u8};

inline Format texture_data(int channels, SampleType type) {
  return {.colours = channels, .light = Light::data, .type = type};
}

inline HeaderWords words_at(const std::string& file, std::size_t offset, std::size_t count) {
  REQUIRE(offset + 4 * count <= file.size());
  HeaderWords words(count);
  std::memcpy(words.data(), &file[offset], 4 * count);
  return words;
}

inline std::string with_words(std::string file, std::size_t offset, const HeaderWords& words) {
  std::memcpy(&file.at(offset), words.data(), 4 * words.size());
  return file;
}

inline std::string bytes_in(const Image& image) {
  const ImageInfo& info = image.info();
  return {reinterpret_cast<const char*>(image.pixels().data), info.bounds.pixels() * info.format.pixel_bytes()};
}

/// Any bytes are valid blocks. These are the same on every machine.
inline std::string random_blocks(std::size_t bytes) {
  std::mt19937 random{1};
  HeaderWords words(bytes / 4);
  for (std::uint32_t& word : words) word = random();
  return with_words(std::string(bytes, '\0'), 0, words);
}

/// A DDS file of one pixel with the old header, given its pixel format from the flags on.
inline std::string legacy_dds(const HeaderWords& pixel_format, const std::string& pixels) {
  const std::string header = with_words("DDS " + std::string(124, '\0'), 4, {124, 0x1007, 1, 1});
  return with_words(with_words(header, 76, {32}), 80, pixel_format) + pixels;
}

/// A DDS file of one pixel in a DXGI format.
inline std::string dxgi_dds(std::uint32_t format, const std::string& pixel, std::uint32_t alpha_mode = 0) {
  return with_words(legacy_dds({4, 0x30315844}, std::string(20, '\0')), 128, {format, 3, 0, 1, alpha_mode}) + pixel;
}

/// A KTX2 file of one level.
struct Ktx2File {
  std::uint32_t format = 37, texel_bytes = 4;
  std::string level;
  std::uint32_t width = 1, height = 1, depth = 0, primaries = 0, transfer = 1, scheme = 0;
  std::vector<std::pair<std::string, std::string>> keys{};
  std::uint32_t model = 1, block_side = 1;

  /// For a compressed format, whose `texel_bytes` are those of a block.
  Ktx2File& of_blocks() {
    block_side = 4;
    return *this;
  }

  std::string bytes() const {
    std::string pairs;
    for (const auto& [key, value] : keys) {
      pairs += with_words("size", 0, {static_cast<std::uint32_t>(key.size() + 1 + value.size())});
      pairs.append(key).append(1, '\0').append(value);
      pairs.resize((pairs.size() + 3) / 4 * 4);
    }
    const auto keys_size = static_cast<std::uint32_t>(pairs.size()), size = static_cast<std::uint32_t>(level.size());
    std::string file = "\xabKTX 20\xbb\r\n\x1a\n" + std::string(120, '\0');
    file = with_words(file, 12, {format, 1, width, height, depth, 0, 1, 1, scheme, 104, 28, 132, keys_size});
    const auto blocks = [&](std::uint32_t pixels) { return (pixels + block_side - 1) / block_side; };
    file = with_words(
        file, 80, {132 + keys_size, 0, size, 0, blocks(width) * blocks(height) * std::max(depth, 1U) * texel_bytes});
    file = with_words(file, 104,
                      {28, 0, 0x180002, model | primaries << 8 | transfer << 16, (block_side - 1) * 0x101,
                       scheme == 0 ? texel_bytes : 0});
    return file + pairs + level;
  }
};

class Textures {
protected:
  /// Saves the image's chain in its own sample type, and returns the file.
  std::string save_chain(const Image& image, const std::string& name, const std::vector<Argument>& arguments = {}) {
    engine.save(Graph{}.source(image).then("mipmap", arguments), folder / name,
                {{"type", to_string(image.info().format.type)}});
    return read_file(folder / name);
  }

  /// A level as it is stored.
  Image load_level(const std::string& name, int level = 0) {
    const Node node = Graph{}.add("load", {{"path", folder / name}, {"level", level}});
    return engine.render(node, {.format = engine.describe(node).format});
  }

  Image load_bytes(const std::string& name, const std::string& bytes) {
    folder.write(name, bytes);
    return load_level(name);
  }

  /// Loads the bytes, saves them untouched, and returns the new file.
  std::string copy_of(const std::string& bytes, const std::string& name, const std::vector<Setting>& settings = {}) {
    engine.save(Graph{}.load(folder.write("original", bytes)), folder / name, settings);
    return read_file(folder / name);
  }

  Engine& engine = cpu().engine();
  TemporaryFolder folder;
};

}  // namespace kiln::test
