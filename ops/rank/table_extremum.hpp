#pragma once

#include "ops/rank/extremum.hpp"

namespace kiln::rank {

/// An extremum of any shape. It covers each row of the neighbourhood with a few runs, which may overlap, and looks up
/// their extrema in tables. The input itself is the first table, and each further one is for longer runs.
class TableExtremum final : public AreaOp {
public:
  TableExtremum(Reading input, const Extremum& filter, ImageInfo output);

  AreaLayout layout() const override;
  Region needs(std::size_t input, const Region& output) const override;
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  /// How many entries of one table make an entry of the next.
  static constexpr int fan_in = 4;

  /// A pass over one table.
  struct Stage {
    /// The entries that count towards the result, from the neighbourhood's corner.
    std::vector<Triple> taps;
    /// Those that make an entry of the next table.
    std::vector<Triple> widening;
  };

  /// Adds the taps for a row of the neighbourhood, from the first table that has it in `fan_in` entries or fewer.
  void cover(const Span& row, int y, int z);
  /// Where the neighbourhood is a single row, a GPU can keep the tables in local memory. Returns whether it does.
  bool launch_in_local_memory(ClJob& job) const;

  Reading input_;
  Extremum filter_;
  Neighbourhood window_;
  ImageInfo output_;
  std::vector<Stage> stages_;
};

}  // namespace kiln::rank
