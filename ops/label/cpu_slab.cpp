#include "ops/label/cpu_slab.hpp"

#include "ops/label/union_find.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/parallel.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>

namespace kiln::label {
namespace {

/// Uninitialised objects in a job's scratch memory.
template <class Plain>
std::span<Plain> scratch_for(Job& job, std::int64_t count) {
  const auto size = static_cast<std::size_t>(count);
  return {reinterpret_cast<Plain*>(job.scratch(size * sizeof(Plain) / sizeof(float)).data()), size};
}

/// Calls `body(index)` for each index below `count`, on all threads and with the instructions of a SIMD level. One call
/// deals with about `words_each` words.
template <class Body>
void in_batches(Simd simd, std::int64_t count, std::int64_t words_each, const Body& body) {
  constexpr std::int64_t words_per_batch = 1 << 14;
  const std::int64_t batch = divide_up(words_per_batch, words_each);
  parallel_for(divide_up(count, batch), [&](std::size_t number) {
    const std::int64_t first = static_cast<std::int64_t>(number) * batch, end = std::min(first + batch, count);
    vectorised(simd, [&]<class F>() {
      for (std::int64_t index = first; index < end; ++index) body(index);
    });
  });
}

/// Whether all the voxels of a row count towards the weight of their pieces. If not, only those at its two ends do.
bool whole_row_weighs(const Rule& rule, std::int64_t y, std::int64_t z) {
  return rule.weight == Rule::Weight::voxels || y == 0 || y == rule.height - 1 ||
         (rule.depth > 1 && (z == 0 || z == rule.depth - 1));
}

/// The voxels of a word that are the first or the last of their row.
std::uint32_t ends_of_row(const Rule& rule, std::int64_t word) {
  const std::int32_t last = rule.width - 1;
  return (word == 0 ? 1 : 0) | (word == last / voxels_per_word ? single_bits[last % voxels_per_word] : 0);
}

}  // namespace

CpuSlab::CpuSlab(Job& job, const Region& slab, const Rule& rule)
    : job_(job), slab_(slab), rule_(rule), rows_(slab.height * slab.depth) {
  find_runs();
  join_runs();
  weigh_pieces();
}

template <class Body>
void CpuSlab::for_rows(std::int64_t first, std::int64_t count, const Body& body) const {
  in_batches(job_.simd(), count, slab_.width, [&](std::int64_t row) { body(first + row); });
}

void CpuSlab::find_runs() {
  const ConstFloats& mask = job_.input();
  words_ = scratch_for<Word>(job_, slab_.pixels());
  const std::span<std::uint32_t> runs_before_row = scratch_for<std::uint32_t>(job_, rows_ + 1);
  runs_before_row[0] = 0;
  for_rows(0, rows_, [&](std::int64_t row) {
    const float* bits = mask.row(slab_.y + row % slab_.height, slab_.z + row / slab_.height);
    Word before{};
    for (Word& word : words_of(row)) {
      const auto voxels = std::bit_cast<std::uint32_t>(*bits++);
      before = {voxels, voxels << 1U | before.voxels >> (voxels_per_word - 1U), before.runs_through()};
      word = before;
    }
    runs_before_row[row + 1] = before.runs_through();
  });
  std::partial_sum(runs_before_row.begin(), runs_before_row.end(), runs_before_row.begin());

  parents_ = scratch_for<std::uint32_t>(job_, runs_before_row.back());
  values_ = scratch_for<std::uint32_t>(job_, runs_before_row.back());
  for_rows(0, rows_, [&](std::int64_t row) {
    const std::uint32_t first = runs_before_row[row], end = runs_before_row[row + 1];
    for (Word& word : words_of(row)) word.runs_before += first;
    std::iota(parents_.begin() + first, parents_.begin() + end, first);
    std::fill(values_.begin() + first, values_.begin() + end, 0);
  });
}

void CpuSlab::join_runs() const {
  const UnionFind pieces{parents_};
  for_rows(0, rows_, [&](std::int64_t row) {
    const std::int64_t y = row % slab_.height, z = row / slab_.height;
    for (const auto& [dy, dz] : {std::pair{-1, 0}, {0, -1}, {-1, -1}, {1, -1}}) {
      if (y + dy < 0 || y + dy >= slab_.height || z + dz < 0) continue;
      for_each_contact(words_of(row).data(), words_of(row + dy + dz * slab_.height).data(), slab_.width,
                       std::abs(dy) + std::abs(dz), rule_.connectivity,
                       [&](std::uint32_t run, std::uint32_t earlier) { pieces.join(run, earlier); });
    }
  });
}

void CpuSlab::weigh_pieces() const {
  const UnionFind pieces{parents_};
  for_rows(0, rows_, [&](std::int64_t row) {
    const bool all_weigh = whole_row_weighs(rule_, slab_.y + row % slab_.height, slab_.z + row / slab_.height);
    const std::span<const Word> words = words_of(row);
    for (std::int64_t i = 0; i < slab_.width; ++i) {
      for_each_run(words[i], [&](std::uint32_t run, std::uint32_t voxels) {
        const std::atomic_ref weight{values_[pieces.flatten(run)]};
        const int more = std::popcount(all_weigh ? voxels : voxels & ends_of_row(rule_, i));
        // The threads would otherwise take turns at the weight of a large piece.
        if (more > 0 && weight.load(std::memory_order_relaxed) < rule_.least_weight) {
          weight.fetch_add(more, std::memory_order_relaxed);
        }
      });
    }
  });
}

RankedSet CpuSlab::kept_roots() const {
  constexpr std::int64_t each = RankedSet::numbers_per_word;
  std::vector<std::uint32_t> kept(divide_up(std::ssize(values_), each));
  in_batches(job_.simd(), std::ssize(kept), 1, [&](std::int64_t word) {
    // A run that is no root has no weight.
    const std::uint32_t* weights = &values_[word * each];
    const std::int64_t count = std::min(each, std::ssize(values_) - word * each);
    std::uint32_t bits = 0;
    for (std::int64_t i = 0; i < count; ++i) bits |= single_bits[i] & (weights[i] >= rule_.least_weight ? ~0U : 0);
    kept[word] = bits;
  });
  return RankedSet{std::move(kept)};
}

Outline CpuSlab::outline(std::int64_t words_per_layer) const {
  const RankedSet kept = kept_roots();
  return {face(words_.first(words_per_layer), kept), face(words_.last(words_per_layer), kept), kept.size()};
}

Face CpuSlab::face(std::span<const Word> words, const RankedSet& kept) const {
  const std::uint32_t first = words.front().runs_before, end = words.back().runs_through();
  Face face{{words.begin(), words.end()}, std::vector<Piece>(end - first)};
  for (Word& word : face.words) word.runs_before -= first;
  in_batches(job_.simd(), end - first, 1, [&](std::int64_t run) {
    const std::uint32_t root = parents_[first + run];
    face.pieces[run] = {root, values_[root], kept.members_below(root)};
  });
  return face;
}

void CpuSlab::number_pieces(const Numbering& numbering) {
  for (const Crossing& piece : numbering.crossings) values_[piece.root] = piece.leads * rule_.least_weight;
  const RankedSet kept = kept_roots();
  in_batches(job_.simd(), std::ssize(values_), 1, [&](std::int64_t index) {
    const auto run = static_cast<std::uint32_t>(index);
    values_[run] = kept.contains(run) ? numbering.labels_before + kept.members_below(run) + 1 : 0;
  });
  for (const Crossing& piece : numbering.crossings) values_[piece.root] = piece.label;
}

void CpuSlab::paint(const Region& layers, const Numbering& numbering, Painting painting) {
  number_pieces(numbering);
  const std::uint32_t background = painting == Painting::labels ? 0 : std::bit_cast<std::uint32_t>(1.0f);
  const Floats& out = job_.output();
  const std::int64_t first_row = first_word_of(layers, slab_) / slab_.width;
  for_rows(first_row, layers.height * layers.depth, [&](std::int64_t row) {
    const std::int64_t index = row - first_row;
    float* to = out.row(out.region.y + index % layers.height, out.region.z + index / layers.height);
    std::int64_t rest = rule_.width;
    for (const Word& word : words_of(row)) {
      std::array<std::uint32_t, voxels_per_word> samples;  // NOLINT(cppcoreguidelines-pro-type-member-init)
      samples.fill(background);
      for_each_run(word, [&](std::uint32_t run, std::uint32_t voxels) {
        const std::uint32_t label = values_[parents_[run]];
        const std::uint32_t change = painting == Painting::labels || label == 0 ? label : background;
#pragma GCC unroll 1
        for (int i = 0; i < voxels_per_word; ++i) samples[i] ^= change & ((voxels & single_bits[i]) != 0 ? ~0U : 0);
      });
      if (rest < voxels_per_word) {
        std::memcpy(to, samples.data(), rest * sizeof(float));
      } else {
        std::memcpy(to, samples.data(), sizeof samples);
        to += voxels_per_word;
        rest -= voxels_per_word;
      }
    }
  });
}

}  // namespace kiln::label
