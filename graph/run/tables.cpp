#include "graph/run/tables.hpp"

#include "engine/tiles/summary_tile.hpp"

#include <algorithm>
#include <stdexcept>

namespace kiln {

SharedTable table_in_summary(const Tile& summary) {
  auto* table = std::any_cast<ValueTable>(&summary_in(summary).value);
  if (table == nullptr) throw std::logic_error("the summary that it gives as its values holds no ValueTable");
  const auto is_whole = [&](const ValueTable::Column& column) { return column.values.size() == table->rows(); };
  if (!std::ranges::all_of(table->columns, is_whole)) throw std::logic_error("its columns differ in length");
  return {summary.memory, table};
}

SharedTable table_of_pixels(const ConstPixels& pixels, const std::vector<std::string>& column_names) {
  const Format& stored = pixels.format;
  const Format doubles{.colours = stored.colours, .light = Light::data, .type = SampleType::f64};
  std::vector<double> samples(pixels.region.pixels() * stored.colours);
  convert(pixels, Pixels::packed(reinterpret_cast<std::byte*>(samples.data()), pixels.region, doubles));

  auto table = std::make_shared<ValueTable>();
  const bool are_integers = is_integer(stored.type) && stored.scale == 1 && stored.offset == 0;
  for (const std::string& name : column_names) table->columns.push_back({.name = name, .integers = are_integers});
  for (std::size_t i = 0; i < samples.size(); ++i) table->columns[i % stored.colours].values.push_back(samples[i]);
  return table;
}

ValueTable unshared(SharedTable&& shared) {
  const SharedTable table = std::move(shared);
  if (!table) return {};
  if (table.use_count() > 1) return *table;
  return std::move(*table);
}

}  // namespace kiln
