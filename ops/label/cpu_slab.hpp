#pragma once

#include "ops/label/ranked_set.hpp"
#include "ops/label/rule.hpp"
#include "ops/label/slab.hpp"

#include <kiln/engine/area_op.hpp>

namespace kiln::label {

/// The pieces of one slab, found on all threads. It lives in a job's scratch memory.
class CpuSlab {
public:
  /// Finds and weighs the pieces of a part of the bit mask that is the job's input.
  CpuSlab(Job& job, const Region& slab, const Rule& rule);

  Outline outline(std::int64_t words_per_layer) const;

  /// Fills the job's output, which holds these layers of the slab. It can be called once, and ends the slab's use.
  void paint(const Region& layers, const Numbering& numbering, Painting painting);

private:
  void find_runs();
  void join_runs() const;
  void weigh_pieces() const;
  /// The roots of the pieces that are heavy enough.
  RankedSet kept_roots() const;
  Face face(std::span<const Word> words, const RankedSet& kept) const;
  void number_pieces(const Numbering& numbering);

  /// Calls `body(row)` for some rows of the slab, which are counted through all its slices.
  template <class Body>
  void for_rows(std::int64_t first, std::int64_t count, const Body& body) const;
  std::span<Word> words_of(std::int64_t row) const { return words_.subspan(row * slab_.width, slab_.width); }

  Job& job_;
  Region slab_;
  Rule rule_;
  std::int64_t rows_;
  std::span<Word> words_;
  /// For each run, another one of its piece, and in the end the root.
  std::span<std::uint32_t> parents_;
  /// For each root, the weight of its piece, and in the end its label.
  std::span<std::uint32_t> values_;
};

}  // namespace kiln::label
