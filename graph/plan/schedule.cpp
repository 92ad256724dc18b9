#include "graph/plan/schedule.hpp"

#include "engine/tiles/edges.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <utility>

namespace kiln {
namespace {

struct TileRef {
  Port port;
  std::size_t index = 0;

  friend auto operator<=>(const TileRef&, const TileRef&) = default;
};

/// Tasks in one lane run one at a time and in order: those of a file, and those of each of the device's three queues.
using Lane = std::pair<StageKind, const void*>;

std::optional<Lane> lane_of(const Stage& stage) {
  if (stage.kind == StageKind::compute && !stage.on_device) return std::nullopt;
  if (stage.kind == StageKind::read) return Lane{stage.kind, stage.read.stream.get()};
  return Lane{stage.kind, stage.write.sink.get()};
}

class Scheduler {
public:
  explicit Scheduler(const Stages& stages) : stages_(stages) {
    for (const Stage& stage : stages) task_of_.emplace_back(stage.outputs.front().grid.size());
  }

  Schedule run() && {
    // The goal whose next tile ends soonest goes first, so that goals that share work move down the image together.
    using Deadline = std::tuple<double, std::size_t, std::size_t>;
    std::priority_queue<Deadline, std::vector<Deadline>, std::greater<>> next;
    const auto offer = [&](std::size_t stage, std::size_t tile) {
      const std::size_t count = task_of_[stage].size();
      if (tile < count) next.emplace(static_cast<double>(tile + 1) / static_cast<double>(count), stage, tile);
    };
    for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
      if (stages_[stage].is_goal()) offer(stage, 0);
    }
    while (!next.empty()) {
      const auto [deadline, stage, tile] = next.top();
      next.pop();
      require(stage, tile);
      offer(stage, tile + 1);
    }
    measure_peak();
    return std::move(schedule_);
  }

private:
  struct Visit {
    std::size_t stage, tile;
    /// The tiles that must be made first, and how many of them have been seen to.
    std::vector<TileRef> before;
    std::size_t done = 0;
    Footing temporary;
  };

  /// Depth first, on a stack of its own, because graphs and files can both be very long.
  void require(std::size_t stage, std::size_t tile) {
    std::vector<Visit> path;
    if (!task_of_[stage][tile]) path.push_back(visit(stage, tile));
    while (!path.empty()) {
      Visit& last = path.back();
      if (last.done == last.before.size()) {
        add_task(last);
        path.pop_back();
      } else if (const TileRef next = last.before[last.done++]; !task_of_[next.port.owner][next.index]) {
        path.push_back(visit(next.port.owner, next.index));
      }
    }
  }

  Visit visit(std::size_t index, std::size_t tile) {
    const Stage& stage = stages_[index];
    Visit visit{index, tile};
    if (stage.kind == StageKind::read && tile > 0 && !stage.read.stream->seekable()) {
      visit.before.push_back({{index, 0}, tile - 1});
    }
    const Region region = stage.outputs.front().grid.tile(tile);
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
      const StageInput& input = stage.inputs[i];
      if (!input.from) continue;
      const StageOutput& source = stages_[input.from->owner].outputs[input.from->output];
      const Region footprint = stage.footprint(i, region);
      std::size_t parts = 0;
      for (const FootprintPart& part : footprint_parts(footprint, input.bounds)) {
        source.grid.for_each_tile(part.source, [&](std::size_t read) {
          ++parts;
          if (stages_[input.from->owner].kind != StageKind::given) visit.before.push_back({*input.from, read});
        });
      }
      // Kernels and writers need what they read in one buffer.
      const bool gathers = stage.kind == StageKind::write || (stage.computation && stage.on_device);
      if (gathers && parts > 1) add_buffer(visit.temporary, stage.on_device, footprint, source.format);
    }
    std::ranges::sort(visit.before);
    visit.before.erase(std::unique(visit.before.begin(), visit.before.end()), visit.before.end());
    return visit;
  }

  void add_task(const Visit& visit) {
    const Stage& stage = stages_[visit.stage];
    const std::size_t index = schedule_.tasks.size();
    Task task{visit.stage, visit.tile, {}, schedule_.tiles.size(), stage.outputs.size()};
    task.temporary = visit.temporary;
    const auto wait_for = [&](std::size_t earlier) {
      schedule_.tasks[earlier].followers.push_back(index);
      ++task.waits_for;
    };

    if (const std::optional<Lane> lane = lane_of(stage)) {
      const auto [last, is_first] = last_in_lane_.emplace(*lane, index);
      if (!is_first) wait_for(std::exchange(last->second, index));
    }
    for (const TileRef& read : visit.before) {
      if (read.port.owner == visit.stage) continue;  // a file's previous band is in its lane, and is not read
      const std::size_t maker = *task_of_[read.port.owner][read.index];
      wait_for(maker);
      task.reads.push_back(schedule_.tasks[maker].first_made + read.port.output);
      ++schedule_.tiles[task.reads.back()].readers;
    }
    for (std::size_t i = 0; i < stage.outputs.size(); ++i) {
      const StageOutput& output = stage.outputs[i];
      StoredTile& made = schedule_.tiles.emplace_back(StoredTile{{visit.stage, i}, visit.tile});
      if (output.given || stage.kind == StageKind::write) continue;
      add_buffer(made.bytes, stage.on_device, output.grid.tile(visit.tile), output.format);
      task.made = task.made + made.bytes;
    }
    task_of_[visit.stage][visit.tile] = index;
    schedule_.tasks.push_back(std::move(task));
  }

  void add_buffer(Footing& total, bool on_device, const Region& region, const Format& format) {
    const std::uint64_t bytes = region.pixels() * format.pixel_bytes();
    total.on(on_device) += bytes;
    if (!on_device) return;
    const std::uint64_t needed = region.pixels() > most_device_tile_pixels ? UINT64_MAX : bytes;
    schedule_.largest_device_buffer = std::max(schedule_.largest_device_buffer, needed);
  }

  void measure_peak() {
    TileLedger ledger{schedule_};
    Footing& peak = schedule_.peak;
    for (const Task& task : schedule_.tasks) {
      ledger.reserve(task);
      peak = {std::max(peak.host, ledger.reserved().host), std::max(peak.device, ledger.reserved().device)};
      ledger.release(task, [](const StoredTile&) {});
    }
  }

  const Stages& stages_;
  /// For each stage and tile, its task once it has one.
  std::vector<std::vector<std::optional<std::size_t>>> task_of_;
  std::map<Lane, std::size_t> last_in_lane_;
  Schedule schedule_;
};

}  // namespace

Schedule schedule(const Stages& stages) { return Scheduler{stages}.run(); }

}  // namespace kiln
