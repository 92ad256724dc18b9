#pragma once

#include "ops/label/rule.hpp"
#include "ops/label/slab.hpp"

#include <kiln/engine/cl_job.hpp>

namespace kiln::label {

/// The pieces of one slab, found by the kernels of kernels/components.cl. It takes the steps of CpuSlab, and waits for
/// the device only in `outline`.
class DeviceSlab {
public:
  /// Finds and weighs the pieces of a part of the bit mask that is the job's input.
  DeviceSlab(ClJob& job, const Region& slab, const Rule& rule);

  Outline outline(std::int64_t words_per_layer);

  /// Fills these layers of the slab in the job's output, whose bounds are given. It can be called once, and ends the
  /// slab's use.
  void paint(const Region& layers, const Region& bounds, const Numbering& numbering, Painting painting);

private:
  void find_kept_roots();
  Face face(std::int64_t first_word, std::int64_t words);
  /// Replaces each count with the sum of those before it.
  void sum_counts_before(ClBuffer counts, std::int64_t size);

  /// Runs a kernel whose work-items have one index.
  void launch(std::string_view kernel, std::int64_t items, std::initializer_list<ClArgument> arguments);
  /// Room for this many 32-bit numbers.
  ClBuffer numbers(std::int64_t count);

  ClJob& job_;
  Region slab_;
  Rule rule_;
  std::uint32_t words_, most_runs_, kept_words_;
  /// The first two fields of each Word, and its third. One more entry of `runs_before_` counts all the runs.
  ClBuffer voxels_, runs_before_;
  /// As in CpuSlab.
  ClBuffer parents_, values_;
  /// The roots of the pieces that are heavy enough, as in a RankedSet. One more entry of `kept_before_` counts them
  /// all.
  ClBuffer kept_, kept_before_;
};

}  // namespace kiln::label
