#pragma once

#include "graph/plan/stages.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

namespace kiln {

/// An amount of memory in bytes, on the host and on the device.
struct MemoryUse {
  std::uint64_t host = 0, device = 0;

  std::uint64_t& on(bool on_device) { return on_device ? device : host; }
  bool within(const MemoryUse& limit) const { return host <= limit.host && device <= limit.device; }
  friend MemoryUse operator+(const MemoryUse& a, const MemoryUse& b) { return {a.host + b.host, a.device + b.device}; }
  friend MemoryUse operator-(const MemoryUse& a, const MemoryUse& b) { return {a.host - b.host, a.device - b.device}; }
};

/// An estimate of some bytes as an integer. It stops far beyond any budget, but where sums cannot overflow.
inline std::uint64_t counted_bytes(double bytes) { return static_cast<std::uint64_t>(std::min(bytes, 0x1p62)); }

/// The schedule's record of one tile of a stage's output. The tile holds memory until its last reader has run.
struct StoredTile {
  Port port;
  /// Its index in the output's grid.
  std::size_t index = 0;
  MemoryUse bytes;
  /// How many tasks read it.
  std::size_t readers = 0;
};

/// The unit of work of a render: it makes one tile of each of a stage's outputs.
struct Task {
  std::size_t stage = 0, tile = 0;
  /// The tiles that it reads, as indices into `Schedule::tiles`.
  std::vector<std::size_t> reads;
  /// The tiles that it makes, which are consecutive in `Schedule::tiles`.
  std::size_t first_output = 0, output_count = 0;
  /// The later tasks that wait for this one, and how many it waits for itself.
  std::vector<std::size_t> dependents;
  std::size_t dependency_count = 0;
  /// The memory of the tiles that it makes, and the memory that it needs only while it runs.
  MemoryUse output_bytes, temporary_bytes;
};

/// Every task that the goals depend on, in an order that one thread could follow. Its peak is the least memory that the
/// render needs. With more memory, other threads may run ahead of the order.
struct Schedule {
  std::vector<Task> tasks;
  std::vector<StoredTile> tiles;
  MemoryUse peak;
  std::uint64_t largest_device_buffer = 0;
};

/// Counts the memory that a schedule holds as its tasks start and finish.
class MemoryTracker {
public:
  explicit MemoryTracker(const Schedule& schedule) : tiles_(schedule.tiles), readers_done_(tiles_.size()) {}

  const MemoryUse& reserved() const { return reserved_; }

  void reserve(const Task& task) { reserved_ = reserved_ + task.output_bytes + task.temporary_bytes; }

  /// Calls `drop` for each tile that nothing will read now that this task is done.
  template <class Drop>
  void release(const Task& task, const Drop& drop) {
    const auto drop_if_read = [&](std::size_t tile) {
      if (readers_done_[tile] != tiles_[tile].readers) return;
      reserved_ = reserved_ - tiles_[tile].bytes;
      drop(tiles_[tile]);
    };
    reserved_ = reserved_ - task.temporary_bytes;
    for (std::size_t tile = task.first_output; tile < task.first_output + task.output_count; ++tile) drop_if_read(tile);
    for (const std::size_t tile : task.reads) {
      ++readers_done_[tile];
      drop_if_read(tile);
    }
  }

private:
  const std::vector<StoredTile>& tiles_;
  std::vector<std::size_t> readers_done_;
  MemoryUse reserved_;
};

/// For each tile of an output that a footprint meets, by its index, the smallest box that holds what is read of it.
std::map<std::size_t, Region> parts_read(const StageOutput& source, const Region& footprint);

/// Orders the tasks. It visits the tiles of each sweep of reductions, and then those of the goals, from the top down.
/// Before each it puts the tasks that make its inputs.
Schedule schedule(const Stages& stages);

/// The moment at which a schedule holds the most host memory.
struct HostPeak {
  /// The task that runs then. It is null only if there are no tasks.
  const Task* task = nullptr;
  /// The tiles that exist then, as indices into `Schedule::tiles`.
  std::set<std::size_t> tiles;
};

HostPeak host_peak_of(const Schedule& schedule);

}  // namespace kiln
