#pragma once

#include "formats/tiff/directory.hpp"
#include "tests/ops/io/files.hpp"

#include <tiff.h>
#include <kiln/formats/bytes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

// An imagined camera, which photographs a scene of linear sRGB and writes a DNG file.

namespace kiln::test {

struct RawPhoto {
  int width = 96, height = 64;
  /// The colour filter's rows, in which 0 is red, 1 green and 2 blue. Without a filter, each pixel has all three.
  std::vector<std::string> filter{"01", "12"};
  /// What the light, which is not daylight, makes of white in the sensor's red, green and blue.
  std::array<double, 3> neutral{0.6, 1, 0.5};
  std::uint16_t black = 512, white = 16383;
  /// These replace or add tags. An empty field removes one.
  io::TiffFields tags{};
  /// Puts a preview into the first directory and the sensor's data below it, as most cameras do.
  bool has_preview = false;
};

inline io::TiffField short_field(const Words& numbers) { return io::TiffField::of(TIFF_SHORT, numbers); }
inline io::TiffField one_long(std::size_t number) {
  return io::TiffField::of(TIFF_LONG, std::vector{static_cast<std::uint32_t>(number)});
}

inline io::TiffField fractions(std::uint16_t type, const std::vector<double>& numbers) {
  constexpr std::int32_t denominator = 100000;
  std::vector<std::int32_t> pairs;
  for (const double number : numbers) {
    pairs.insert(pairs.end(), {static_cast<std::int32_t>(std::lround(number * denominator)), denominator});
  }
  io::TiffField field = io::TiffField::of(type, pairs);
  field.count = numbers.size();
  return field;
}

/// From linear sRGB to the sensor's colours, whose filters overlap. White stays white.
inline constexpr double srgb_to_sensor[3][3]{{0.6, 0.3, 0.1}, {0.1, 0.7, 0.2}, {0.05, 0.25, 0.7}};

/// DNG's ColorMatrix1, which is from XYZ to the sensor's colours.
inline std::vector<double> xyz_to_sensor() {
  constexpr double xyz_to_srgb[3][3]{
      {3.2404542, -1.5371385, -0.4985314}, {-0.969266, 1.8760108, 0.041556}, {0.0556434, -0.2040259, 1.0572252}};
  std::vector<double> matrix(9);
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    for (int k = 0; k < 3; ++k) matrix[i] += srgb_to_sensor[i / 3][k] * xyz_to_srgb[k][i % 3];
  }
  return matrix;
}

inline Words sensor_samples(const RawPhoto& photo, const Pattern& scene) {
  Words all;
  const std::size_t period = photo.filter.size();
  for (int y = 0; y < photo.height; ++y) {
    for (int x = 0; x < photo.width; ++x) {
      for (int channel = 0; channel < 3; ++channel) {
        if (period > 0 && photo.filter[y % period][x % period] != '0' + channel) continue;
        double light = 0;
        for (int k = 0; k < 3; ++k) light += srgb_to_sensor[channel][k] * scene(x, y, 0, k);
        const double share = std::clamp(light * photo.neutral[channel], 0.0, 1.0);
        all.push_back(photo.black + std::lround(share * (photo.white - photo.black)));
      }
    }
  }
  return all;
}

inline io::TiffFields sensor_tags(const RawPhoto& photo) {
  const auto period = static_cast<std::uint16_t>(photo.filter.size());
  const std::uint16_t channels = period > 0 ? 1 : 3;
  constexpr std::uint16_t linear_raw = 34892;
  io::TiffFields tags{{TIFFTAG_SUBFILETYPE, one_long(0)},
                      {TIFFTAG_IMAGEWIDTH, one_long(photo.width)},
                      {TIFFTAG_IMAGELENGTH, one_long(photo.height)},
                      {TIFFTAG_BITSPERSAMPLE, short_field(Words(channels, 16))},
                      {TIFFTAG_COMPRESSION, short_field({COMPRESSION_NONE})},
                      {TIFFTAG_PHOTOMETRIC, short_field({linear_raw})},
                      {TIFFTAG_SAMPLESPERPIXEL, short_field({channels})},
                      {TIFFTAG_BLACKLEVEL, short_field(Words(channels, photo.black))},
                      {TIFFTAG_WHITELEVEL, short_field(Words(channels, photo.white))}};
  if (period == 0) return tags;
  Bytes pattern;
  for (const std::string& row : photo.filter) {
    for (const char colour : row) pattern.push_back(colour - '0');
  }
  tags[TIFFTAG_PHOTOMETRIC] = short_field({PHOTOMETRIC_CFA});
  tags[TIFFTAG_CFAREPEATPATTERNDIM] = short_field({period, period});
  tags[TIFFTAG_CFAPATTERN] = io::TiffField::of(TIFF_BYTE, pattern);
  return tags;
}

/// The file with these bytes as its sensor's data. They come last, as in a camera's files. The directories lie
/// beyond the first 4096 bytes, by which most formats are recognised.
inline std::string raw_file(const RawPhoto& photo, std::string_view sensor_data) {
  constexpr std::size_t header_bytes = 8, directories_start = 5000, data_start = 8000;
  io::TiffFields sensor = sensor_tags(photo);
  sensor[TIFFTAG_STRIPOFFSETS] = one_long(data_start);
  sensor[TIFFTAG_STRIPBYTECOUNTS] = one_long(sensor_data.size());
  io::TiffFields first{{TIFFTAG_MAKE, io::TiffField::of_text("Acme")},
                       {TIFFTAG_MODEL, io::TiffField::of_text("One")},
                       {TIFFTAG_DNGVERSION, io::TiffField::of(TIFF_BYTE, Bytes{1, 4, 0, 0})},
                       {TIFFTAG_COLORMATRIX1, fractions(TIFF_SRATIONAL, xyz_to_sensor())},
                       {TIFFTAG_ASSHOTNEUTRAL, fractions(TIFF_RATIONAL, {photo.neutral.begin(), photo.neutral.end()})}};
  for (const auto& [tag, field] : photo.tags) {
    io::TiffFields& directory = sensor.contains(tag) ? sensor : first;
    directory[tag] = field;
    if (field.count == 0) directory.erase(tag);
  }

  io::TiffAppendix directories{directories_start, false};
  if (photo.has_preview) {
    first.insert({{TIFFTAG_SUBFILETYPE, one_long(FILETYPE_REDUCEDIMAGE)},
                  {TIFFTAG_IMAGEWIDTH, one_long(8)},
                  {TIFFTAG_IMAGELENGTH, one_long(8)},
                  {TIFFTAG_BITSPERSAMPLE, short_field({8})},
                  {TIFFTAG_PHOTOMETRIC, short_field({PHOTOMETRIC_MINISBLACK})},
                  {TIFFTAG_STRIPOFFSETS, one_long(header_bytes)},
                  {TIFFTAG_STRIPBYTECOUNTS, one_long(64)},
                  {TIFFTAG_SUBIFD, one_long(directories.add(sensor))}});
  } else {
    first.merge(sensor);
  }
  using namespace std::string_view_literals;
  std::string file{std::endian::native == std::endian::little ? "II*\0"sv : "MM\0*"sv};
  file += io::text_of(one_long(directories.add(first)).value);
  file.resize(directories_start);
  file += io::text_of(directories.bytes());
  file.resize(data_start);
  return file.append(sensor_data);
}

inline std::string photograph(const Pattern& scene, const RawPhoto& photo = {}) {
  const Words all = sensor_samples(photo, scene);
  return raw_file(photo, io::text_of(std::as_bytes(std::span{all})));
}

}  // namespace kiln::test
