#include "ops/watershed/flood.hpp"
#include "ops/watershed/runs.hpp"

#include <array>
#include <atomic>
#include <cmath>

namespace kiln::watershed {
namespace {

using Word = std::uint32_t;
using RunOfWords = std::array<Word, Run::longest>;
constexpr auto relaxed = std::memory_order_relaxed;

/// The level of a cell that water never reaches.
constexpr Word dry = ~Word{0};
/// The root of all cells that are in no lake. It is a cell of the border.
constexpr Word sea = 0;
/// The steps of the cells at which water enters a plateau, and of those that the search has not reached.
constexpr Word at_marker = 0, at_inlet = 1, unreached = ~Word{0};

/// An integer that orders as the height does.
Word level_of(float height) {
  constexpr Word sign = Word{1} << 31, infinity = 0x7f800000;
  const auto bits = std::bit_cast<Word>(height);
  const Word magnitude = bits & ~sign;
  return magnitude > infinity ? dry : bits == magnitude ? sign + magnitude : sign - magnitude;
}

/// A way out of a lake. Passes order by their level, and then by the root of what lies beyond them. With that order,
/// the only circle that lakes can form by choosing their lowest pass is one of two.
using Pass = std::uint64_t;
constexpr Pass pass_of(Word level, Word beyond) { return Pass{level} << 32 | beyond; }
constexpr Word level_at(Pass pass) { return static_cast<Word>(pass >> 32); }
constexpr Word root_beyond(Pass pass) { return static_cast<Word>(pass); }

/// For each cell of a run, the least of the pairs of words that it is offered.
struct LeastPairs {
  RunOfWords major, minor;

  /// Says whether the pair is less than all before it. It has no branch, so that loops vectorise.
  bool offer(std::size_t i, Word new_major, Word new_minor) {
    const bool is_less = new_minor < minor[i] ? new_major <= major[i] : new_major < major[i];
    major[i] = std::min(major[i], new_major);
    minor[i] = is_less ? new_minor : minor[i];
    return is_less;
  }
};

/// A list of cells that many threads add to.
class CellQueue {
public:
  explicit CellQueue(Word* room) : cells_(room) {}

  std::size_t size() const { return size_; }
  Word operator[](std::size_t i) const { return cells_[i]; }

  void append(const Word* cells, std::size_t count) {
    if (count > 0) std::copy_n(cells, count, cells_ + size_.fetch_add(count, relaxed));
  }

private:
  Word* cells_;
  std::atomic<std::size_t> size_ = 0;
};

/// One flood on the CPU. flood.hpp explains the method.
class CpuFlood {
public:
  CpuFlood(Job& job, const Cells& cells, MarkerCoding coding)
      : job_(job),
        cells_(cells),
        coding_(coding),
        runs_(cells, job.simd()),
        contents_(runs_.count()),
        levels_(scratch_words()),
        parents_(scratch_words()),
        spare_(scratch_words()) {}

  void run() {
    load_levels();
    drain();
    while (gather_lakes()) {
      find_passes();
      overflow();
    }
    CellQueue queue{parents_};
    find_inlets(queue);
    cross_plateaus(queue);
    point_upstream();
    store_labels();
  }

private:
  /// What a run holds. Steps skip the runs in which they have nothing to do, and of a dry run only the levels count.
  enum class Content : std::uint8_t { only_dry, only_sea, some_lake };

  Word* scratch_words() { return reinterpret_cast<Word*>(job_.scratch(cells_.count() + 1).data()); }

  /// The spare words hold first the lakes' passes, and later the steps. Two cells side by side cannot both be roots of
  /// lakes, as one would drain to the other. So each pair of words serves one root.
  Pass& lowest_pass(Word root) { return reinterpret_cast<Pass*>(spare_)[root / 2]; }
  Word* steps() { return spare_; }

  const float* markers_of(const Run& run) const { return job_.input(1).at(run.x, run.y, run.z); }

  template <class Visit>
  void for_each_run_with(Content least, const Visit& visit) {
    runs_.for_each([&](const Run run) {
      if (contents_[run.index] >= least) visit(run);
    });
  }

  /// Follows the parents, and points the cells on the way to the root. Other threads may do the same meanwhile.
  Word root_of(Word cell) {
    const auto parent = [&](Word child) { return std::atomic_ref{parents_[child]}; };
    Word root = parent(cell).load(relaxed);
    for (Word above = 0; (above = parent(root).load(relaxed)) != root;) root = above;
    for (Word above = 0; (above = parent(cell).load(relaxed)) != root; cell = above) parent(cell).store(root, relaxed);
    return root;
  }

