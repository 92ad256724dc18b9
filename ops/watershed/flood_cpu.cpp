#include "ops/watershed/flood.hpp"
#include "ops/watershed/runs.hpp"

#include <array>
#include <atomic>
#include <cstring>
#include <numeric>
#include <utility>

namespace kiln::watershed {
namespace {

using Word = std::uint32_t;
using RunOfWords = std::array<Word, Run::longest>;
constexpr std::size_t widest_vector = 16;
constexpr auto relaxed = std::memory_order_relaxed;

/// The level of a cell that water never reaches.
constexpr Word dry = ~Word{0};
/// The root of all cells that are in no lake. It is a cell of the border.
constexpr Word sea = 0;
/// The steps of the cells at which water enters a plateau, and of those that the search has not reached.
constexpr Word at_marker = 0, at_inlet = 1, unreached = ~Word{0};

/// An integer that orders as the height does.
template <class F>
typename F::Uint level_of(const F& height) {
  constexpr Word sign = Word{1} << 31, infinity = 0x7f800000;
  const auto bits = bits_of(height), magnitude = bits & ~sign;
  return where(magnitude > infinity, dry, where(bits == magnitude, sign + magnitude, sign - magnitude));
}

/// A way out of a lake. Passes order by their level, and then by the root of what lies beyond them. With that order,
/// the only circle that lakes can form by choosing their lowest pass is one of two.
using Pass = std::uint64_t;
constexpr Pass pass_of(Word level, Word beyond) { return Pass{level} << 32 | beyond; }
constexpr Word level_at(Pass pass) { return static_cast<Word>(pass >> 32); }
constexpr Word root_beyond(Pass pass) { return static_cast<Word>(pass); }

/// A whole vector of words, which may reach past the end of a run.
template <class F>
typename F::Uint load_words(const Word* from) {
  return bits_of(F::load(reinterpret_cast<const float*>(from)));
}

template <class Words>
void store_words(const Words& words, Word* to, std::size_t count) {
  std::array<float, widest_vector> lanes;
  from_bits(words).store(lanes.data());
  std::memcpy(to, lanes.data(), count * sizeof(Word));
}

/// The numbers of the cells in a vector.
template <class F>
typename F::Uint cells_from(std::size_t first) {
  return typename F::Uint{to_int_in_range(F::indices())} + first;
}

/// In each lane, the least of the pairs of words that it has been offered.
template <class Words>
struct LeastPair {
  Words major, minor;

  /// `yes` where a pair is less than this one, and else `no`.
  Words where_less(const Words& other_major, const Words& other_minor, const Words& yes, const Words& no) const {
    return where(other_major == major, where(other_minor < minor, yes, no), where(other_major < major, yes, no));
  }

