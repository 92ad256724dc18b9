#include "ops/compress/bc6h/formula.hpp"
#include "ops/compress/bc6h/tables.hpp"
#include "ops/compress/encoders.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/wire.hpp>

namespace kiln::compress {
namespace bc6h {
namespace {

Effort<Constant> effort_at(int quality) {
  if (quality < 25) return {.partitions = 0, .rounds = 1, .final_rounds = 1};
  if (quality < 80) return {.partitions = 1, .rounds = 1, .final_rounds = 1};
  if (quality < 95) return {.partitions = 3, .rounds = 1, .final_rounds = 1};
  if (quality < 100) return {.partitions = 5, .rounds = 2, .final_rounds = 1};
  return {.partitions = 12, .rounds = 2, .final_rounds = 3};
}

/// Roughly how many operations a block takes.
double work_of(const Effort<Constant>& effort) {
  constexpr double for_the_ranking = 14000, for_a_subset = 4000, for_a_round = 10000, for_the_rest = 4000;
  const double partitions = effort.partitions.value;
  const double rounds = (partitions + 1) * effort.rounds.value + effort.final_rounds.value;
  return (partitions > 0 ? for_the_ranking : 0) + (2 * partitions + 1) * for_a_subset + rounds * for_a_round +
         for_the_rest;
}

}  // namespace
}  // namespace bc6h

Wire add_bc6h(Expansion& node, const Encoding& encoding) {
  const bc6h::Encoder::Settings<Constant> settings{
      .scale = encoding.scale, .sign_bits = encoding.is_signed, .effort = bc6h::effort_at(encoding.quality)};
  return add_blocks(node, block_formula_of<bc6h::Encoder>(),
                    {.input = encoding.input,
                     .constants = constants_of(settings),
                     .table = bc6h::make_table(),
                     .work = bc6h::work_of(settings.effort)});
}

}  // namespace kiln::compress
