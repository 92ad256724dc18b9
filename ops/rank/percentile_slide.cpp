// The part of Percentile for large neighbourhoods on the CPU.

#include "ops/rank/keys.hpp"
#include "ops/rank/percentile.hpp"

#include <kiln/engine/vectorised.hpp>

#include <numeric>
#include <optional>

namespace kiln::rank {
namespace {

constexpr int bins = Percentile::bins, column_bits = Percentile::column_bits;

/// The bins in groups of 16, stored so that a vector holds one bin of each group.
class Histogram {
public:
  static constexpr int side = 16;

  /// A sample's weight, above the place of its bin.
  static std::uint32_t cell_of(int weight, int bin) { return weight * bins + bin % side * side + bin / side; }
  static std::uint32_t weight_of(std::uint32_t cell) { return cell / bins; }

  void add(std::uint32_t cell) { entered_[cell % bins] += weight_of(cell); }
  void remove(std::uint32_t cell) { left_[cell % bins] += weight_of(cell); }

  struct Place {
    int bin = 0;
    /// What the target lacks after the bins before.
    std::uint32_t weight = 0;
  };

  /// Nothing when there is no weight. It has no branch that depends on the pixels, which noise would make costly.
  std::optional<Place> find(double share) const {
    std::array<std::uint32_t, side> groups{};
    for (int bin = 0; bin < side; ++bin) {
#pragma GCC unroll 1
      for (int group = 0; group < side; ++group) groups[group] += at(bin * side + group);
    }
    const std::uint32_t total = std::accumulate(groups.begin(), groups.end(), 0U);
    if (total == 0) return std::nullopt;
    const Place group = reach(target_of(share, total), [&](int i) { return groups[i]; });
    const Place bin = reach(group.weight, [&](int i) { return at(i * side + group.bin); });
    return Place{group.bin * side + bin.bin, bin.weight};
  }

private:
  std::uint32_t at(int place) const { return entered_[place] - left_[place]; }

  template <class Weights>
  static Place reach(std::uint32_t target, const Weights& weights) {
    std::array<std::uint32_t, side + 1> before{};
    int passed = 0;
    for (int i = 0; i < side; ++i) {
      before[i + 1] = before[i] + weights(i);
      passed += before[i + 1] < target ? 1 : 0;
    }
    return {passed, target - before[passed]};
  }

  // Apart, so that in a flat area the two updates do not wait for each other. Only their difference must not wrap.
  std::array<std::uint32_t, bins> entered_{}, left_{};
};

/// A sample of a sorted block.
struct Entry {
  std::int32_t key = 0;
  std::uint32_t position = 0;

  int column() const { return static_cast<int>(position % (1U << column_bits)); }
  int line() const { return static_cast<int>(position >> column_bits); }
};

/// By radix, which is three times as quick as comparing.
void sort_by_key(std::vector<Entry>& entries, std::vector<Entry>& spare) {
  spare.resize(entries.size());
  for (int shift = 0; shift < 32; shift += 8, entries.swap(spare)) {
    const auto digit = [&](const Entry& entry) { return ((entry.key ^ 0x80000000U) >> shift) % 256; };
    std::array<std::uint32_t, 256> starts{};
    for (const Entry& entry : entries) ++starts[digit(entry)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const Entry& entry : entries) spare[starts[digit(entry)]++] = entry;
  }
}

/// Takes one channel of one block at a time.
class Slider {
public:
  using Faces = std::vector<std::array<int, 2>>;

  Slider(const Blocks& blocks, std::vector<Span> spans, std::array<Faces, 2> faces, bool sorts, Job& job)
      : blocks_(blocks),
        spans_(std::move(spans)),
        faces_(std::move(faces)),
        cells_(reinterpret_cast<std::uint32_t*>(job.scratch(blocks.samples).data())),
        entries_(sorts ? blocks.samples : 0) {}

  /// Reads the block that starts this far into the input. Where it overhangs, any sample will do.
  void read(const ConstFloats& in, const Triple& start, int channel, int opaque_weight) {
    const Region& held = in.region;
    for (int line = 0, i = 0; line < blocks_.size[1] * blocks_.size[2]; ++line) {
      const float* row = in.row(std::min(held.y + start[1] + line % blocks_.size[1], held.bottom() - 1),
                                std::min(held.z + start[2] + line / blocks_.size[1], held.back() - 1));
      for (int x = 0; x < blocks_.size[0]; ++x, ++i) {
        const float* pixel = row + std::min<std::int64_t>(start[0] + x, held.width - 1) * in.channels;
        const int weight = opaque_weight > 0 ? level_of(pixel[in.channels - 1], opaque_weight) : 1;
        cells_[i] = Histogram::cell_of(weight, entries_.empty() ? level_of(pixel[channel], 255) : 0);
        if (!entries_.empty())
          entries_[i] = {key_of(pixel[channel]), static_cast<std::uint32_t>(line << column_bits | x)};
      }
    }
    if (entries_.empty()) return;
    sort_by_key(entries_, spare_);
    for (int bin = 0, rank = 0; bin < bins; ++bin) {
      const int end = std::min(rank + blocks_.per_bin, blocks_.samples);
      for (; rank < end; ++rank) cell_at(entries_[rank]) += Histogram::cell_of(0, bin);
    }
  }

