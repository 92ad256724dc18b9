#pragma once

#include "engine/compute/computation.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace kiln {

/// The work of one round of a repeat, which turns a state into the next. Each image is held whole, as one tile.
struct Round {
  /// An image that the round reads or makes, and the region of it that is held.
  struct Image {
    Region region;
    Format format;
  };

  /// An image that a pass reads, by its index in `images`. It has none if nothing inside the bounds is read.
  struct Input {
    std::optional<std::size_t> image;
    Region bounds;
  };

  /// One computation of the round. Its outputs are consecutive in `images`.
  struct Pass {
    std::shared_ptr<const Computation> computation;
    std::vector<Input> inputs;
    std::size_t first_output = 0, output_count = 0;
  };

  /// First come the inputs of the repeat, of which the very first is the state. The outputs of the passes follow.
  std::vector<Image> images;
  std::size_t input_count = 0;
  std::vector<Pass> passes;
  /// The image that becomes the next state.
  std::size_t result = 0;
};

/// Runs a round until it changes no bit of the state. It throws Error if that takes more than `most_rounds`.
std::shared_ptr<const Computation> repeat_computation(Round round, std::int64_t most_rounds);

/// How many rounds the planner expects of a repeat.
double expected_rounds(std::int64_t most_rounds);

}  // namespace kiln
