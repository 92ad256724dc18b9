#pragma once

#include <kiln/engine/area_op.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace kiln::defocus {

/// Spreads each pixel of an image over a disc around it, and adds up what falls on each place. The cost grows with the
/// radius, and not with its square.
///
/// A row of the output is made in two steps. The first goes down each column of the input. For each distance along the
/// row, it adds up the column's pixels whose discs reach that far. The second step adds, for each output pixel, one of
/// those partial sums from each column nearby. Nothing is ever subtracted, so a highlight leaves no rounding error
/// outside its disc, and no sum depends on where a job starts.
class DiscSums final : public AreaOp {
public:
  /// `sources` is read as it is stored, and must have 1, 2 or 4 channels of floats. `squared_radii` gives each of its
  /// pixels a disc of its own, which may not be larger than `radius`. Every pixel of `bounds` must be within reach.
  DiscSums(const Wire& sources, const std::optional<Wire>& squared_radii, double radius, const Region& bounds);

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  bool has_radii() const { return inputs_.size() > 1; }
  std::size_t pixel_bytes() const { return inputs_.front().format.pixel_bytes(); }

  std::vector<Reading> inputs_;
  Region bounds_;
  /// For each distance from the middle of the largest disc, how far that disc reaches along the other axis.
  std::vector<std::int32_t> half_chords_;
  /// The radius in whole pixels, and the farthest that any column lies from an output pixel that it reaches.
  std::int32_t reach_, widest_;
};

}  // namespace kiln::defocus
