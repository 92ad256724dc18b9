#pragma once

#include <kiln/engine/error.hpp>
#include <kiln/engine/image_info.hpp>

#include <string_view>

namespace kiln::io {

/// How the pages of a TIFF file form a stack, as ImageJ, OME or tifffile note it in the first page's description.
struct StackDescription {
  struct Axis {
    /// z, c for channels or t for time.
    char name;
    std::int64_t size;
  };

  /// Fastest first. Empty when the pages are simply slices.
  std::vector<Axis> axes;
  /// The page of each plane, or -1 for one that is missing. Empty when they are in order.
  std::vector<std::int64_t> pages;
  std::optional<std::array<double, 3>> spacing;
  std::string unit;

  std::int64_t size(char axis) const;
  std::int64_t planes() const;
  /// The place of a plane in the order of `axes`.
  std::int64_t index(std::int64_t z, std::int64_t channel, std::int64_t time) const;
};

/// What else a description is read against.
struct DescribedPages {
  std::int64_t count = 1;
  /// The samples in a pixel, and in a whole page.
  int samples = 1;
  double values = 1;
  /// The resolution tags, which ImageJ counts in its own unit.
  std::array<float, 2> pixels_per_unit{1, 1};
};

StackDescription parse_description(std::string_view text, const DescribedPages& pages, const Warn& warn);

std::string imagej_description(const ImageInfo& image);
std::string ome_description(const ImageInfo& image);

}  // namespace kiln::io
