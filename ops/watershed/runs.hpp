#pragma once

#include "ops/watershed/cells.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/parallel.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>

namespace kiln::watershed {

/// Some voxels side by side in a row.
struct Run {
  static constexpr std::int64_t longest = 128;

  /// Its place among all runs.
  std::size_t index;
  /// Its first voxel, and the cell of that.
  std::int64_t x, y, z;
  std::uint32_t first;
  std::uint32_t length;
};

/// The voxels of an image, cut into runs that are short enough to work on in arrays on the stack.
class Runs {
public:
  Runs(const Cells& cells, Simd simd)
      : cells_(cells), simd_(simd), per_row_(divide_up(cells.voxels().width, Run::longest)) {}

  std::int64_t count() const { return per_row_ * cells_.voxels().height * cells_.voxels().depth; }

  /// Calls `visit<F>(run)` for each, on all threads. `F` is as in `vectorised`.
  template <class Visit>
  void for_each(const Visit& visit) const {
    constexpr std::int64_t runs_per_task = 1024;
    parallel_for(divide_up(count(), runs_per_task), [&](std::size_t task) {
      const std::int64_t first = static_cast<std::int64_t>(task) * runs_per_task,
                         end = std::min(first + runs_per_task, count());
      vectorised(simd_, [&]<class F>() {
        for (Run run = run_at(first); static_cast<std::int64_t>(run.index) < end; run = run_after(run)) {
          visit.template operator()<F>(run);
        }
      });
    });
  }

private:
  Run run_from(std::size_t index, std::int64_t x, std::int64_t y, std::int64_t z) const {
    const std::int64_t length = std::min(Run::longest, cells_.voxels().right() - x);
    return {index, x, y, z, cells_.cell_at(x, y, z), static_cast<std::uint32_t>(length)};
  }

  Run run_at(std::int64_t index) const {
    const Region& all = cells_.voxels();
    const std::int64_t row = index / per_row_;
    return run_from(index, all.x + index % per_row_ * Run::longest, all.y + row % all.height, all.z + row / all.height);
  }

  Run run_after(const Run& run) const {
    const Region& all = cells_.voxels();
    if (run.x + run.length < all.right()) return run_from(run.index + 1, run.x + run.length, run.y, run.z);
    if (run.y + 1 < all.bottom()) return run_from(run.index + 1, all.x, run.y + 1, run.z);
    return run_from(run.index + 1, all.x, all.y, run.z + 1);
  }

  const Cells& cells_;
  Simd simd_;
  std::int64_t per_row_;
};

}  // namespace kiln::watershed
