#include "engine/tiles/edges.hpp"
#include "graph/plan/passes.hpp"

#include <map>
#include <utility>

namespace kiln {
namespace {

/// A stage that moves an output to the other side. Its region starts empty, and grows with each reader.
Stage transfer_of(const Stages& stages, Port from) {
  const Stage& source = stages[from.owner];
  const StageOutput& output = source.outputs[from.output];
  return {.kind = source.on_device ? StageKind::download : StageKind::upload,
          .inputs = {{from, output.bounds}},
          .outputs = {{{output.bounds, output.format, {}, output.key}}},
          .on_device = !source.on_device,
          .nodes = {source.nodes.back()},
          .sweep = source.sweep,
          .waits_on_host = source.waits_on_host};
}

/// For each output of the last stage whose destination is on the other side, adds a transfer that fills the
/// destination.
void deliver_across(Stages& stages) {
  const std::size_t owner = stages.size() - 1;
  for (std::size_t i = 0; i < stages[owner].outputs.size(); ++i) {
    StageOutput& output = stages[owner].outputs[i];
    if (!output.external || output.external->on_device == stages[owner].on_device) continue;
    Stage transfer = transfer_of(stages, {owner, i});
    transfer.outputs.front().region = output.region;
    transfer.outputs.front().external = std::exchange(output.external, std::nullopt);
    stages.push_back(std::move(transfer));
  }
}

}  // namespace

Stages add_transfers(const Stages& stages) {
  Stages joined;
  std::vector<std::size_t> new_index;
  // By the output that they move, and by the sweep that an upload is for, or 0 if it is for all.
  std::map<std::pair<Port, std::size_t>, std::size_t> transfers;
  const auto move_across = [&](StageInput& input, const Region& footprint, std::size_t sweep) {
    const auto [transfer, is_new] = transfers.emplace(std::pair{*input.from, sweep}, joined.size());
    if (is_new) joined.push_back(transfer_of(joined, *input.from));
    Region& moved = joined[transfer->second].outputs.front().region;
    for (const FootprintPart& part : footprint_parts(footprint, input.bounds)) moved = enclosing(moved, part.source);
    input.from = Port{transfer->second, 0};
  };
  for (Stage stage : stages) {
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
      StageInput& input = stage.inputs[i];
      const Region footprint = stage.footprint(i, stage.outputs.front().region);
      if (footprint.empty()) input.from.reset();
      if (!input.from) continue;
      const Stage& source = stages[input.from->owner];
      input.from->owner = new_index[input.from->owner];
      if (source.outputs[input.from->output].is_object) continue;

      const bool has_waited = source.waits_on_host && stage.sweep > source.sweep;
      if (source.on_device && (has_waited || !stage.on_device)) move_across(input, footprint, 0);
      if (stage.on_device && (has_waited || !source.on_device))
        move_across(input, footprint, has_waited ? stage.sweep : 0);
    }
    new_index.push_back(joined.size());
    joined.push_back(std::move(stage));
    deliver_across(joined);
  }
  return joined;
}

}  // namespace kiln
