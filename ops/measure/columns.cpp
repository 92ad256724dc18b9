#include "ops/measure/columns.hpp"

#include <fmt/format.h>
#include <kiln/engine/interval.hpp>
#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace kiln::measure {
namespace {

/// The columns, with no values yet. `fill_row` follows their order.
std::vector<ValueTable::Column> empty_columns(std::size_t channels) {
  std::vector<ValueTable::Column> columns;
  for (const char* name : {"label", "voxels"}) columns.push_back({.name = name, .integers = true});
  for (const char* name : {"volume", "x", "y", "z"}) columns.push_back({.name = name});
  for (const char* name : {"min_x", "min_y", "min_z", "max_x", "max_y", "max_z"})
    columns.push_back({.name = name, .integers = true});
  for (std::size_t channel = 0; channel < channels; ++channel) {
    for (const char* name : {"mean", "min", "max", "sum"})
      columns.push_back({.name = channels == 1 ? name : fmt::format("{}_{}", name, channel)});
  }
  return columns;
}

/// The double nearest to the decimal text that `std::to_chars` makes of these arguments.
double through_decimal(auto number, auto... style) {
  constexpr std::size_t longest_number = 32;
  std::array<char, longest_number> text{};
  const char* const end = std::to_chars(text.data(), text.data() + text.size(), number, style...).ptr;
  double result = number;
  std::from_chars(text.data(), end, result);
  return result;
}

/// NIfTI stores a spacing as floats. The float nearest to 0.4 stands for 0.4, and not for 0.4000000059604645.
double intended_length(double length) {
  const auto single = static_cast<float>(length);
  return single == length ? through_decimal(single) : length;
}

/// For a picture, and for slices with no known distance between them, it is a pixel's area.
double voxel_volume(const ImageInfo& image) {
  const Metadata& metadata = image.metadata;
  const auto [x, y, z] = metadata.spacing.value_or(std::array{1.0, 1.0, 1.0});
  const bool has_depth = image.bounds.depth > 1 && !metadata.paged && !metadata.layered;
  return std::abs(intended_length(x) * intended_length(y) * (has_depth ? intended_length(z) : 1));
}

/// The last digits of the product are dropped. They hold only the error of a spacing such as 0.4 in binary.
double volume_of(double voxels, double volume_of_one) {
  constexpr int digits_kept = 14;
  const double volume = voxels * volume_of_one;
  return volume == std::floor(volume) ? volume : through_decimal(volume, std::chars_format::general, digits_kept);
}

void fill_row(ValueTable& table, std::size_t to, const LabelRows& rows, std::size_t from, const Region& bounds,
              double volume_of_one) {
  auto column = table.columns.begin();
  const auto put = [&](auto value) { (column++)->values[to] = static_cast<double>(value); };
  const std::array corner{bounds.x, bounds.y, bounds.z};
  const Shape& shape = rows.shape(from);
  const auto voxels = static_cast<double>(shape.voxels);

  put(shape.label);
  put(voxels);
  put(volume_of(voxels, volume_of_one));
  for (std::size_t axis = 0; axis < 3; ++axis)
    put(static_cast<double>(corner[axis]) + static_cast<double>(shape.sums[axis]) / voxels);
  for (std::size_t axis = 0; axis < 3; ++axis) put(corner[axis] + ~shape.inverted_least[axis]);
  for (std::size_t axis = 0; axis < 3; ++axis) put(corner[axis] + shape.greatest[axis]);
  for (std::size_t channel = 0; channel < rows.channels(); ++channel) {
    const Intensity& intensity = rows.intensity(from, channel);
    const double sum = intensity.sum();
    for (const double value : {sum / voxels, intensity.least(), intensity.greatest(), sum}) put(value);
  }
}

}  // namespace

ValueTable table_of(const LabelRows& rows, const ImageInfo& labels) {
  constexpr std::size_t rows_per_task = 1 << 14;
  const std::vector<std::uint32_t> order = rows.in_order();
  const double volume_of_one = voxel_volume(labels);
  ValueTable table{empty_columns(rows.channels())};
  parallel_for(table.columns.size(), [&](std::size_t column) { table.columns[column].values.resize(order.size()); });
  parallel_for(divide_up(std::ssize(order), rows_per_task), [&](std::size_t task) {
    for (std::size_t row = task * rows_per_task; row < std::min((task + 1) * rows_per_task, order.size()); ++row)
      fill_row(table, row, rows, order[row], labels.bounds, volume_of_one);
  });
  return table;
}

std::size_t table_bytes(const LabelRows& rows) {
  return rows.size() * empty_columns(rows.channels()).size() * sizeof(double);
}

}  // namespace kiln::measure