  /// Fills a channel of one slice of the block, snaking along its rows. `out` is that channel of its first pixel.
  void sweep(int slice, int width, int height, double share, float* out, int channels,
             std::ptrdiff_t row_stride) const {
    const int top = slice * blocks_.size[1];
    Histogram histogram;
    for (int line = 0; line < std::ssize(spans_); ++line) {
      const std::uint32_t* first = &cells_[(top + line) * blocks_.size[0] + spans_[line].first];
      for (int i = 0; i < spans_[line].length; ++i) histogram.add(first[i]);
    }
    for (int y = 0, x = 0; y < height; ++y) {
      if (y > 0) step(histogram, 1, x, top + y - 1, false);
      const bool back = y % 2 == 1;
      for (int i = 0; i < width; ++i) {
        if (i > 0) step(histogram, 0, back ? --x : x++, top + y, back);
        const std::optional<Histogram::Place> place = histogram.find(share);
        out[y * row_stride + x * channels] = place ? value_at(*place, x, top + y) : 0;
      }
    }
  }

private:
  std::uint32_t& cell_at(const Entry& entry) const { return cells_[entry.line() * blocks_.size[0] + entry.column()]; }

  /// Moves the neighbourhood forward from this corner, or back to it.
  void step(Histogram& histogram, std::size_t axis, int x, int line, bool back) const {
    const std::uint32_t* corner = &cells_[line * blocks_.size[0] + x];
    const std::size_t leaving = back ? 1 : 0;
    for (const std::array<int, 2>& face : faces_[axis]) {
      histogram.remove(corner[face[leaving]]);
      histogram.add(corner[face[1 - leaving]]);
    }
  }

  /// For the neighbourhood with this corner.
  float value_at(const Histogram::Place& place, int x, int line) const {
    if (entries_.empty()) return static_cast<float>(place.bin) / 255;
    std::uint32_t weight = 0;
    for (const Entry* entry = &entries_[place.bin * blocks_.per_bin];; ++entry) {
      const auto ahead = static_cast<std::size_t>(entry->line() - line);
      const Span& span = spans_[std::min(ahead, spans_.size() - 1)];
      const auto along = static_cast<unsigned>(entry->column() - x - span.first);
      // A product, since a branch on it would be mispredicted.
      const auto inside = static_cast<unsigned>(ahead < spans_.size()) *
                          static_cast<unsigned>(along < static_cast<unsigned>(span.length));
      weight += inside * Histogram::weight_of(cell_at(*entry));
      if (weight >= place.weight) return value_of(entry->key);
    }
  }

  Blocks blocks_;
  std::vector<Span> spans_;
  std::array<Faces, 2> faces_;
  std::uint32_t* cells_;
  /// Empty for bytes.
  std::vector<Entry> entries_, spare_;
};

}  // namespace

void Percentile::slide(Job& job) const {
  const Floats& out = job.output();
  const Blocks blocks = blocks_of(out.region);
  Slider slider{blocks, spans_in(blocks), {faces_in(blocks, 0), faces_in(blocks, 1)}, sorts(), job};

  const auto fill_block = [&](const Triple& start) {
    const Region part =
        intersection(out.region, {out.region.x + start[0], out.region.y + start[1], out.region.z + start[2],
                                  blocks.outputs[0], blocks.outputs[1], blocks.outputs[2]});
    for (int channel = 0; channel < out.channels; ++channel) {
      slider.read(job.input(), start, channel, is_alpha(channel) ? 0 : selection_.opaque_weight);
      vectorised(job.simd(), [&]<class F>() {
        for (int slice = 0; slice < part.depth; ++slice) {
          slider.sweep(slice, part.width, part.height, share_of(channel),
                       out.at(part.x, part.y, part.z + slice) + channel, out.channels, out.row_stride);
        }
      });
    }
  };
  for (int z = 0; z < out.region.depth; z += blocks.outputs[2]) {
    for (int y = 0; y < out.region.height; y += blocks.outputs[1]) {
      for (int x = 0; x < out.region.width; x += blocks.outputs[0]) fill_block({x, y, z});
    }
  }
}

}  // namespace kiln::rank
