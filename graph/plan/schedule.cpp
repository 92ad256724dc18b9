#include "graph/plan/schedule.hpp"

#include "engine/tiles/edges.hpp"
#include "graph/plan/too_many_tiles.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <map>
#include <queue>
#include <utility>

namespace kiln {
namespace {

/// Names one tile of one output of a stage.
struct TileRef {
  Port port;
  std::size_t index = 0;

  friend auto operator<=>(const TileRef&, const TileRef&) = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// Names a queue whose tasks run one at a time and in order. Each file has one, unless it is read in tiles, and so
/// has each reduction that takes its jobs in order. The device has three: for uploads, kernels and downloads.
using SerialQueue = std::pair<StageKind, const void*>;

std::optional<SerialQueue> serial_queue_of(const Stage& stage) {
  if (stage.computation && stage.on_device) return SerialQueue{StageKind::compute, nullptr};
  if (stage.computation && stage.computation->traits().in_order)
    return SerialQueue{stage.kind, stage.computation.get()};
  if (stage.computation || stage.kind == StageKind::values) return std::nullopt;
  if (stage.kind == StageKind::read && stage.read.stream->tile_size()) return std::nullopt;
  if (stage.kind == StageKind::read) return SerialQueue{stage.kind, stage.read.stream.get()};
  return SerialQueue{stage.kind, stage.write.sink.get()};
}

/// Builds a Schedule by a depth-first search from each tile of the goals.
class Scheduler {
public:
  explicit Scheduler(const Stages& stages) : stages_(stages) {
    for (const Stage& stage : stages) task_of_.emplace_back(stage.outputs.front().grid.size());
  }

  Schedule run() && {
    for (const auto& [sweep, results] : uncached_reductions()) {
      std::vector<std::size_t> sweeping = stages_beside(sweep);
      for (const std::size_t result : results) sweeping.push_back(stages_[result].inputs.front().from->owner);
      require_together(sweeping);
      require_together(results);
    }
    std::vector<std::size_t> goals;
    for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
      if (stages_[stage].is_goal()) goals.push_back(stage);
    }
    require_together(goals);
    measure_peak();
    return std::move(schedule_);
  }

private:
  /// A tile on the search's stack, whose task is added once its dependencies have theirs.
  struct Visit {
    std::size_t stage, tile;
    /// The tiles that must be made first, and how many of them have been visited.
    std::vector<TileRef> dependencies;
    std::size_t done = 0;
    MemoryUse temporary_bytes;
  };

  /// By their sweep, the stages that make the results of reductions, unless those are cached.
  std::map<std::size_t, std::vector<std::size_t>> uncached_reductions() const {
    std::map<std::size_t, std::vector<std::size_t>> results;
    for (std::size_t index = 0; index < stages_.size(); ++index) {
      const Stage& stage = stages_[index];
      if (stage.inputs.empty() || !stage.inputs.front().from || !stage.cached.empty()) continue;
      const Stage& source = stages_[stage.inputs.front().from->owner];
      if (source.kind == StageKind::reduce) results[source.sweep].push_back(index);
    }
    return results;
  }

  /// The stages that go down the image beside a sweep's reductions: goals that need not wait for them, and downloads
  /// that take an image off the device, so that it can wait on the host.
  std::vector<std::size_t> stages_beside(std::size_t sweep) const {
    std::vector<std::size_t> beside;
    for (std::size_t index = 0; index < stages_.size(); ++index) {
      const Stage& stage = stages_[index];
      const bool makes_room = stage.kind == StageKind::download && stage.waits_on_host;
      if (stage.sweep == sweep && (makes_room || stage.is_goal())) beside.push_back(index);
    }
    return beside;
  }

  /// Adds the tasks for all the tiles of some stages. The stage that is least far along goes next, so that stages that
  /// share work move down the image together.
  void require_together(const std::vector<std::size_t>& stages) {
    // An entry holds the fraction of the stage that its next tile completes, the stage, and the tile.
    using NextTile = std::tuple<double, std::size_t, std::size_t>;
    std::priority_queue<NextTile, std::vector<NextTile>, std::greater<>> next;
    const auto enqueue = [&](std::size_t stage, std::size_t tile) {
      const std::size_t count = task_of_[stage].size();
      if (tile < count) next.emplace(static_cast<double>(tile + 1) / static_cast<double>(count), stage, tile);
    };
    for (const std::size_t stage : stages) enqueue(stage, 0);
    while (!next.empty()) {
      const auto [fraction, stage, tile] = next.top();
      next.pop();
      require(stage, tile);
      enqueue(stage, tile + 1);
    }
  }