  void load_levels() {
    constexpr std::size_t cells_per_task = 1 << 20;
    parallel_for(divide_up(cells_.box().pixels(), cells_per_task), [&](std::size_t task) {
      const std::size_t first = task * cells_per_task;
      std::fill_n(levels_ + first, std::min(cells_per_task, cells_.count() - first), dry);
    });
    parents_[sea] = sea;
    runs_.for_each([&](const Run run) {
      const float* heights = job_.input().at(run.x, run.y, run.z);
      Word* levels = levels_ + run.first;
      Word lowest = dry;
      for (std::size_t i = 0; i < run.length; ++i) {
        levels[i] = level_of(heights[i]);
        lowest = std::min(lowest, levels[i]);
      }
      contents_[run.index] = lowest == dry ? Content::only_dry : Content::some_lake;
    });
  }

  /// Points each cell to the lowest among itself and its neighbours, and of those to the first.
  void drain() {
    for_each_run_with(Content::only_sea, [&](const Run run) {
      const Word* levels = levels_ + run.first;
      LeastPairs lowest;
      for (std::size_t i = 0; i < run.length; ++i) {
        lowest.major[i] = levels[i];
        lowest.minor[i] = run.first + static_cast<Word>(i);
      }
      for (const std::int32_t offset : cells_.offsets()) {
        const Word* beside = levels + offset;
        for (std::size_t i = 0; i < run.length; ++i)
          lowest.offer(i, beside[i], run.first + offset + static_cast<Word>(i));
      }
      const float* markers = markers_of(run);
      const MarkerCoding coding = coding_;
      Word* parents = parents_ + run.first;
      for (std::size_t i = 0; i < run.length; ++i) {
        const Word parent = lowest.minor[i], unless_marked = coding.is_marker(markers[i]) ? sea : parent;
        parents[i] = levels[i] == dry ? sea : unless_marked;
      }
    });
  }

  /// Points each cell straight to its root, and says whether any lake is left.
  bool gather_lakes() {
    for_each_run_with(Content::some_lake, [&](const Run run) {
      Word roots = sea;
      for (Word cell = run.first; cell < run.first + run.length; ++cell) {
        const Word root = root_of(cell);
        if (root == cell) lowest_pass(root) = pass_of(dry, sea);
        roots |= root;
      }
      if (roots == sea) contents_[run.index] = Content::only_sea;
    });
    return std::ranges::find(contents_, Content::some_lake) != contents_.end();
  }

  void find_passes() {
    for_each_run_with(Content::some_lake, [&](const Run run) {
      const Word *levels = levels_ + run.first, *roots = parents_ + run.first;
      LeastPairs lowest;
      lowest.major.fill(dry);
      lowest.minor.fill(sea);
      for (const std::int32_t offset : cells_.offsets()) {
        const Word *levels_beside = levels + offset, *roots_beside = roots + offset;
        for (std::size_t i = 0; i < run.length; ++i) {
          const Word level = std::max(levels[i], levels_beside[i]);
          lowest.offer(i, roots_beside[i] == roots[i] ? dry : level, roots_beside[i]);
        }
      }
      for (std::size_t i = 0; i < run.length; ++i) {
        if (roots[i] == sea) continue;
        const Pass pass = pass_of(lowest.major[i], lowest.minor[i]);
        const std::atomic_ref known{lowest_pass(roots[i])};
        Pass old = known.load(relaxed);
        while (pass < old && !known.compare_exchange_weak(old, pass, relaxed)) continue;
      }
    });
  }

  /// Fills each lake to its lowest pass, and joins it to what lies beyond. A lake without a pass is left dry.
  void overflow() {
    for_each_run_with(Content::some_lake, [&](const Run run) {
      for (Word cell = run.first; cell < run.first + run.length; ++cell) {
        const Word root = parents_[cell];
        if (root == sea) continue;
        const Pass pass = lowest_pass(root);
        levels_[cell] = std::max(levels_[cell], level_at(pass));
        if (root != cell) continue;
        // Of two lakes that choose each other, the first stays a root.
        const Word beyond = root_beyond(pass);
        if (beyond < root || root_beyond(lowest_pass(beyond)) != root) parents_[cell] = beyond;
      }
    });
  }

