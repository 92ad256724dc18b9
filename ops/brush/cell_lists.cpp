#include "ops/brush/cell_lists.hpp"

#include "kernels/brush.hpp"

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/interval.hpp>

#include <numeric>

namespace kiln::brush {
namespace {

constexpr std::int64_t cell_side = 16;

}  // namespace

/// This is a counting sort, which fills each list from its end.
CellLists::CellLists(const Region& job, std::size_t marks, const std::function<Region(std::size_t mark)>& box_of)
    : job_(job) {
  const std::int64_t columns = divide_up(job.width, cell_side), rows = divide_up(job.height, cell_side);
  const auto for_each_backwards = [&](const auto& visit) {
    CancellationCheck check;
    for (auto mark = static_cast<std::uint32_t>(marks); mark-- > 0;) {
      const Region box = box_of(mark);
      const Region part = intersection({box.x - job.x, box.y - job.y, 0, box.width, box.height},
                                       {.width = job.width, .height = job.height});
      for (std::int64_t row = part.y / cell_side; row * cell_side < part.bottom(); ++row) {
        for (std::int64_t column = part.x / cell_side; column * cell_side < part.right(); ++column) {
          visit(mark, row * columns + column);
        }
      }
      check.after(part.width + part.height);
    }
  };
  table_.resize(rows * columns + 1);
  table_.front() = table_.size();
  for_each_backwards([&](std::uint32_t /*mark*/, std::int64_t cell) { ++table_[cell]; });
  std::partial_sum(table_.begin(), table_.end(), table_.begin());
  table_.resize(table_.back());
  for_each_backwards([&](std::uint32_t mark, std::int64_t cell) { table_[--table_[cell]] = mark; });
}

ClLaunch CellLists::launch_of(std::string_view kernel) const {
  return {.source = kernels::brush,
          .kernel = kernel,
          .defines = {{"CELL_SIDE", cell_side}},
          .items = {job_.width, job_.height, job_.depth}};
}

}  // namespace kiln::brush
