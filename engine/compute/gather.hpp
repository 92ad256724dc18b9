#pragma once

#include "engine/pixels/converter.hpp"
#include "engine/tiles/tiled_image.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/wire.hpp>

#include <optional>
#include <vector>

namespace kiln {

/// Makes the same columns of any row of an image as floats, converted and extended by the edge rule.
class RowGatherer {
public:
  RowGatherer(const TiledImage& image, Interval columns, Edge edge, const Conversion& conversion, Simd simd,
              Scratch& scratch);

  /// Writes a row to `to`.
  void assemble(std::int64_t y, std::int64_t z, float* to);
  /// Points into a tile if that has the row's floats already, and otherwise assembles them in `spare`.
  const float* row(std::int64_t y, std::int64_t z, float* spare);
  /// The stored pixels of a row's columns inside the image, as far as they lie in one tile. The image must have the
  /// tiles for this row.
  std::span<const std::byte> stored(std::int64_t y, std::int64_t z);

private:
  /// A run of columns in a wanted row that the edge rule maps to evenly spaced columns of the image.
  struct ColumnRun {
    std::int64_t x = 0, length = 1;
    /// The image's column for the first of the run. It is empty if the run takes the edge's constant colour.
    std::optional<std::int64_t> source;
    /// From one column's source to the next: 1, 0 or -1.
    std::int64_t step = 0;
  };

  static std::vector<ColumnRun> column_runs(Interval wanted, Interval bounds, Edge edge);
  bool move_inside(std::int64_t& y, std::int64_t& z) const;
  const Pixels& tile_at(std::int64_t x, std::int64_t y, std::int64_t z);
  void convert(Interval columns, std::int64_t y, std::int64_t z, float* to);

  const TiledImage& image_;
  Axes bounds_;
  Interval columns_;
  Edge edge_;
  std::vector<ColumnRun> runs_;
  std::array<float, 4> outside_;
  Converter converter_;
  int channels_;
  /// The last tile that was read. It is remembered because a search costs more than a short row.
  const Pixels* tile_ = nullptr;
};

/// A region of an image as floats, converted and extended by the edge rule. If one tile already has those floats, it is
/// a view of that tile. Otherwise it is assembled in scratch memory.
ConstFloats gather(const TiledImage& image, const Region& wanted, Edge edge, const Conversion& conversion, Simd simd,
                   Scratch& scratch);

/// The same for a large region, which all threads help to assemble.
ConstFloats gather_on_all_threads(const TiledImage& image, const Region& wanted, Edge edge,
                                  const Conversion& conversion, Simd simd, Scratch& scratch);

/// The same floats, for a region that lies inside theirs.
template <class Float>
BasicFloats<Float> part_of(const BasicFloats<Float>& all, const Region& part) {
  return {all.at(part.x, part.y, part.z), part, all.channels, all.row_stride, all.slice_stride};
}

/// Uninitialised floats. Unless the rows are short and very many, they start on cache lines and do not all fall into
/// the same cache sets.
Floats scratch_floats(const Region& region, int channels, Scratch& scratch);
/// The memory that those take, with their padding.
double bytes_of_scratch_floats(const Region& region, int channels);

/// Cuts a region, which must not be empty, into bands of whole rows that are each worth a thread's while.
Grid bands_for_threads(const Region& region);

/// Views pixels whose samples are `f32` as Floats, without copying them.
Floats as_floats(const Pixels& pixels);

}  // namespace kiln