  void offer(const Words& other_major, const Words& other_minor) {
    minor = where_less(other_major, other_minor, other_minor, minor);
    major = min(major, other_major);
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
      : heights_(job.input(0)),
        markers_(job.input(1)),
        labels_(job.output()),
        cells_(cells),
        offsets_(cells.offsets()),
        coding_(coding),
        runs_(cells, job.simd()),
        contents_(runs_.count()),
        levels_(scratch_words(job)),
        parents_(scratch_words(job)),
        spare_(scratch_words(job)) {}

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

  Word* scratch_words(Job& job) const {
    return reinterpret_cast<Word*>(job.scratch(cells_.count() + widest_vector).data());
  }

  /// The spare words hold first the lakes' passes, and later the steps. Two cells side by side cannot both be roots of
  /// lakes, as one would drain to the other. So each pair of words serves one root.
  Pass& lowest_pass(Word root) { return reinterpret_cast<Pass*>(spare_)[root / 2]; }
  Word* steps() { return spare_; }

  const float* markers_of(const Run& run) const { return markers_.at(run.x, run.y, run.z); }

  template <class Visit>
  void for_each_run_with(Content least, const Visit& visit) {
    runs_.for_each([&]<class F>(const Run run) {
      if (contents_[run.index] >= least) visit.template operator()<F>(run);
    });
  }

  /// Follows the parents, and points the cells on the way to the root. Other threads may do the same meanwhile.
  Word root_of(Word cell) {
    const auto parent_of = [&](Word child) { return std::atomic_ref{parents_[child]}.load(relaxed); };
    const auto point = [&](Word child, Word root) { std::atomic_ref{parents_[child]}.store(root, relaxed); };
    // Most paths are short, and a few steps too many cost less than a branch that is hard to predict.
    const Word parent = parent_of(cell);
    Word root = parent_of(parent_of(parent));
    if (parent_of(root) != root) {
      while (parent_of(root) != root) root = parent_of(root);
      for (Word on_path = parent; on_path != root;) point(std::exchange(on_path, parent_of(on_path)), root);
    }
    point(cell, root);
    return root;
  }

  void load_levels() {
    constexpr std::size_t cells_per_task = 1 << 20;
    parallel_for(divide_up(cells_.box().pixels(), cells_per_task), [&](std::size_t task) {
      const std::size_t first = task * cells_per_task;
      std::fill_n(levels_ + first, std::min(cells_per_task, cells_.count() - first), dry);
    });
    parents_[sea] = sea;
    runs_.for_each([&]<class F>(const Run run) {
      const float* heights = heights_.at(run.x, run.y, run.z);
      Word* levels = levels_ + run.first;
      for_each_vector<F>(run.length, [&](std::size_t i, std::size_t n) {
        store_words(level_of(F::load(heights + i, n)), levels + i, n);
      });
      const bool is_dry = std::accumulate(levels, levels + run.length, dry, std::bit_and{}) == dry;
      contents_[run.index] = is_dry ? Content::only_dry : Content::some_lake;
    });
  }

  /// Points each cell to the lowest among itself and its neighbours, and of those to the first.
  void drain() {
    for_each_run_with(Content::only_sea, [&]<class F>(const Run run) {
      const Word* levels = levels_ + run.first;
      const float* markers = markers_of(run);
      for_each_vector<F>(run.length, [&](std::size_t i, std::size_t n) {
        const auto level = load_words<F>(levels + i), cell = cells_from<F>(run.first + i);
        LeastPair<typename F::Uint> lowest{level, cell};
        for (const std::int32_t offset : offsets_) lowest.offer(load_words<F>(levels + i + offset), cell + offset);
        const auto parent = coding_.where_marked(F::load(markers + i, n), sea, lowest.minor);
        store_words(where(level == dry, sea, parent), parents_ + run.first + i, n);
      });
    });
  }

  /// Points each cell straight to its root, and says whether any lake is left.
  bool gather_lakes() {
    for_each_run_with(Content::some_lake, [&]<class>(const Run run) {
      Word roots = sea;
      for (Word cell = run.first; cell < run.first + run.length; ++cell) {
        if (std::atomic_ref{parents_[cell]}.load(relaxed) == sea) continue;
        const Word root = root_of(cell);
        if (root == cell) lowest_pass(root) = pass_of(dry, sea);
        roots |= root;
      }
      if (roots == sea) contents_[run.index] = Content::only_sea;
    });
    return std::ranges::find(contents_, Content::some_lake) != contents_.end();
  }

  void find_passes() {
    for_each_run_with(Content::some_lake, [&]<class F>(const Run run) {
      const Word *levels = levels_ + run.first, *roots = parents_ + run.first;
      RunOfWords pass_levels, pass_roots;
      for (std::size_t i = 0; i < run.length; i += F::count) {
        const auto level = load_words<F>(levels + i), root = load_words<F>(roots + i);
        LeastPair<typename F::Uint> lowest{dry, sea};
        for (const std::int32_t offset : offsets_) {
          const auto beyond = load_words<F>(roots + i + offset);
          lowest.offer(where(beyond == root, dry, max(level, load_words<F>(levels + i + offset))), beyond);
        }
        store_words(where(root == sea, dry, lowest.major), &pass_levels[i], F::count);
        store_words(lowest.minor, &pass_roots[i], F::count);
      }
      for (std::size_t i = 0; i < run.length; ++i) {
        if (pass_levels[i] == dry) continue;
        const Pass pass = pass_of(pass_levels[i], pass_roots[i]);
        const std::atomic_ref known{lowest_pass(roots[i])};
        Pass old = known.load(relaxed);
        while (pass < old && !known.compare_exchange_weak(old, pass, relaxed)) continue;
      }
    });
  }

  /// Fills each lake to its lowest pass, and joins it to what lies beyond. A lake without a pass is left dry.
  void overflow() {
    for_each_run_with(Content::some_lake, [&]<class>(const Run run) {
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
    for_each_run_with(Content::only_sea, [&]<class F>(const Run run) {
      using Words = typename F::Uint;
      const Word* levels = levels_ + run.first;
      const float* markers = markers_of(run);
      RunOfWords to_queue;
      for_each_vector<F>(run.length, [&](std::size_t i, std::size_t n) {
        const Words level = load_words<F>(levels + i);
        Words lowest = dry, on_plateau = 0;
        for (const std::int32_t offset : offsets_) {
          const Words beside = load_words<F>(levels + i + offset);
          lowest = min(lowest, beside);
          on_plateau = where(beside == level, 1, on_plateau);
        }
        const Words own_steps =
            coding_.where_marked(F::load(markers + i, n), at_marker, where(lowest < level, Words{at_inlet}, unreached));
        store_words(own_steps, steps() + run.first + i, n);
        store_words(where(level == dry, 0, where(own_steps == unreached, 0, on_plateau)), &to_queue[i], F::count);
      });
      RunOfWords found;
      std::size_t count = 0;
      for (Word i = 0; i < run.length; ++i) {
        found[count] = run.first + i;
        count += to_queue[i];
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
      for (const std::int32_t offset : offsets_) {
        const Word beside = cell + offset;
        const std::atomic_ref known{steps()[beside]};
        if (known.load(relaxed) != unreached || levels_[beside] != level) continue;
        if (known.exchange(step, relaxed) == unreached) found[count++] = beside;
      }
      if (count + offsets_.size() > found.size()) queue.append(found.data(), std::exchange(count, 0));
    }
    queue.append(found.data(), count);
  }

  /// Points each cell to the neighbour that the water reaches first. Markers are roots.
  void point_upstream() {
    for_each_run_with(Content::only_sea, [&]<class F>(const Run run) {
      using Words = typename F::Uint;
      const Word *levels = levels_ + run.first, *own_steps = steps() + run.first;
      for_each_vector<F>(run.length, [&](std::size_t i, std::size_t n) {
        LeastPair<Words> earliest{dry, at_marker};
        Words upstream = 0;
        for (const std::int32_t offset : offsets_) {
          const Words level = load_words<F>(levels + i + offset), step = load_words<F>(own_steps + i + offset);
          upstream = earliest.where_less(level, step, offset, upstream);
          earliest.offer(level, step);
        }
        const Words parent =
            cells_from<F>(run.first + i) + where(load_words<F>(own_steps + i) == at_marker, 0, upstream);
        store_words(where(load_words<F>(levels + i) == dry, sea, parent), parents_ + run.first + i, n);
      });
    });
  }

  void store_labels() {
    runs_.for_each([&]<class>(const Run run) {
      float* labels = labels_.at(run.x, run.y, run.z);
      std::fill_n(labels, run.length, 0.0f);
      if (contents_[run.index] == Content::only_dry) return;
      Word last_root = sea, label = 0;
      for (Word i = 0; i < run.length; ++i) {
        if (levels_[run.first + i] == dry) continue;
        if (const Word root = root_of(run.first + i); root != std::exchange(last_root, root)) {
          const Region marker = cells_.voxel_of(root);
          label = coding_.label_of(*markers_.at(marker.x, marker.y, marker.z));
        }
        labels[i] = std::bit_cast<float>(label);
      }
    });
  }

  ConstFloats heights_, markers_;
  Floats labels_;
  const Cells& cells_;
  std::span<const std::int32_t> offsets_;
  MarkerCoding coding_;
  Runs runs_;
  std::vector<Content> contents_;
  /// A word for each cell. While plateaus are crossed, the room of the parents holds the queue.
  Word *levels_, *parents_, *spare_;
};

}  // namespace

void Flood::process(Job& job) const { CpuFlood{job, cells_, markers_.coding}.run(); }

}  // namespace kiln::watershed
