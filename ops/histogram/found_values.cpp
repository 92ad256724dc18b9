#include "ops/histogram/found_values.hpp"

#include "kernels/store_values.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::histogram {
namespace {

float rounded_down(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest > value ? std::nextafter(nearest, -HUGE_VALF) : nearest;
}

/// Makes a row of pixels from the values of a small table.
class TableAsRow : public AreaOp {
public:
  TableAsRow(const Summary& table, int count) : table_(table), count_(count) {}

  AreaLayout layout() const override {
    return {.outputs = {{{.width = count_, .height = 1}, {.colours = 1, .light = Light::data}}},
            .uncut = {true, true, true},
            .summaries = {table_}};
  }

  void process(Job& job) const override { std::copy_n(values_in(job.summary()).begin(), count_, job.output().data); }

  void cl_process(ClJob& job) const override {
    job.launch({.source = kernels::store_values, .kernel = "store_values", .items = {count_, 1, 1}},
               {values_in(job.summary())});
  }

private:
  static std::array<float, 4> values_in(const std::any& table) {
    std::array<float, 4> values{};
    std::size_t count = 0;
    for (const ValueTable::Column& column : std::any_cast<const ValueTable&>(table).columns) {
      for (const double value : column.values) values.at(count++) = rounded_down(value);
    }
    return values;
  }

  Summary table_;
  int count_;
};

}  // namespace

Wire add_found_values(Expansion& node, const Summary& table, int count) {
  node.add_values(table);
  return node.add_area<TableAsRow>(table, count);
}

}  // namespace kiln::histogram
