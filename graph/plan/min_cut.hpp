#pragma once

#include <cstddef>
#include <vector>

namespace kiln {

/// Splits items into two sides at the least total cost.
struct SplitProblem {
  /// What an item costs on each side; infinity where it cannot go.
  struct Item {
    double on_first = 0, on_second = 0;
  };
  /// Paid once if its members are not all on one side.
  struct Tie {
    std::vector<std::size_t> members;
    double cost = 0;
  };

  std::vector<Item> items;
  std::vector<Tie> ties;
};

/// For each item, whether it goes to the second side. Where it makes no difference, it does not.
std::vector<bool> cheapest_split(const SplitProblem& problem);

}  // namespace kiln
