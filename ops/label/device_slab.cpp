#include "ops/label/device_slab.hpp"

#include "kernels/components.hpp"
#include "ops/label/ranked_set.hpp"

#include <kiln/engine/interval.hpp>

namespace kiln::label {
namespace {

/// These are in kernels/components.cl too.
constexpr std::int64_t items_across = 64, items_down = 4, counts_per_item = 8, items_per_summing_group = 256,
                       words_per_painter = 8;

std::array<std::int32_t, 4> as_int4(std::int64_t x, std::int64_t y, std::int64_t z, std::int64_t w = 0) {
  std::array<std::int32_t, 4> narrow{};
  std::ranges::copy(std::array{x, y, z, w}, narrow.begin());
  return narrow;
}

/// The kernels' `slab`.
std::array<std::int32_t, 4> shape_of(const Region& slab) { return as_int4(slab.width, slab.height, slab.y, slab.z); }

template <class Plain>
std::vector<Plain> downloaded(ClJob& job, ClBuffer buffer, std::size_t count, std::size_t first = 0) {
  std::vector<Plain> copy(count);
  if (count > 0) job.download(buffer, std::as_writable_bytes(std::span{copy}), first * sizeof(Plain));
  return copy;
}

}  // namespace

DeviceSlab::DeviceSlab(ClJob& job, const Region& slab, const Rule& rule)
    : job_(job),
      slab_(slab),
      rule_(rule),
      words_(static_cast<std::uint32_t>(slab.pixels())),
      most_runs_(static_cast<std::uint32_t>(words_ * most_runs_per_word(rule.width))),
      kept_words_(static_cast<std::uint32_t>(divide_up(most_runs_, RankedSet::numbers_per_word))),
      voxels_(numbers(2 * slab.pixels())),
      runs_before_(numbers(words_ + 1)),
      parents_(numbers(most_runs_)),
      values_(numbers(most_runs_)),
      kept_(numbers(kept_words_)),
      kept_before_(numbers(kept_words_ + 1)) {
  launch("count_runs", words_ + 1, {shape_of(slab_), words_, voxels_, runs_before_});
  sum_counts_before(runs_before_, words_ + 1);
  launch("start_runs", words_, {words_, runs_before_, parents_, values_});
  launch("join_runs", words_, {shape_of(slab_), words_, rule_, voxels_, runs_before_, parents_});
  launch("weigh_pieces", words_, {shape_of(slab_), words_, rule_, voxels_, runs_before_, parents_, values_});
}

void DeviceSlab::find_kept_roots() {
  launch("find_kept_roots", kept_words_ + 1, {words_, kept_words_, rule_, runs_before_, values_, kept_, kept_before_});
  sum_counts_before(kept_before_, kept_words_ + 1);
}

Outline DeviceSlab::outline(std::int64_t words_per_layer) {
  find_kept_roots();
  return {face(0, words_per_layer), face(words_ - words_per_layer, words_per_layer),
          downloaded<std::uint32_t>(job_, kept_before_, 1, kept_words_).front()};
}

Face DeviceSlab::face(std::int64_t first_word, std::int64_t words) {
  const ClBuffer face_words = job_.scratch(words * sizeof(Word));
  const ClBuffer pieces = job_.scratch(words * most_runs_per_word(rule_.width) * sizeof(Piece));
  launch("describe_face", words,
         {static_cast<std::uint32_t>(first_word), static_cast<std::uint32_t>(words), voxels_, runs_before_, parents_,
          values_, kept_, kept_before_, face_words, pieces});
  Face face{.words = downloaded<Word>(job_, face_words, words)};
  face.pieces = downloaded<Piece>(job_, pieces, face.words.back().runs_through());
  return face;
}

void DeviceSlab::paint(const Region& layers, const Region& bounds, const Numbering& numbering, Painting painting) {
  const auto count = static_cast<std::uint32_t>(numbering.crossings.size());
  const ClBuffer crossings = count > 0 ? job_.upload(std::as_bytes(std::span{numbering.crossings})) : ClBuffer{};
  launch("set_crossings", count, {crossings, count, rule_.least_weight, values_});
  find_kept_roots();
  launch("number_pieces", words_, {words_, numbering.labels_before, runs_before_, kept_, kept_before_, values_});
  launch("set_crossings", count, {crossings, count, 0U, values_});

  // This is the slowest step on a driver that runs on the CPU, and a render can stop only between launches.
  constexpr std::uint32_t words_per_launch = 1 << 20;
  const auto start = static_cast<std::uint32_t>(first_word_of(layers, slab_));
  const auto end = static_cast<std::uint32_t>(start + layers.pixels());
  for (std::uint32_t first = start; first < end; first += words_per_launch) {
    const std::uint32_t words = std::min(end - first, words_per_launch);
    launch("paint_pieces", divide_up(words, words_per_painter) * voxels_per_word,
           {shape_of(slab_), first, first + words, as_int4(bounds.x, bounds.y, bounds.z), painting, voxels_,
            runs_before_, parents_, values_});
  }
}

void DeviceSlab::sum_counts_before(ClBuffer counts, std::int64_t size) {
  ClLaunch summing{.source = kernels::components,
                   .kernel = "sum_in_groups",
                   .items = {divide_up(size, counts_per_item), 1, 1},
                   .group = {items_per_summing_group, 1, 1}};
  if (!job_.suits(summing, items_per_summing_group * sizeof(std::uint32_t))) summing.group[0] = 1;
  const std::int64_t counts_per_group = summing.group[0] * counts_per_item, groups = divide_up(size, counts_per_group);
  const ClBuffer totals = numbers(groups);
  job_.launch(summing, {counts, static_cast<std::uint32_t>(size), totals});
  if (groups == 1) return;
  sum_counts_before(totals, groups);
  launch("add_earlier_groups", size,
         {counts, static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(counts_per_group), totals});
}

void DeviceSlab::launch(std::string_view kernel, std::int64_t items, std::initializer_list<ClArgument> arguments) {
  // The engine's work-groups have two dimensions, so the items are folded to fill them.
  const std::int64_t across = divide_up(items, items_across * items_down) * items_across;
  job_.launch({.source = kernels::components, .kernel = kernel, .items = {across, items_down, 1}}, arguments);
}

ClBuffer DeviceSlab::numbers(std::int64_t count) { return job_.scratch(count * sizeof(std::uint32_t)); }

}  // namespace kiln::label
