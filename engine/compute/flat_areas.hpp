#pragma once

#include "engine/compute/output_writer.hpp"

#include <kiln/engine/view.hpp>

#include <span>
#include <utility>
#include <vector>

namespace kiln {

/// The parts of a job's output that its op has filled with one pixel each, instead of writing their floats.
class FlatAreas {
public:
  bool empty() const { return areas_.empty(); }
  void add(const Region& part, std::span<const float> pixel);

  /// Writes their floats after all.
  void write_into(const Floats& output) const;

  /// Converts the whole output row by row, but only one pixel of each flat area.
  void convert(const Floats& output, Converter& converter, OutputWriter& writer, Scratch& scratch);

private:
  struct Area {
    /// It has one slice.
    Region region;
    std::size_t first_sample = 0;
  };

  std::int64_t begin_rows(const Region& row, Converter& converter, std::byte* pixels);
  const std::byte* pixel_of(const Area& area) const {
    return reinterpret_cast<const std::byte*>(&samples_[area.first_sample]);
  }

  std::vector<Area> areas_;
  std::vector<float> samples_;
  /// Where the current row is not flat, as columns and widths.
  std::vector<std::pair<std::int64_t, std::int64_t>> gaps_;
};

}  // namespace kiln