  /// Sets the steps of markers and inlets, and queues those that have a neighbour on their level.
  void find_inlets(CellQueue& queue) {
    for_each_run_with(Content::only_sea, [&](const Run run) {
      const Word* levels = levels_ + run.first;
      RunOfWords lowest, on_plateau{};
      lowest.fill(dry);
      for (const std::int32_t offset : cells_.offsets()) {
        const Word* beside = levels + offset;
        for (std::size_t i = 0; i < run.length; ++i) {
          lowest[i] = std::min(lowest[i], beside[i]);
          on_plateau[i] |= beside[i] == levels[i] ? 1 : 0;
        }
      }
      const float* markers = markers_of(run);
      const MarkerCoding coding = coding_;
      Word* own_steps = steps() + run.first;
      for (std::size_t i = 0; i < run.length; ++i) {
        const Word unless_marked = lowest[i] < levels[i] ? at_inlet : unreached;
        own_steps[i] = coding.is_marker(markers[i]) ? at_marker : unless_marked;
        on_plateau[i] &= (own_steps[i] != unreached ? 1 : 0) & (levels[i] != dry ? 1 : 0);
      }
      RunOfWords found;
      std::size_t count = 0;
      for (Word i = 0; i < run.length; ++i) {
        found[count] = run.first + i;
        count += on_plateau[i];
      }
      queue.append(found.data(), count);
    });
  }

  void cross_plateaus(CellQueue& queue) {
    constexpr std::int64_t cells_per_task = 2048;
    Word step = at_inlet + 1;
    for (std::size_t begin = 0, end = 0; (end = queue.size()) != begin; begin = end, ++step) {
      parallel_for(divide_up(static_cast<std::int64_t>(end - begin), cells_per_task), [&](std::size_t task) {
        const std::size_t first = begin + task * cells_per_task;
        take_step(queue, first, std::min<std::size_t>(first + cells_per_task, end), step);
      });
    }
  }

  /// Gives `step` to the unreached neighbours on the level of some cells of the queue, and queues them.
  void take_step(CellQueue& queue, std::size_t begin, std::size_t end, Word step) {
    std::array<Word, 1024> found;
    std::size_t count = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const Word cell = queue[i], level = levels_[cell];
      for (const std::int32_t offset : cells_.offsets()) {
        const Word beside = cell + offset;
        const std::atomic_ref known{steps()[beside]};
        if (known.load(relaxed) != unreached || levels_[beside] != level) continue;
        if (known.exchange(step, relaxed) == unreached) found[count++] = beside;
      }
      if (count + cells_.offsets().size() > found.size()) queue.append(found.data(), std::exchange(count, 0));
    }
    queue.append(found.data(), count);
  }

  /// Points each cell to the neighbour that the water reaches first. Markers are roots.
  void point_upstream() {
    for_each_run_with(Content::only_sea, [&](const Run run) {
      const Word *levels = levels_ + run.first, *own_steps = steps() + run.first;
      LeastPairs earliest;
      earliest.major.fill(dry);
      earliest.minor.fill(at_marker);
      RunOfWords offsets{};
      for (const std::int32_t offset : cells_.offsets()) {
        const Word *levels_beside = levels + offset, *steps_beside = own_steps + offset;
        for (std::size_t i = 0; i < run.length; ++i) {
          const Word before = offsets[i];
          offsets[i] = earliest.offer(i, levels_beside[i], steps_beside[i]) ? offset : before;
        }
      }
      Word* parents = parents_ + run.first;
      for (std::size_t i = 0; i < run.length; ++i) {
        const Word offset = offsets[i];
        const Word parent = run.first + static_cast<Word>(i) + (own_steps[i] == at_marker ? 0 : offset);
        parents[i] = levels[i] == dry ? sea : parent;
      }
    });
    parents_[sea] = sea;
  }

  void store_labels() {
    runs_.for_each([&](const Run run) {
      float* labels = job_.output().at(run.x, run.y, run.z);
      std::fill_n(labels, run.length, 0.0f);
      if (contents_[run.index] == Content::only_dry) return;
      Word last_root = sea, label = 0;
      for (Word i = 0; i < run.length; ++i) {
        if (levels_[run.first + i] == dry) continue;
        if (const Word root = root_of(run.first + i); root != std::exchange(last_root, root)) {
          const Region marker = cells_.voxel_of(root);
          label = coding_.label_of(*job_.input(1).at(marker.x, marker.y, marker.z));
        }
        labels[i] = std::bit_cast<float>(label);
      }
    });
  }

  Job& job_;
  const Cells& cells_;
  MarkerCoding coding_;
  Runs runs_;
  std::vector<Content> contents_;
  /// A word for each cell. While plateaus are crossed, the room of the parents holds the queue.
  Word *levels_, *parents_, *spare_;
};

}  // namespace

void Flood::process(Job& job) const { CpuFlood{job, cells_, markers_.coding}.run(); }

}  // namespace kiln::watershed
