#pragma once

// What the labelling of one slab gives and takes, on either device.
//
// A slab is some whole layers of a bit mask: slices of a volume, or rows of a picture. The part of a component that is
// connected within a slab is a piece. A piece is known by its root, which is the number of its first run in the slab.

#include "ops/label/runs.hpp"

#include <kiln/engine/region.hpp>

#include <vector>

namespace kiln::label {

/// It is also made by a kernel.
struct Piece {
  std::uint32_t root, weight;
  /// How many pieces of the slab come before it and are heavy enough to be kept by their own weight.
  std::uint32_t kept_before;
};

/// The first or the last layer of a slab. Its runs are numbered from 0.
struct Face {
  std::vector<Word> words;
  /// The piece of each run.
  std::vector<Piece> pieces;
};

/// All that the other slabs need to know of one.
struct Outline {
  Face first, last;
  /// How many of its pieces are heavy enough to be kept by their own weight.
  std::uint32_t kept = 0;
};

/// What a piece that crosses into another slab takes from its whole component. It is also read by a kernel.
struct Crossing {
  std::uint32_t root;
  /// It is 0 if the component is not kept.
  std::uint32_t label;
  /// 1 if this is the first piece of a component that is kept, so that it uses up a label, and otherwise 0.
  std::uint32_t leads;
};

/// All that a slab needs to know of the others.
struct Numbering {
  /// How many components that are kept start in earlier slabs.
  std::uint32_t labels_before = 0;
  std::vector<Crossing> crossings;
};

/// The index of the first word of some whole layers among the words of their slab.
constexpr std::int64_t first_word_of(const Region& layers, const Region& slab) {
  return ((layers.z - slab.z) * slab.height + layers.y - slab.y) * slab.width;
}

/// The most runs that can start in one word of a row.
constexpr std::int64_t most_runs_per_word(std::int64_t image_width) {
  return (std::min<std::int64_t>(image_width, voxels_per_word) + 1) / 2;
}

}  // namespace kiln::label
