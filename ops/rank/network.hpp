#pragma once

#include "ops/rank/neighbourhood.hpp"

namespace kiln::rank {

/// A fixed sequence of comparisons that selects some ranks from the neighbourhoods of a few adjacent pixels.
/// It has no branches, so it runs on whole vectors, or in the registers of a GPU.
///
/// The pixels share their work. What all their neighbourhoods have in common is sorted once, and loses the values that
/// are too low or too high to have those ranks. Each half of the pixels then merges in what it has in common besides,
/// and so on down to single pixels. The merges are Batcher's.
///
/// A value is named by its place. The first places are the inputs, and the others are registers.
struct Network {
  /// The place of a result that nothing reads.
  static constexpr int nowhere = -1;

  /// Reads the places `a` and `b`, and then writes the lesser value to `low` and the greater to `high`.
  struct Exchange {
    int a = 0, b = 0, low = nowhere, high = nowhere;
  };

  /// The exchanges that remain to be done for one pixel, after those of the stages before.
  struct Stage {
    Triple pixel;
    /// The places of its neighbourhood among the inputs.
    std::vector<int> window;
    std::vector<Exchange> exchanges;
    /// Where the values of the ranks then are.
    std::vector<int> selected;
  };

  /// The least value has the rank 0. With all the ranks it sorts, and with none it has no exchanges.
  Network(const Neighbourhood& window, const Triple& pixels, Span ranks);

  /// How many minima and maxima it takes in all.
  int operations() const;

  /// The sides of the box of pixels.
  Triple pixels;
  /// They count from the corner of the first pixel's neighbourhood.
  std::vector<Triple> inputs;
  int registers = 0;
  std::vector<Stage> stages;
};

}  // namespace kiln::rank
