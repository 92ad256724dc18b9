#include "graph/run/writers.hpp"

#include "graph/node_error.hpp"

#include <algorithm>
#include <utility>

namespace kiln {

void Writers::open(const Stages& stages) {
  for (const Stage& stage : stages) {
    if (stage.write.sink) open_image(stage);
    if (stage.values.open) open_table(stage);
  }
}

void Writers::open_image(const Stage& stage) {
  const Sink* sink = stage.write.sink.get();
  if (open_.contains(sink)) return;
  const std::size_t node = stage.nodes.back();
  std::unique_ptr<Writer> writer = on_behalf_of(dag_.nodes[node], [&] { return sink->open(sink->levels); });
  open_[sink] = {node, std::move(writer), std::vector<std::int64_t>(sink->levels.size())};
  in_order_.push_back(&open_[sink]);
}

void Writers::open_table(const Stage& stage) {
  const OpenTableWriter* open = stage.values.open.get();
  if (std::ranges::find(tables_, open, &OpenTable::opened_by) != tables_.end()) return;
  const std::size_t node = stage.nodes.back();
  tables_.push_back({node, open, on_behalf_of(dag_.nodes[node], *open)});
}

void Writers::write(const ValuesStep& target, const ValueTable& table) {
  OpenTable& open = *std::ranges::find(tables_, target.open.get(), &OpenTable::opened_by);
  if (!std::exchange(open.is_written, true)) open.writer->write(table);
}

void Writers::write(const WriteStep& target, const ConstPixels& band) {
  Open& open = open_.at(target.sink.get());
  const Region &whole = target.sink->levels[target.level].bounds, &box = band.region;
  std::int64_t& written = open.rows_written[target.level];
  const std::int64_t first = (box.z - whole.z) * whole.height + box.y - whole.y, end = first + box.height * box.depth;
  while (written < end) {
    const std::int64_t y = whole.y + written % whole.height, z = whole.z + written / whole.height;
    // If an earlier attempt stopped within a slice, the rest of that slice is written as a band of its own.
    const Region rest{box.x, y, z, box.width, box.bottom() - y, y == box.y ? box.back() - z : 1};
    open.writer->write(target.level, ConstPixels::packed(band.row(y, z), rest, band.format));
    written += rest.height * rest.depth;
  }
}

void Writers::finish() {
  for (Open* open : in_order_) on_behalf_of(dag_.nodes[open->node], [&] { open->writer->finish(); });
}

void Writers::publish() {
  for (Open* open : in_order_) on_behalf_of(dag_.nodes[open->node], [&] { open->writer->publish(); });
  for (const OpenTable& open : tables_) on_behalf_of(dag_.nodes[open.node], [&] { open.writer->publish(); });
}

}  // namespace kiln
