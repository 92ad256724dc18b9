#include "kernels/watershed.hpp"

#include "ops/watershed/flood.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>

namespace kiln::watershed {
namespace {

/// The kernels look at this many neighbours at a time.
constexpr std::size_t neighbours_per_batch = 6;

/// What every kernel is told. kernels/watershed.cl has the same.
struct Setup {
  /// The corner of the cells' box, and the number of cells in a row and in a slice.
  std::int32_t x, y, z;
  std::uint32_t row, slice;
  /// The cells of this launch.
  std::uint32_t begin = 0, end = 0;
  std::int32_t neighbours;
  MarkerCoding coding;
  /// It counts the calls of `jump`.
  std::uint32_t sweep = 0;
};

/// What the kernels tell the host. kernels/watershed.cl has the same.
struct Progress {
  /// The last sweeps in which a cell stopped short of its root, and in which there was a root other than the sea.
  std::uint32_t short_sweep = 0, rooted_sweep = 0;
  /// The queue's cells from `begin` to `end` are the front of the search, and those up to `tail` are the next one.
  std::uint32_t begin = 0, end = 0, tail = 0;
  /// The number of fronts so far.
  std::uint32_t fronts = 0;
};

template <class Plain>
std::span<const std::byte> bytes_of(const Plain& value) {
  return std::as_bytes(std::span{&value, 1});
}

/// One flood on an OpenCL device. flood.hpp explains the method.
class DeviceFlood {
public:
  DeviceFlood(ClJob& job, const Cells& cells, MarkerCoding coding)
      : job_(job),
        count_(cells.box().pixels()),
        levels_(scratch_words()),
        parents_(scratch_words()),
        spare_(scratch_words()),
        progress_(job.upload(bytes_of(Progress{}))) {
    // Looking at a neighbour twice changes nothing, so the last batch is filled with the first neighbour.
    std::vector<std::int32_t> offsets = cells.offsets();
    offsets.resize(divide_up(std::ssize(offsets), neighbours_per_batch) * neighbours_per_batch,
                   cells.offsets().front());
    offsets_ = job.upload(std::as_bytes(std::span{offsets}));
    const Region& box = cells.box();
    setup_ = {.x = static_cast<std::int32_t>(box.x),
              .y = static_cast<std::int32_t>(box.y),
              .z = static_cast<std::int32_t>(box.z),
              .row = static_cast<std::uint32_t>(box.width),
              .slice = static_cast<std::uint32_t>(box.width * box.height),
              .neighbours = static_cast<std::int32_t>(cells.offsets().size()),
              .coding = coding};
  }

  void run() {
    for_each_cell("load_levels");
    for_each_cell("drain");
    while (point_to_roots().rooted_sweep == setup_.sweep) {
      for_each_cell("clear_passes");
      for_each_cell("find_pass_levels");
      for_each_cell("find_pass_roots");
      for_each_cell("overflow");
    }
    for_each_cell("find_inlets");
    cross_plateaus();
    for_each_cell("point_upstream");
    point_to_roots();
    for_each_cell("store_labels");
  }

private:
  /// One more than there are cells, because a pass takes a pair.
  ClBuffer scratch_words() { return job_.scratch((count_ + 1) * sizeof(std::uint32_t)); }

  /// The engine's work-groups are four items high, so the items are laid out in four lines.
  void launch(std::string_view kernel, std::int64_t items) {
    constexpr std::int64_t lines = 4;
    job_.launch(
        {.source = kernels::watershed, .kernel = kernel, .items = {divide_up(items, lines), std::min(items, lines), 1}},
        {setup_, offsets_, levels_, parents_, spare_, progress_});
  }

  void for_each_cell(std::string_view kernel) {
    // It keeps a launch short on a slow device.
    constexpr std::int64_t cells_per_launch = 1 << 24;
    // Most cells take so little work that starting a work-item for each would cost more.
    constexpr std::int64_t cells_per_item = 16;
    for (std::int64_t begin = 0; begin < count_; begin += cells_per_launch) {
      setup_.begin = static_cast<std::uint32_t>(begin);
      setup_.end = static_cast<std::uint32_t>(std::min(begin + cells_per_launch, count_));
      launch(kernel, divide_up(setup_.end - setup_.begin, cells_per_item));
    }
  }

  Progress progress() {
    Progress now;
    job_.download(progress_, std::as_writable_bytes(std::span{&now, 1}));
    return now;
  }

  /// Each sweep divides the length of every path by the number of steps that `jump` takes.
  Progress point_to_roots() {
    while (true) {
      ++setup_.sweep;
      for_each_cell("jump");
      std::swap(parents_, spare_);
      if (const Progress now = progress(); now.short_sweep != setup_.sweep) return now;
    }
  }

  /// A wide front takes a launch for each step. A narrow one, as in a corridor, takes thousands of steps in a launch of
  /// one work-group. The device decides which it is, so the host need not look after each step.
  void cross_plateaus() {
    constexpr std::int64_t most_items = 1 << 18;
    constexpr int most_steps_unseen = 16;
    for (int steps = 2;; steps = std::min(2 * steps, most_steps_unseen)) {
      for (int step = 0; step < steps; ++step) {
        launch("cross_narrow_fronts", 1);
        launch("cross_wide_front", std::min(count_, most_items));
      }
      if (const Progress now = progress(); now.tail == now.end) return;
    }
  }

  ClJob& job_;
  std::int64_t count_;
  ClBuffer levels_, parents_, spare_, progress_, offsets_;
  Setup setup_{};
};

}  // namespace

void Flood::cl_process(ClJob& job) const { DeviceFlood{job, cells_, markers_.coding}.run(); }

}  // namespace kiln::watershed
