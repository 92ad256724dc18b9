#pragma once

// Joins the pieces of slabs into components, and numbers those as if the image were labelled whole.
//
// Only the pieces that touch a piece of another slab are remembered. One that touches none in the slab before starts a
// branch, and each of the others joins the branch of a piece that it touches. A union-find over the branches gives the
// components. Branches are numbered in the order of their first voxels, so a root is the start of its component.

#include "ops/label/crossing_list.hpp"
#include "ops/label/rule.hpp"
#include "ops/label/slab.hpp"

#include <limits>

namespace kiln::label {

/// What each slab needs to know of the others.
struct SeamSummary {
  struct Slab {
    std::uint32_t labels_before = 0;
    CrossingList crossings;
  };

  std::vector<Slab> slabs;
  /// For each branch, the label of its component, or 0 if that is not kept.
  std::vector<std::uint32_t> labels;

  Numbering numbering_of(std::size_t slab) const;
};

/// Makes a SeamSummary from the outlines of all slabs, and holds one of those at a time.
class Seams {
public:
  explicit Seams(const Rule& rule) : rule_(rule) {}

  /// The slabs must come in order.
  void add(Outline outline);
  /// The size of the summary.
  std::size_t bytes() const;
  /// Throws Error if there are more components than labels.
  SeamSummary finish() &&;

private:
  static constexpr std::uint32_t no_branch = std::numeric_limits<std::uint32_t>::max();

  /// A piece that lies on a face of its slab.
  struct OuterPiece : Piece {
    std::uint32_t branch = no_branch;
    bool touches_next_slab = false;
  };

  /// A face, whose runs give their pieces as indices among the outer pieces of the slab.
  struct IndexedFace {
    std::vector<Word> words;
    std::vector<std::uint32_t> pieces;
  };

  /// A slab that waits to learn which of its pieces touch the next.
  struct OpenSlab {
    /// In the order of their roots.
    std::vector<OuterPiece> pieces;
    IndexedFace first, last;
    std::uint32_t kept = 0;
  };

  /// Where a slab starts among the branches, and among the components that are kept and lie within one slab.
  struct SlabStart {
    std::uint32_t branches = 0, inner_labels = 0;
  };

  static OpenSlab opened(Outline outline);
  /// Calls `visit` with a piece of the open slab and one of the next, for each place where they touch.
  template <class Visit>
  void for_each_touch(OpenSlab& next, const Visit& visit);
  /// Gives each crossing piece of the open slab a branch, and notes it.
  void close_slab();

  Rule rule_;
  OpenSlab open_;
  std::vector<SlabStart> starts_;
  SeamSummary summary_;
  /// How many components so far are kept and lie within one slab.
  std::uint64_t inner_labels_ = 0;
  /// For each branch: its parent in the union-find, its weight, and `inner_labels_` at its first voxel.
  std::vector<std::uint32_t> parents_, weights_, inner_labels_before_;
};

}  // namespace kiln::label
