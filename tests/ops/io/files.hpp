#pragma once

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cstring>

namespace kiln::test {

inline Format encoded(int channels, SampleType type = SampleType::u8) {
  return {.colours = channels < 3 ? 1 : 3,
          .alpha = channels % 2 == 0 ? Alpha::straight : Alpha::none,
          .light = Light::encoded,
          .type = type};
}

inline Format data_of(SampleType type, int channels = 1) {
  return {.colours = channels, .light = Light::data, .type = type};
}

inline Node load_node(const std::filesystem::path& file, std::vector<Argument> arguments = {}) {
  arguments.emplace_back("path", file);
  return Graph{}.add("load", arguments);
}

/// The file's pixels in the format that it has.
inline Image load_image(const std::filesystem::path& file, const std::vector<Argument>& arguments = {}) {
  const Node node = load_node(file, arguments);
  return cpu().engine().render(node, {.format = cpu().engine().describe(node).format});
}

/// Returns the warnings, a line each.
inline std::string save_node(const Node& node, const std::filesystem::path& file,
                             const std::vector<Setting>& settings = {}) {
  Report report;
  cpu().engine().save(node, file, settings, {.report = &report});
  std::string warnings;
  for (const auto& warning : report.warnings) warnings += warning + '\n';
  return warnings;
}

/// Saves an image as if it had come from a file of its own sample type.
inline std::string save_image(const Image& image, const std::filesystem::path& file,
                              const std::vector<Setting>& settings = {}, Metadata metadata = {}) {
  metadata.file_type = image.info().format.type;
  return save_node(Graph{}.source(image.pixels(), metadata), file, settings);
}

template <class Sample>
std::vector<Sample> samples(const Image& image) {
  std::vector<Sample> all(image.info().bounds.pixels() * image.info().format.pixel_bytes() / sizeof(Sample));
  std::memcpy(all.data(), image.pixels().data, all.size() * sizeof(Sample));
  return all;
}

using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<std::uint16_t>;

inline bool same_samples(const Image& a, const Image& b) {
  return a.info().bounds == b.info().bounds && samples<std::uint8_t>(a) == samples<std::uint8_t>(b);
}

template <class Sample>
Image image_of(const Region& bounds, const Format& format, const std::vector<Sample>& all) {
  Image image{{bounds, format}};
  REQUIRE(all.size() * sizeof(Sample) == bounds.pixels() * format.pixel_bytes());
  std::memcpy(image.pixels().data, all.data(), all.size() * sizeof(Sample));
  return image;
}

/// Seeded noise in every byte.
inline Image noise_image(const Region& bounds, const Format& format) {
  Bytes bytes(bounds.pixels() * format.pixel_bytes());
  std::uint32_t state = 1;
  for (auto& byte : bytes) byte = (state = state * 1664525 + 1013904223) >> 24;
  return image_of(bounds, format, bytes);
}

inline std::vector<std::string> names_in(const TemporaryFolder& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator{folder.path()}) names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

inline std::string big_endian(std::uint32_t number, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> 8 * bytes);
  return text;
}

}  // namespace kiln::test
