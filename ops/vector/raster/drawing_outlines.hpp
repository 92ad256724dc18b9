#pragma once

#include "ops/vector/raster/outline.hpp"

#include <span>
#include <vector>

namespace kiln::contour {

/// The outlines of all the shapes of a drawing.
class DrawingOutlines {
public:
  /// Makes them on all threads.
  DrawingOutlines(const Drawing& drawing, const Region& window);

  const Outline& of_mark(std::size_t mark) const { return outlines_[mark]; }
  std::span<const Outline> of_clip(std::size_t clip) const {
    return std::span{outlines_}.subspan(clip_starts_[clip], clip_starts_[clip + 1] - clip_starts_[clip]);
  }

  /// The marks that reach into a band, in order.
  std::span<const std::uint32_t> marks_in(int band) const {
    return std::span{marks_by_band_}.subspan(band_starts_[band], band_starts_[band + 1] - band_starts_[band]);
  }

private:
  void index_marks(std::size_t marks, int bands);

  /// Those of the marks, and then those of each clip.
  std::vector<Outline> outlines_;
  std::vector<std::size_t> clip_starts_;
  std::vector<std::uint32_t> marks_by_band_;
  std::vector<std::size_t> band_starts_;
};

}  // namespace kiln::contour
