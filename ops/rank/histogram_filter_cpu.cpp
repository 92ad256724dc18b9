// The part of HistogramFilter that runs on the CPU.

#include "ops/rank/histograms.hpp"

#include <kiln/engine/vectorised.hpp>

#include <numeric>

namespace kiln::rank {
namespace {

constexpr int bins = HistogramFilter::bins, column_bits = HistogramFilter::column_bits, lanes = Histograms::lanes;
using Cell = Histograms::Cell;

/// A sample of a sorted block.
struct Entry {
  std::int32_t key = 0;
  std::uint32_t position = 0;

  int column() const { return static_cast<int>(position % (1U << column_bits)); }
  int line() const { return static_cast<int>(position >> column_bits); }
};

std::span<Entry> scratch_entries(Job& job, std::size_t count) {
  if (count == 0) return {};
  return {reinterpret_cast<Entry*>(job.scratch(count * sizeof(Entry) / sizeof(float)).data()), count};
}

/// By radix, which is three times as quick as comparing.
void sort_by_key(std::span<Entry> entries, std::span<Entry> spare) {
  // The rounds are even in number, so the last one fills the caller's `entries`.
  for (int shift = 0; shift < 32; shift += 8, std::swap(entries, spare)) {
    throw_if_cancelled();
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
        cells_(reinterpret_cast<Cell*>(job.scratch(blocks.samples + lanes).data())),
        entries_(scratch_entries(job, sorts ? blocks.samples : 0)),
        spare_(scratch_entries(job, entries_.size())) {
    // The last lanes of a strip may lie past the end of a line, and so of the block.
    std::fill_n(cells_ + blocks.samples, lanes, Cell{});
  }

  /// Reads bytes, of which the whole input is one block.
  void read_levels(const ConstFloats& in, int channel, int opaque_weight) const {
    const std::size_t width = blocks_.size[0], channels = in.channels;
    const int least_weight = opaque_weight > 0 ? 0 : 1;
    Cell* cells = cells_;
    for (std::int64_t z = in.region.z; z < in.region.back(); ++z) {
      for (std::int64_t y = in.region.y; y < in.region.bottom(); ++y, cells += width) {
        const float *values = in.row(y, z) + channel, *alphas = in.row(y, z) + channels - 1;
        for (std::size_t x = 0; x < width; ++x) {
          cells[x] = Histograms::cell_of(least_weight + level_of(alphas[x * channels], opaque_weight),
                                         level_of(values[x * channels], 255));
        }
      }
    }
  }

  /// Reads and sorts the block that starts this far into the input. Where it overhangs, any sample will do.
  void read_sorted(const ConstFloats& in, const Triple& start, int channel, int opaque_weight) {
    const Region& held = in.region;
    for (int line = 0, i = 0; line < blocks_.size[1] * blocks_.size[2]; ++line) {
      const float* row = in.row(std::min(held.y + start[1] + line % blocks_.size[1], held.bottom() - 1),
                                std::min(held.z + start[2] + line / blocks_.size[1], held.back() - 1));
      for (int x = 0; x < blocks_.size[0]; ++x, ++i) {
        const float* pixel = row + std::min<std::int64_t>(start[0] + x, held.width - 1) * in.channels;
        const int weight = opaque_weight > 0 ? level_of(pixel[in.channels - 1], opaque_weight) : 1;
        cells_[i] = Histograms::cell_of(weight, 0);
        entries_[i] = {key_of(pixel[channel]), static_cast<std::uint32_t>(line << column_bits | x)};
      }
    }
    sort_by_key(entries_, spare_);
    for (int bin = 0, rank = 0; bin < bins; ++bin) {
      const int end = std::min(rank + blocks_.per_bin, blocks_.samples);
      for (; rank < end; ++rank) cell_at(entries_[rank]) += Histograms::cell_of(0, bin);
    }
  }

  /// Fills a channel of one slice of the block in strips, down one and up the next. `out` is that channel of its first
  /// pixel.
  template <std::size_t Width>
  void sweep(int slice, int width, int height, double share, float* out, int channels,
             std::ptrdiff_t row_stride) const {
    const int top = slice * blocks_.size[1];
    throw_if_cancelled();
    Histograms histograms;
    start(histograms, top);
    for (int left = 0, y = 0; left < width; left += lanes) {
      for (int x = std::max(left - lanes, 0); x < left; ++x) step<lanes>(histograms, 0, x, top + y, false);
      const bool up = y > 0;
      for (int i = 0; i < height; ++i) {
        if (i > 0) step<lanes>(histograms, 1, left, top + (up ? --y : y++), up);
        const Histograms::Found found = histograms.find<Width>(share);
        for (int lane = 0; lane < std::min(lanes, width - left); ++lane) {
          out[y * row_stride + (left + lane) * channels] =
              value_at(found.bin[lane], found.lacking[lane], left + lane, top + y);
        }
      }
    }
  }

private:
  Cell& cell_at(const Entry& entry) const { return cells_[entry.line() * blocks_.size[0] + entry.column()]; }

  /// Counts the neighbourhoods of the first pixels of a line.
  void start(Histograms& histograms, int top) const {
    for (int line = 0; line < std::ssize(spans_); ++line) {
      const Cell* first = &cells_[(top + line) * blocks_.size[0] + spans_[line].start];
      for (int i = 0; i < spans_[line].length; ++i) histograms.add(0, first[i]);
    }
    for (int lane = 1; lane < lanes; ++lane) {
      histograms.copy_from_left(lane);
      step<1>(histograms, 0, lane - 1, top, false, lane);
    }
  }

  /// Moves the neighbourhoods of `Count` lanes forward from where the first has this corner, or back to there.
  template <int Count>
  void step(Histograms& histograms, std::size_t axis, int x, int top, bool back, int first_lane = 0) const {
    const Cell* corner = &cells_[top * blocks_.size[0] + x];
    const std::size_t rear = back ? 1 : 0;
    for (const std::array<int, 2>& face : faces_[axis]) {
      const Cell *leaving = corner + face[rear], *entering = corner + face[1 - rear];
#pragma GCC unroll 8
      for (int i = 0; i < Count; ++i) {
        histograms.remove(first_lane + i, leaving[i]);
        histograms.add(first_lane + i, entering[i]);
      }
    }
  }

  /// For the neighbourhood with this corner.
  float value_at(int bin, int lacking, int x, int line) const {
    if (bin == bins) return 0;
    if (entries_.empty()) return static_cast<float>(bin) / 255;
    for (const Entry* entry = &entries_[bin * blocks_.per_bin];; ++entry) {
      const auto ahead = static_cast<std::size_t>(entry->line() - line);
      const Span& span = spans_[std::min(ahead, spans_.size() - 1)];
      const auto along = static_cast<unsigned>(entry->column() - x - span.start);
      // A product, since a branch on it would be mispredicted.
      const int inside =
          static_cast<int>(ahead < spans_.size()) * static_cast<int>(along < static_cast<unsigned>(span.length));
      lacking -= inside * Histograms::weight_of(cell_at(*entry));
      if (lacking <= 0) return value_of(entry->key);
    }
  }

  Blocks blocks_;
  std::vector<Span> spans_;
  std::array<Faces, 2> faces_;
  Cell* cells_;
  /// Empty for bytes.
  std::span<Entry> entries_, spare_;
};

}  // namespace

std::size_t HistogramFilter::host_scratch_bytes() const { return sizeof(Cell) + (sorts() ? 2 * sizeof(Entry) : 0); }

void HistogramFilter::process(Job& job) const {
  const Floats& out = job.output();
  const Blocks blocks = blocks_of(out.region);
  Slider slider{blocks, spans_in(blocks), {faces_in(blocks, 0), faces_in(blocks, 1)}, sorts(), job};

  const auto fill_block = [&](const Triple& start) {
    const Region part =
        intersection(out.region, {out.region.x + start[0], out.region.y + start[1], out.region.z + start[2],
                                  blocks.outputs[0], blocks.outputs[1], blocks.outputs[2]});
    for (int channel = 0; channel < out.channels; ++channel) {
      throw_if_cancelled();
      if (sorts()) slider.read_sorted(job.input(), start, channel, opaque_weight_of(channel));
      vectorised(job.simd(), [&]<class F>() {
        if (!sorts()) slider.read_levels(job.input(), channel, opaque_weight_of(channel));
        for (int slice = 0; slice < part.depth; ++slice) {
          slider.sweep<std::min<std::size_t>(F::count, lanes)>(slice, part.width, part.height, share_of(channel),
                                                               out.at(part.x, part.y, part.z + slice) + channel,
                                                               out.channels, out.row_stride);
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
