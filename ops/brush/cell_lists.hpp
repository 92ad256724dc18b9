#pragma once

#include <kiln/engine/cl_job.hpp>

#include <functional>
#include <vector>

namespace kiln::brush {

/// Tells a kernel which marks may touch its pixel. A job is cut into square cells, and each has a list of the marks
/// that reach into it, in order. The kernels that read the lists are in kernels/brush.cl.
class CellLists {
public:
  /// `box_of` gives the pixels that a mark may touch, in any slice.
  CellLists(const Region& job, std::size_t marks, const std::function<Region(std::size_t mark)>& box_of);

  /// One work-item for each pixel of the job.
  ClLaunch launch_of(std::string_view kernel) const;
  ClBuffer upload(ClJob& job) const { return job.upload(std::as_bytes(std::span{table_})); }

private:
  Region job_;
  /// For each cell, the place in this table at which its list starts. Then come the end of the last, and the lists.
  std::vector<std::uint32_t> table_;
};

}  // namespace kiln::brush
