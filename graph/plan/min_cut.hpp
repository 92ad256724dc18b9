#pragma once

#include <cstddef>
#include <vector>

namespace kiln {

/// The problem of putting each of some items on one of two sides, at the least total cost.
struct SplitProblem {
  /// The cost of an item on each side. It is infinite on a side where the item cannot go.
  struct Item {
    double on_first = 0, on_second = 0;
  };
  /// A group of items, and a cost that is paid once if they are not all on the same side.
  struct Tie {
    std::vector<std::size_t> members;
    double cost = 0;
  };

  std::vector<Item> items;
  std::vector<Tie> ties;
};

/// Solves the problem as a minimum cut, and tells for each item whether it goes to the second side. An item for which
/// the side makes no difference goes to the first.
std::vector<bool> cheapest_split(const SplitProblem& problem);

}  // namespace kiln
