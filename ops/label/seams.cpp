#include "ops/label/seams.hpp"

#include "ops/label/ranked_set.hpp"
#include "ops/label/union_find.hpp"

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/error.hpp>
#include <kiln/engine/interval.hpp>

#include <algorithm>

namespace kiln::label {
namespace {

/// Throws Error unless a count of components fits a label.
std::uint32_t as_label(std::uint64_t count) {
  if (count >= std::numeric_limits<std::uint32_t>::max()) {
    throw Error("its input has more objects than 32-bit labels can number: remove the specks first, or crop it");
  }
  return static_cast<std::uint32_t>(count);
}

/// The sum stops at the least weight, so that it cannot overflow.
void add_weight(std::uint32_t& weight, std::uint32_t more, const Rule& rule) {
  weight = static_cast<std::uint32_t>(std::min<std::uint64_t>(std::uint64_t{weight} + more, rule.least_weight));
}

RankedSet roots_on_faces(const Outline& outline) {
  std::vector<std::uint32_t> roots;
  for (const Face* face : {&outline.first, &outline.last}) {
    for (const Piece& piece : face->pieces) {
      const std::size_t word = piece.root / RankedSet::numbers_per_word;
      if (word >= roots.size()) roots.resize(word + 1);
      roots[word] |= RankedSet::bit_of(piece.root);
    }
  }
  return RankedSet{std::move(roots)};
}

}  // namespace

Numbering SeamSummary::numbering_of(std::size_t slab) const {
  Numbering numbering{slabs.at(slab).labels_before};
  std::uint32_t greatest = numbering.labels_before;
  for (const auto [root, branch] : slabs.at(slab).crossings.entries()) {
    // Labels rise in the order of first voxels, so only a component's first piece has a greater one than all before.
    numbering.crossings.push_back({root, labels[branch], labels[branch] > greatest ? 1U : 0U});
    greatest = std::max(greatest, labels[branch]);
  }
  return numbering;
}

Seams::OpenSlab Seams::opened(Outline outline) {
  const RankedSet roots = roots_on_faces(outline);
  std::vector<OuterPiece> pieces(roots.size());
  const auto indexed = [&](Face face) {
    IndexedFace result{std::move(face.words)};
    result.pieces.reserve(face.pieces.size());
    for (const Piece& piece : face.pieces)
      pieces[result.pieces.emplace_back(roots.members_below(piece.root))] = {piece};
    return result;
  };
  IndexedFace first = indexed(std::move(outline.first)), last = indexed(std::move(outline.last));
  return {std::move(pieces), std::move(first), std::move(last), outline.kept};
}

template <class Visit>
void Seams::for_each_touch(OpenSlab& next, const Visit& visit) {
  const std::int64_t width = divide_up(rule_.width, voxels_per_word), rows = std::ssize(next.first.words) / width;
  CancellationCheck check;
  for (std::int64_t y = 0; y < rows; ++y) {
    check.after(rule_.width);
    for (std::int64_t beside = std::max<std::int64_t>(y - 1, 0); beside < std::min(y + 2, rows); ++beside) {
      for_each_contact(&open_.last.words[y * width], &next.first.words[beside * width], width, beside == y ? 1 : 2,
                       rule_.connectivity, [&](std::uint32_t before, std::uint32_t after) {
                         visit(open_.pieces[open_.last.pieces[before]], next.pieces[next.first.pieces[after]]);
                       });
    }
  }
}

void Seams::add(Outline outline) {
  OpenSlab next = opened(std::move(outline));
  if (!open_.last.words.empty()) {
    for_each_touch(next, [](OuterPiece& before, const OuterPiece& /*after*/) { before.touches_next_slab = true; });
    close_slab();
    const UnionFind components{parents_};
    for_each_touch(next, [&](const OuterPiece& before, OuterPiece& after) {
      if (after.branch == no_branch) after.branch = before.branch;
      components.join(before.branch, after.branch);
    });
  }
  open_ = std::move(next);
  open_.first = {};
}

void Seams::close_slab() {
  starts_.push_back({as_label(parents_.size()), as_label(inner_labels_)});
  CrossingList& crossings = summary_.slabs.emplace_back().crossings;
  // The slab counted these as kept, but they are numbered with their components.
  std::uint32_t heavy_crossings = 0;
  for (OuterPiece& piece : open_.pieces) {
    if (piece.branch == no_branch) {
      if (!piece.touches_next_slab) continue;
      piece.branch = as_label(parents_.size());
      parents_.push_back(piece.branch);
      weights_.push_back(0);
      inner_labels_before_.push_back(as_label(inner_labels_ + piece.kept_before - heavy_crossings));
    }
    add_weight(weights_[piece.branch], piece.weight, rule_);
    crossings.push_back({piece.root, piece.branch});
    if (piece.weight >= rule_.least_weight) ++heavy_crossings;
  }
  crossings.shrink_to_fit();
  inner_labels_ += open_.kept - heavy_crossings;
}

std::size_t Seams::bytes() const {
  std::size_t bytes = parents_.size() * sizeof(std::uint32_t);
  for (const SeamSummary::Slab& slab : summary_.slabs) bytes += sizeof slab + slab.crossings.bytes();
  return bytes;
}

SeamSummary Seams::finish() && {
  close_slab();
  const UnionFind components{parents_};
  const std::uint32_t branches = as_label(parents_.size());
  for (std::uint32_t branch = 0; branch < branches; ++branch) {
    const std::uint32_t root = components.flatten(branch);
    if (root != branch) add_weight(weights_[root], weights_[branch], rule_);
  }

  // The labels take the place of the counts that they are made from.
  std::vector<std::uint32_t>& labels = summary_.labels = std::move(inner_labels_before_);
  std::uint64_t crossing_labels = 0;
  starts_.push_back({branches});
  for (std::size_t slab = 0; slab < summary_.slabs.size(); ++slab) {
    summary_.slabs[slab].labels_before = as_label(starts_[slab].inner_labels + crossing_labels);
    for (std::uint32_t branch = starts_[slab].branches; branch < starts_[slab + 1].branches; ++branch) {
      if (parents_[branch] != branch) {
        labels[branch] = labels[parents_[branch]];
      } else {
        labels[branch] = weights_[branch] >= rule_.least_weight ? as_label(labels[branch] + ++crossing_labels) : 0;
      }
    }
  }
  as_label(inner_labels_ + crossing_labels);
  return std::move(summary_);
}

}  // namespace kiln::label
