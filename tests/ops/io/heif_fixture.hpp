#pragma once

#include "tests/ops/io/picture_files.hpp"
#include "tests/support/tools.hpp"

#include <fmt/format.h>

#include <cmath>

// What the tests of HEIC and AVIF share. The boxes are those of ISO/IEC 23008-12.

namespace kiln::test {

/// Gentle slopes that differ in each channel and along each axis, so that any turn or swap shows.
inline Image sloped_picture(std::int64_t width, std::int64_t height, const Format& format) {
  return make_image({.width = width, .height = height}, format, [&](auto x, auto y, auto /*z*/, int channel) {
    const double across = static_cast<double>(x) / width, down = static_cast<double>(y) / height;
    return std::array{0.2 + 0.6 * across, 0.7 - 0.5 * down, 0.3 + 0.2 * (across + down), 1 - 0.5 * across}[channel];
  });
}

/// The largest difference between stored samples, in steps of 8 bits.
inline double steps_between(const Image& a, const Image& b) {
  REQUIRE(a.info().bounds == b.info().bounds);
  REQUIRE(a.info().format.channels() == b.info().format.channels());
  const auto in_steps = [](const Image& image) {
    std::vector<double> all;
    if (image.info().format.type == SampleType::u8) {
      for (const auto sample : samples<std::uint8_t>(image)) all.push_back(sample);
    } else {
      for (const auto sample : samples<std::uint16_t>(image)) all.push_back(sample / 257.0);
    }
    return all;
  };
  const std::vector<double> first = in_steps(a), second = in_steps(b);
  double largest = 0;
  for (std::size_t i = 0; i < first.size(); ++i) largest = std::max(largest, std::abs(first[i] - second[i]));
  return largest;
}

/// EXIF that says only that the picture must be turned clockwise.
inline std::string sideways_exif() {
  return "MM" + big_endian(42, 2) + big_endian(8, 4) + big_endian(1, 2) +
         tiff_field(0x112, 3, 1, big_endian(6 << 16, 4)) + big_endian(0, 4);
}

inline std::string heif_box(const std::string& type, const std::string& contents) {
  return big_endian(contents.size() + 8, 4) + type + contents;
}

/// The first box of a type, with its header.
inline std::string heif_box_in(const std::string& file, const std::string& type) {
  const std::size_t start = file.find(type) - 4;
  std::size_t size = 0;
  for (const char byte : file.substr(start, 4)) size = size << 8 | static_cast<std::uint8_t>(byte);
  return file.substr(start, size);
}

inline std::string size_property(int width, int height) {
  return heif_box("ispe", big_endian(0, 4) + big_endian(width, 4) + big_endian(height, 4));
}

/// A HEIC file, spelled out as the standard has it. Items are numbered from 1, and the first is primary.
struct HeicFixture {
  struct Item {
    std::string type, data;
    std::vector<std::string> properties{};
  };
  struct Reference {
    std::string type;
    int from;
    std::vector<int> to;
  };

  std::vector<Item> items;
  std::vector<Reference> references{};

  std::string bytes() const {
    const std::string zero = big_endian(0, 4), type = heif_box("ftyp", "heic" + zero + "mif1heic");
    std::string data, entries, locations, properties, associations, links;
    int id = 0, property_count = 0;
    for (const Item& item : items) {
      const std::string number = big_endian(++id, 2), no_index = big_endian(0, 2);
      entries += heif_box("infe", big_endian(2 << 24, 4).append(number).append(no_index).append(item.type) + '\0');
      locations += number + no_index + big_endian(1, 2) + big_endian(type.size() + 8 + data.size(), 4) +
                   big_endian(item.data.size(), 4);
      data += item.data;
      associations += number + big_endian(item.properties.size(), 1);
      for (const std::string& property : item.properties) {
        properties += property;
        associations += big_endian(++property_count, 1);
      }
    }
    for (const Reference& reference : references) {
      std::string ids = big_endian(reference.from, 2) + big_endian(reference.to.size(), 2);
      for (const int to : reference.to) ids += big_endian(to, 2);
      links += heif_box(reference.type, ids);
    }
    const std::string meta =
        heif_box("hdlr", zero + zero + "pict" + std::string(13, 0)) + heif_box("pitm", zero + big_endian(1, 2)) +
        heif_box("iinf", zero + big_endian(id, 2) + entries) + heif_box("iref", zero + links) +
        heif_box("iprp", heif_box("ipco", properties) + heif_box("ipma", zero + big_endian(id, 4) + associations)) +
        heif_box("iloc", zero + big_endian(0x4400, 2) + big_endian(id, 2) + locations);
    return type + heif_box("mdat", data) + heif_box("meta", zero + meta) + heif_box("free", zero);
  }
};

}  // namespace kiln::test
