#include "formats/tiff/geo.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tiff.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

/// Two rows of three, as `Metadata::to_map`.
using MapMatrix = std::array<double, 6>;

struct GeoTag {
  std::uint16_t number, type;
  /// Of `Metadata::extra`. Numbers are kept there as decimals that read back exactly.
  const char* key;
};

constexpr GeoTag pixel_scale{33550, TIFF_DOUBLE, "tiff:model-pixel-scale"},
    tie_points{33922, TIFF_DOUBLE, "tiff:model-tie-points"},
    transformation{34264, TIFF_DOUBLE, "tiff:model-transformation"}, geo_keys{34735, TIFF_SHORT, "tiff:geo-keys"},
    geo_doubles{34736, TIFF_DOUBLE, "tiff:geo-double-params"}, geo_texts{34737, TIFF_ASCII, "tiff:geo-ascii-params"},
    gdal_metadata{42112, TIFF_ASCII, "tiff:gdal-metadata"}, gdal_nodata{42113, TIFF_ASCII, "tiff:gdal-nodata"},
    sensor_model{50844, TIFF_DOUBLE, "tiff:rpc-coefficients"};
constexpr std::array geo_tags{pixel_scale, tie_points,    transformation, geo_keys,    geo_doubles,
                              geo_texts,   gdal_metadata, gdal_nodata,    sensor_model};

/// A tie point is a column, a row and a height, and then the x, y and z of that place on the map.
constexpr std::size_t tie_point_size = 6, transformation_size = 16;

std::vector<double> numbers_of(const Metadata& metadata, const GeoTag& tag) {
  std::vector<double> numbers;
  if (const auto found = metadata.extra.find(tag.key); found != metadata.extra.end()) {
    for (const auto word : words_of(found->second)) numbers.push_back(read_number(word).value_or(NAN));
  }
  return numbers;
}

/// How far the tags' raster coordinates lag behind ours: under PixelIsPoint, (0, 0) is the first pixel's centre.
double raster_shift(const Metadata& metadata) {
  constexpr double raster_type_key = 1025, pixel_is_point = 2;
  const auto keys = numbers_of(metadata, geo_keys);
  // After a header of four numbers, each key has four: its name, where its value is, how long it is, and the value.
  for (std::size_t i = 4; i + 3 < keys.size(); i += 4) {
    if (keys[i] == raster_type_key && keys[i + 1] == 0 && keys[i + 3] == pixel_is_point) return 0.5;
  }
  return 0;
}

/// The same map for coordinates whose origin lies at (x, y).
MapMatrix with_origin(MapMatrix map, double x, double y) {
  map[2] += map[0] * x + map[1] * y;
  map[5] += map[3] * x + map[4] * y;
  return map;
}

struct Placement {
  MapMatrix map{1, 0, 0, 0, 1, 0};
  /// Otherwise the tags say something that no matrix does.
  bool is_exact = false;
};

/// The affine map that fits tie points best, by least squares.
Placement fitted_to(const std::vector<double>& ties) {
  const std::size_t count = ties.size() / tie_point_size;
  const auto at = [&](std::size_t point, std::size_t part) { return ties[point * tie_point_size + part]; };
  std::array<double, tie_point_size> mean{};
  for (std::size_t i = 0; i < count * tie_point_size; ++i) mean.at(i % tie_point_size) += ties[i] / count;
  const auto covariance = [&](std::size_t a, std::size_t b) {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += (at(i, a) - mean.at(a)) * (at(i, b) - mean.at(b));
    return sum;
  };
  const double xx = covariance(0, 0), xy = covariance(0, 1), yy = covariance(1, 1), determinant = xx * yy - xy * xy;
  if (!(determinant > 1e-9 * xx * yy)) return {};

  constexpr double tolerance_in_pixels = 1e-3;
  Placement placement{.is_exact = true};
  for (const std::size_t axis : {0, 1}) {
    const std::size_t part = 3 + axis;
    const double a = (covariance(0, part) * yy - covariance(1, part) * xy) / determinant;
    const double b = (covariance(1, part) * xx - covariance(0, part) * xy) / determinant;
    const double c = mean.at(part) - a * mean[0] - b * mean[1];
    std::ranges::copy(std::array{a, b, c}, &placement.map.at(3 * axis));
    for (std::size_t i = 0; i < count; ++i) {
      const double miss = a * at(i, 0) + b * at(i, 1) + c - at(i, part);
      if (!(std::abs(miss) <= tolerance_in_pixels * std::hypot(a, b))) placement.is_exact = false;
    }
  }
  return placement;
}

