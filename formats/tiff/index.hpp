#pragma once

#include "formats/tiff/directory.hpp"

namespace kiln::io {

/// The little that must be known of a directory to tell its role in the file.
struct TiffImage {
  explicit TiffImage(const TiffDirectory& tags);

  /// Whether the two agree in size, channels and depth.
  bool has_shape_of(const TiffImage& other) const;
  /// Whether this is smaller than `full` and has its proportions, but for rounding.
  bool is_reduction_of(const TiffImage& full) const;

  std::uint64_t directory;
  std::uint64_t width, height, samples, bits;
  bool tiled, is_mask;
  /// It says that it is a level, a thumbnail or a mask of another image.
  bool is_auxiliary;
};

/// The images that accompany one page.
struct TiffCompanions {
  /// What `load level=N` reads, from 1: the levels of a pyramid from the largest, then any thumbnails and labels.
  std::vector<TiffImage> smaller;
  /// How many of them are the levels of a pyramid.
  std::int64_t levels = 0;
  /// How many images are neither those nor thumbnails of the page.
  std::int64_t others = 0;
};

/// Sorts the directories of a file into pages and the levels, thumbnails and masks that accompany them.
class TiffIndex {
public:
  /// Throws Error if the file ends within any directory or the value of any tag.
  explicit TiffIndex(const TiffSource& source);

  /// Every directory of the file's main chain, in order.
  const std::vector<TiffImage>& chain() const { return chain_; }
  /// The images in their own right, in order. There is at least one.
  const std::vector<TiffImage>& pages() const { return pages_; }
  /// The rest of the chain.
  const std::vector<TiffImage>& auxiliaries() const { return auxiliaries_; }

  /// Those that hang below a page as SubIFDs, and those that the chain has for it.
  TiffCompanions companions_of(const TiffImage& page) const;
  /// How many auxiliary images belong to no page, as far as can be told.
  std::int64_t strays() const { return strays_; }

private:
  std::vector<TiffImage> images_from(const std::vector<std::uint64_t>& offsets) const;
  std::vector<TiffImage> images_below(const TiffImage& image) const;
  void find_pages();
  void assign_auxiliaries();

  const TiffSource* source_;
  std::vector<TiffImage> chain_, pages_, auxiliaries_;
  /// By the directory of their page.
  std::multimap<std::uint64_t, TiffImage> assigned_;
  std::int64_t strays_ = 0;
};

}  // namespace kiln::io
