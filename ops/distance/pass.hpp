#pragma once

#include "ops/distance/metric.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::distance {

/// Extends the search for the nearest zero along one more axis. Each voxel gets the least, over its whole line, of
/// another voxel's square joined with the way there.
///
/// Between passes, squares are stored as `Metric::words` channels of u32, with the low word first.
class Pass final : public AreaOp {
public:
  /// The first pass reads the mask, where a voxel is zero if all its colours are, or if its alpha is. The last pass
  /// writes distances.
  struct Place {
    bool is_first = false, is_last = false;
  };

  Pass(Reading input, std::size_t axis, const Metric& metric, Place place)
      : input_(std::move(input)), axis_(axis), metric_(metric), place_(place) {}

  AreaLayout layout() const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  /// Of a line.
  std::int64_t length() const;
  /// A job's region, with one voxel in the place of each cell of this length along the line.
  Region cells_of(const Region& job, std::int64_t cell_length) const;

  /// How many 32-bit notes the kernels keep for each line.
  std::int64_t notes_of_line() const;
  /// Launches a kernel with a work-item for each cell. `arguments` are those that follow its Cells.
  template <class... Arguments>
  void launch(ClJob& job, std::string_view kernel, std::int64_t cell_length, const Arguments&... arguments) const;

  Reading input_;
  std::size_t axis_;
  Metric metric_;
  Place place_;
};

/// Adds the passes that give each voxel of a bounded mask its distance to the nearest zero, as one channel of data.
/// It is infinite where there is no zero.
Wire add_distances(Expansion& node, Reading mask, const Metric& metric);

}  // namespace kiln::distance