  /// Adds the task for a tile, after those that it depends on. It does not recurse, because graphs and files can both
  /// be very long.
  void require(std::size_t stage, std::size_t tile) {
    std::vector<Visit> path;
    if (!task_of_[stage][tile]) path.push_back(visit(stage, tile));
    while (!path.empty()) {
      Visit& last = path.back();
      if (last.done == last.dependencies.size()) {
        add_task(last);
        path.pop_back();
      } else if (const TileRef next = last.dependencies[last.done++]; !task_of_[next.port.owner][next.index]) {
        path.push_back(visit(next.port.owner, next.index));
      }
    }
  }

  Visit visit(std::size_t index, std::size_t tile) {
    const Stage& stage = stages_[index];
    Visit visit{index, tile};
    if (stage.cached.contains(tile)) return visit;
    if (stage.kind == StageKind::read && tile > 0 && !stage.read.stream->seekable()) {
      visit.dependencies.push_back({{index, 0}, tile - 1});
    }
    if (stage.kind == StageKind::reduce && tile > 0) visit.dependencies.push_back({{index, 0}, 0});
    const Region region = stage.outputs.front().grid.tile(tile);
    for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
      if (stage.inputs[i].from) visit_input(visit, *stage.inputs[i].from, stage.footprint(i, region));
    }
    if (!stage.working_memory.empty()) {
      const WorkingMemory& memory = stage.working_memory[tile];
      visit.temporary_bytes.on(stage.on_device) += counted_bytes(memory.bytes);
      if (stage.on_device) note_device_buffer(counted_bytes(memory.largest_buffer));
    }
    std::ranges::sort(visit.dependencies);
    visit.dependencies.erase(std::unique(visit.dependencies.begin(), visit.dependencies.end()),
                             visit.dependencies.end());
    count_reads(visit.dependencies.size());
    return visit;
  }

  /// Where every band reads every other, as in a rotation, the reads grow with the square of the tiles.
  void count_reads(std::size_t more) {
    constexpr std::size_t most_reads = 1 << 24;
    reads_ += more;
    if (reads_ > most_reads) {
      throw TooManyTiles(
          "this graph's tiles would read others more than 2^24 times: allow larger tiles, or ask for less");
    }
  }

  void visit_input(Visit& visit, Port from, const Region& footprint) {
    const Stage& stage = stages_[visit.stage];
    const StageOutput& source = stages_[from.owner].outputs[from.output];
    const std::map<std::size_t, Region> parts = parts_read(source, footprint);
    for (const auto& [tile, part] : parts) {
      if (stages_[from.owner].kind != StageKind::external) visit.dependencies.push_back({from, tile});
      if (source.spills) add_buffer(visit.temporary_bytes, false, part, source.format.pixel_bytes());
    }
    if (stages_[from.owner].kind == StageKind::reduce) return;
    // A kernel needs what it reads in one buffer, and a writer needs it packed too.
    const bool scattered = parts.size() > 1 || !source.bounds.contains(footprint);
    const bool kernel_gathers = stage.computation && stage.on_device && scattered;
    const bool writer_gathers =
        stage.kind == StageKind::write && (scattered || source.grid.tile(parts.begin()->first) != footprint);
    if (kernel_gathers || writer_gathers)
      add_buffer(visit.temporary_bytes, stage.on_device, footprint, source.format.pixel_bytes());
  }

