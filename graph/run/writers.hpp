#pragma once

#include "graph/plan/stages.hpp"

#include <map>

namespace kiln {

/// The writers of one pass. They outlast a failed attempt at it, and are not sent again what they already have.
class Writers {
public:
  explicit Writers(const Dag& dag) : dag_(dag) {}

  /// Opens those of a plan, unless an earlier attempt did.
  void open(const Stages& stages);

  /// Takes a packed band. Calls for different sinks may overlap.
  void write(const WriteStep& target, const ConstPixels& band);

  /// Makes every file whole. None has its name yet.
  void finish();
  void publish();

private:
  struct Open {
    std::size_t node = 0;
    std::unique_ptr<Writer> writer;
    /// For each level, counted through all its slices.
    std::vector<std::int64_t> rows_written;
  };

  const Dag& dag_;
  std::map<const Sink*, Open> open_;
  std::vector<Open*> in_order_;
};

}  // namespace kiln
