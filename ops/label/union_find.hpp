#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <utility>

namespace kiln::label {

/// Disjoint sets of numbers, which many threads may join at once. Each number points to a smaller one of its set, or to
/// itself. So the root of a set is its least member, in whatever order the sets were joined.
class UnionFind {
public:
  /// A number that is alone must be its own parent.
  explicit UnionFind(std::span<std::uint32_t> parents) : parents_(parents) {}

  void join(std::uint32_t a, std::uint32_t b) const {
    while (true) {
      a = root_of(a);
      b = root_of(b);
      if (a == b) return;
      if (a < b) std::swap(a, b);
      // If another thread has given `a` a parent meanwhile, the search goes on from there.
      if (parent(a).compare_exchange_strong(a, b, relaxed)) return;
    }
  }

  /// Makes a number point to its root, and returns that. No thread may be joining sets.
  std::uint32_t flatten(std::uint32_t number) const {
    std::uint32_t root = parent(number).load(relaxed);
    for (std::uint32_t above = 0; (above = parent(root).load(relaxed)) != root;) root = above;
    parent(number).store(root, relaxed);
    return root;
  }

private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;

  std::atomic_ref<std::uint32_t> parent(std::uint32_t number) const { return std::atomic_ref{parents_[number]}; }

  /// It halves the path that it follows.
  std::uint32_t root_of(std::uint32_t number) const {
    while (true) {
      const std::uint32_t next = parent(number).load(relaxed), above = parent(next).load(relaxed);
      if (above == next) return next;
      parent(number).store(above, relaxed);
      number = above;
    }
  }

  std::span<std::uint32_t> parents_;
};

}  // namespace kiln::label
