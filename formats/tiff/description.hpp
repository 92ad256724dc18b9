#pragma once

#include <kiln/engine/error.hpp>
#include <kiln/engine/image_info.hpp>

#include <string_view>

namespace kiln::io {

/// The programs that describe a stack in the ImageDescription tag.
enum class StackDialect : std::uint8_t { none, imagej, ome, tifffile };

StackDialect dialect_of(std::string_view description);

/// How the pages of a TIFF file form a stack, as the first page's description says.
struct StackDescription {
  struct Axis {
    /// z, c for channels or t for time.
    char name;
    std::int64_t size;
  };
  /// The size of a voxel along one axis.
  struct Length {
    double size = 1;
    std::string unit{};
  };

  /// Far above any real stack, and small enough that a table of planes is cheap.
  static constexpr std::int64_t most_planes = 1 << 24;

  /// Fastest first. Empty when the pages are simply slices.
  std::vector<Axis> axes{};
  /// The place of each plane in the chain of directories, or -1 for one that is missing. Empty when they are the
  /// pages, in order.
  std::vector<std::int64_t> directories{};
  /// How many more images the file describes.
  std::int64_t other_images = 0;

  std::optional<std::array<double, 3>> spacing{};
  std::string unit{};
  bool has_z_spacing = false;
  /// What the user wrote about the image.
  std::string note{};

  std::int64_t size(char axis) const;
  std::int64_t planes() const;
  /// The place of a plane in the order of `axes`.
  std::int64_t index(std::int64_t z, std::int64_t channel, std::int64_t time) const;

  /// Takes the lengths that a file states, each in its own unit, into the unit of the first. A length that is not
  /// positive, or whose unit cannot be converted, counts as not stated.
  void set_spacing(const std::array<std::optional<Length>, 3>& lengths);
};

/// What else a description is read against.
struct DescribedPages {
  /// How many pages there are, and how many directories the chain has.
  std::int64_t count = 1, directories = 1;
  /// The samples in a pixel, and in a whole page.
  std::int64_t samples = 1;
  double values = 1;
  /// The resolution tags, which ImageJ counts in its own unit.
  std::array<double, 2> pixels_per_unit{1, 1};
  /// If only one directory is to be read, its place in the chain.
  std::optional<std::int64_t> chosen{};
};

StackDescription parse_description(std::string_view text, const DescribedPages& pages, const Warn& warn);

/// Whether an image's spacing, if it has one, says nothing of z.
inline bool has_separate_pages(const Metadata& metadata) { return metadata.paged || metadata.layered; }

}  // namespace kiln::io