  void add_task(const Visit& visit) {
    throw_if_cancelled();
    const Stage& stage = stages_[visit.stage];
    const std::size_t index = schedule_.tasks.size();
    Task task{visit.stage, visit.tile, {}, schedule_.tiles.size(), stage.outputs.size()};
    task.temporary_bytes = visit.temporary_bytes;
    const auto wait_for = [&](std::size_t earlier) {
      schedule_.tasks[earlier].dependents.push_back(index);
      ++task.dependency_count;
    };

    if (const std::optional<SerialQueue> queue = serial_queue_of(stage)) {
      const auto [last, is_first] = last_in_queue_.emplace(*queue, index);
      if (!is_first) wait_for(std::exchange(last->second, index));
    }
    for (const TileRef& read : visit.dependencies) {
      if (stage.kind == StageKind::read) continue;  // a file's previous band is in its queue, and is not read
      const std::size_t producer = *task_of_[read.port.owner][read.index];
      wait_for(producer);
      task.reads.push_back(schedule_.tasks[producer].first_output + read.port.output);
      ++schedule_.tiles[task.reads.back()].readers;
    }
    for (std::size_t i = 0; i < stage.outputs.size(); ++i) {
      const StageOutput& output = stage.outputs[i];
      StoredTile& made = schedule_.tiles.emplace_back(StoredTile{{visit.stage, i}, visit.tile});
      const bool stores_nothing = stage.kind == StageKind::write || stage.kind == StageKind::values;
      if (output.external || stores_nothing || stage.cached.contains(visit.tile)) continue;
      if (output.is_object) {
        if (visit.tile == 0) made.bytes.host = stage.computation->traits().object_bytes;
      } else if (stage.kind != StageKind::reduce) {
        add_buffer(output.spills ? task.temporary_bytes : made.bytes, stage.on_device, output.grid.tile(visit.tile),
                   output.format.pixel_bytes());
      } else if (visit.tile == 0) {
        add_buffer(made.bytes, stage.on_device, {.width = stage.computation->traits().accumulator_words, .height = 1},
                   sizeof(std::uint32_t));
      }
      task.output_bytes = task.output_bytes + made.bytes;
    }
    task_of_[visit.stage][visit.tile] = index;
    schedule_.tasks.push_back(std::move(task));
  }

  void add_buffer(MemoryUse& total, bool on_device, const Region& region, std::size_t pixel_bytes) {
    const std::uint64_t bytes = region.pixels() * pixel_bytes;
    total.on(on_device) += bytes;
    if (on_device) note_device_buffer(region.pixels() > most_device_tile_pixels ? UINT64_MAX : bytes);
  }

  void note_device_buffer(std::uint64_t bytes) {
    schedule_.largest_device_buffer = std::max(schedule_.largest_device_buffer, bytes);
  }

  void measure_peak() {
    MemoryTracker memory{schedule_};
    MemoryUse& peak = schedule_.peak;
    for (const Task& task : schedule_.tasks) {
      memory.reserve(task);
      peak = {std::max(peak.host, memory.reserved().host), std::max(peak.device, memory.reserved().device)};
      memory.release(task, [](const StoredTile&) {});
    }
  }

  const Stages& stages_;
  /// For each stage and tile, its task once it has one.
  std::vector<std::vector<std::optional<std::size_t>>> task_of_;
  std::map<SerialQueue, std::size_t> last_in_queue_;
  std::size_t reads_ = 0;
  Schedule schedule_;
};

}  // namespace

std::map<std::size_t, Region> parts_read(const StageOutput& source, const Region& footprint) {
  std::map<std::size_t, Region> parts;
  for (const FootprintPart& whole : footprint_parts(footprint, source.bounds)) {
    source.grid.for_each_tile(whole.source, [&](std::size_t tile) {
      parts[tile] = enclosing(parts[tile], intersection(whole.source, source.grid.tile(tile)));
    });
  }
  return parts;
}

HostPeak host_peak_of(const Schedule& schedule) {
  MemoryTracker memory{schedule};
  HostPeak peak;
  for (const Task& task : schedule.tasks) {
    memory.reserve(task);
    peak.task = &task;
    for (std::size_t i = 0; i < task.output_count; ++i) peak.tiles.insert(task.first_output + i);
    if (memory.reserved().host == schedule.peak.host) break;
    memory.release(task, [&](const StoredTile& tile) { peak.tiles.erase(&tile - schedule.tiles.data()); });
  }
  return peak;
}

Schedule schedule(const Stages& stages) { return Scheduler{stages}.run(); }

}  // namespace kiln