/// Where the tags that were read put the pixels. There is none if they give no place.
std::optional<Placement> placement_by_tags(const Metadata& metadata) {
  const auto scale = numbers_of(metadata, pixel_scale), ties = numbers_of(metadata, tie_points);
  const auto matrix = numbers_of(metadata, transformation);
  Placement placement;
  if (scale.size() >= 2 && ties.size() >= tie_point_size && scale[0] != 0 && scale[1] != 0) {
    placement = {with_origin({scale[0], 0, ties[3], 0, -scale[1], ties[4]}, -ties[0], -ties[1]), true};
  } else if (matrix.size() == transformation_size) {
    placement = {{matrix[0], matrix[1], matrix[3], matrix[4], matrix[5], matrix[7]}, true};
  } else if (!ties.empty() || metadata.extra.contains(sensor_model.key)) {
    placement = fitted_to(ties);
  } else {
    return std::nullopt;
  }
  if (!std::ranges::all_of(placement.map, [](double entry) { return std::isfinite(entry); })) placement = {};
  const double shift = raster_shift(metadata);
  placement.map = with_origin(placement.map, -shift, -shift);
  return placement;
}

TiffFields fields_as_read(const Metadata& metadata) {
  TiffFields fields;
  for (const auto& tag : geo_tags) {
    if (!metadata.extra.contains(tag.key)) continue;
    if (tag.type == TIFF_ASCII) {
      fields[tag.number] = TiffField::of_text(metadata.extra.at(tag.key));
    } else if (tag.type == TIFF_DOUBLE) {
      fields[tag.number] = TiffField::of(tag.type, numbers_of(metadata, tag));
    } else {
      std::vector<std::uint16_t> words;
      for (const double number : numbers_of(metadata, tag))
        words.push_back(number >= 0 && number <= UINT16_MAX ? static_cast<std::uint16_t>(number) : 0);
      fields[tag.number] = TiffField::of(tag.type, words);
    }
  }
  return fields;
}

/// A scale and a tie point where north is up, since more programs read those, and otherwise a matrix.
TiffFields fields_of_map(const MapMatrix& to_map, const ImageInfo& image) {
  const double shift = raster_shift(image.metadata);
  const auto [a, b, c, d, e, f] = with_origin(to_map, image.bounds.x + shift, image.bounds.y + shift);

  // Heights are scaled as they were.
  const auto scale = numbers_of(image.metadata, pixel_scale), ties = numbers_of(image.metadata, tie_points);
  const auto matrix = numbers_of(image.metadata, transformation);
  double z_scale = 0, z_offset = 0;
  if (scale.size() >= 3 && ties.size() >= tie_point_size) {
    z_scale = scale[2];
    z_offset = ties[5] - ties[2] * z_scale;
  } else if (matrix.size() == transformation_size) {
    z_scale = matrix[10];
    z_offset = matrix[11];
  }

  const auto doubles = [](const std::vector<double>& numbers) { return TiffField::of(TIFF_DOUBLE, numbers); };
  if (b == 0 && d == 0 && a > 0 && e < 0)
    return {{pixel_scale.number, doubles({a, -e, z_scale})}, {tie_points.number, doubles({0, 0, 0, c, f, z_offset})}};
  return {{transformation.number, doubles({a, b, 0, c, d, e, 0, f, 0, 0, z_scale, z_offset, 0, 0, 0, 1})}};
}

}  // namespace

void read_geotiff(const TiffDirectory& page, Metadata& metadata) {
  for (const auto& tag : geo_tags) {
    if (page.size_of_value(tag.number) == 0) continue;
    metadata.extra[tag.key] =
        tag.type == TIFF_ASCII ? page.text(tag.number) : fmt::format("{}", fmt::join(page.numbers(tag.number), " "));
  }
  if (const auto placement = placement_by_tags(metadata)) metadata.to_map = placement->map;
}

TiffFields geotiff_fields(const ImageInfo& image, const Warn& warn) {
  const Metadata& metadata = image.metadata;
  TiffFields fields = fields_as_read(metadata);
  // GDAL's notes hold statistics of the samples.
  if (metadata.computed) fields.erase(gdal_metadata.number);

  const auto before = placement_by_tags(metadata);
  if (!before && !metadata.to_map) return fields;
  if (before && metadata.to_map == before->map && image.bounds.x == 0 && image.bounds.y == 0) return fields;

  for (const auto& tag : {pixel_scale, tie_points, transformation}) fields.erase(tag.number);
  const bool had_sensor_model = fields.erase(sensor_model.number) > 0;
  if (metadata.to_map && (!before || before->is_exact)) {
    fields.merge(fields_of_map(*metadata.to_map, image));
    if (had_sensor_model) warn("the pixels have moved, so the GeoTIFF's RPC sensor model is left out");
  } else {
    for (const auto& tag : {geo_keys, geo_doubles, geo_texts}) fields.erase(tag.number);
    warn("the pixels have moved in a way that the GeoTIFF tags cannot follow, so the file has no place on the map");
  }
  return fields;
}

}  // namespace kiln::io
