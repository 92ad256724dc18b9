#pragma once

#include "ops/vector/raster/outline.hpp"
#include "ops/vector/raster/tile_box.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace kiln::contour {

/// The outlines of the shapes of a drawing within a window, and which marks reach into each band.
///
/// An outline takes ten times the memory of a small shape. So if there are very many of those, as in a scatter plot,
/// their outlines are deferred: whoever needs one makes it.
class DrawingOutlines {
public:
  /// A mark, and the columns of tiles that it may reach.
  struct BandMark {
    std::uint32_t mark = 0;
    std::uint16_t first_column = 0, end_column = 0;

    bool reaches(const TileBox& tiles) const {
      return first_column < tiles.end_column && tiles.first_column < end_column;
    }
  };

  /// Makes them on all threads. The window has at most 65535 columns of tiles.
  DrawingOutlines(const Drawing& drawing, const Region& window);

  const Region& window() const { return window_; }
  std::size_t deferred_marks() const { return deferred_marks_; }

  /// Null if it is deferred, or lies outside the window.
  const Outline* of_mark(std::size_t mark) const { return of_marks_[mark].get(); }
  std::span<const Outline> of_clip(std::size_t clip) const {
    return std::span{of_clips_}.subspan(clip_starts_[clip], clip_starts_[clip + 1] - clip_starts_[clip]);
  }

  /// The marks that reach into a band, in order.
  std::span<const BandMark> marks_in(int band) const {
    return std::span{marks_by_band_}.subspan(band_starts_[band], band_starts_[band + 1] - band_starts_[band]);
  }

private:
  void make_outlines(const Drawing& drawing, std::span<const std::uint32_t> marks);
  void index_marks(std::span<const TileBox> boxes);

  Region window_;
  std::size_t deferred_marks_ = 0;
  std::vector<std::unique_ptr<Outline>> of_marks_;
  std::vector<Outline> of_clips_;
  std::vector<std::size_t> clip_starts_;
  std::vector<BandMark> marks_by_band_;
  std::vector<std::size_t> band_starts_;
};

}  // namespace kiln::contour
