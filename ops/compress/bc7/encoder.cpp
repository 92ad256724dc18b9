#include "ops/compress/bc7/fit.hpp"
#include "ops/compress/bc7/formula.hpp"
#include "ops/compress/bc7/partitions.hpp"
#include "ops/compress/bc7/traits.hpp"
#include "ops/compress/encoders.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/wire.hpp>

namespace kiln::compress {
namespace bc7 {
namespace {

Effort<Constant> effort_at(int quality) {
  if (quality < 25) return {.partitions_of_two = 0, .partitions_of_three = 0, .trials = 2};
  if (quality < 50) return {.partitions_of_two = 16, .partitions_of_three = 0, .trials = 2};
  if (quality < 80) return {.partitions_of_two = 32, .partitions_of_three = 0, .trials = 3};
  if (quality < 95) return {.partitions_of_two = 32, .partitions_of_three = 16, .trials = 4, .winner = {.starts = 4}};
  if (quality < 100) return {.partitions_of_two = 64, .partitions_of_three = 64, .trials = 6, .winner = {.starts = 8}};
  return {.partitions_of_two = 64,
          .partitions_of_three = 64,
          .trials = 12,
          .trial = {.starts = 4},
          .winner = {.starts = 16, .rounds = 2}};
}

/// Roughly how many operations a block takes.
double work_of(const Effort<Constant>& effort) {
  constexpr double for_a_subset = 250, for_a_fit = 2000, for_a_round = 3500, for_the_rest = 6000;
  const auto fit = [](const Search<Constant>& search) {
    return for_a_fit + (search.rounds.value + 0.5) * search.starts.value * for_a_round;
  };
  const double subsets = 2 * effort.partitions_of_two.value + 3 * effort.partitions_of_three.value;
  return subsets * for_a_subset + effort.trials.value * fit(effort.trial) + fit(effort.winner) + for_the_rest;
}

}  // namespace
}  // namespace bc7

Wire add_bc7(Expansion& node, const Encoding& encoding) {
  const bc7::Encoder::Settings<Constant> settings{.scale = encoding.scale * bc7::full,
                                                  .has_alpha = encoding.input.format.colours < 4,
                                                  .effort = bc7::effort_at(encoding.quality)};
  return add_blocks(node, block_formula_of<bc7::Encoder>(),
                    {.input = encoding.input,
                     .constants = constants_of(settings),
                     .table = bc7::partition_table(),
                     .work = bc7::work_of(settings.effort)});
}

}  // namespace kiln::compress
