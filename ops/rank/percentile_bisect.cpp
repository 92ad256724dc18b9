// The part of Percentile for small neighbourhoods on the CPU.

#include "ops/rank/keys.hpp"
#include "ops/rank/percentile.hpp"

#include <kiln/engine/vectorised.hpp>

#include <cstring>

namespace kiln::rank {
namespace {

/// A search takes this many bytes of keys at the widest SIMD level, and may run that far past a row.
constexpr std::size_t searched_vectors = 4, most_searched_bytes = searched_vectors * 64;

/// A job's input with its channels still interleaved, and no gaps.
template <class Key>
struct Samples {
  static constexpr bool are_bytes = sizeof(Key) < sizeof(float);

  /// The weights are null when all are 1.
  Key *keys = nullptr, *weights = nullptr;
  /// The neighbours of a sample, from the corner of its neighbourhood.
  std::vector<std::ptrdiff_t> taps;
  /// Of each sample along a row, for a little longer than a search.
  std::vector<double> shares;
};

/// The neighbourhoods of consecutive samples, searched in step.
template <class Key, std::size_t VectorBytes>
class Search {
  typedef Key Vector __attribute__((vector_size(VectorBytes)));  // NOLINT(modernize-use-using): see Lanes
  struct Vectors {
    Vector at[searched_vectors]{};
  };
  static constexpr std::size_t lanes = VectorBytes / sizeof(Key);

public:
  static constexpr std::size_t width = searched_vectors * lanes;

  Search(const Samples<Key>& samples, std::size_t first) : samples_(samples), first_(first) {}

  /// Finds, a bit at a time, the greatest key with less than the target's weight below it.
  void run(const double* shares, Key* found) const {
    Key totals[width], targets[width];
    const Vectors total = total_weight();
    std::memcpy(totals, &total, sizeof total);
    for (std::size_t i = 0; i < width; ++i) targets[i] = static_cast<Key>(target_of(shares[i], totals[i]));

    constexpr bool are_bytes = Samples<Key>::are_bytes;
    Vectors best, trial;
    for (Vector& key : best.at) key += are_bytes ? Key{0} : std::numeric_limits<Key>::min();
    for (std::uint32_t bit = are_bytes ? 1U << 7 : 1U << 31; bit != 0; bit >>= 1) {
      for (std::size_t v = 0; v < searched_vectors; ++v) trial.at[v] = best.at[v] ^ static_cast<Key>(bit);
      const Vectors below = samples_.weights ? weight_below<true>(trial) : weight_below<false>(trial);
      for (std::size_t v = 0; v < searched_vectors; ++v) {
        Vector target;
        read(targets, v, target);
        best.at[v] = below.at[v] < target ? trial.at[v] : best.at[v];
      }
    }
    for (std::size_t v = 0; v < searched_vectors; ++v) best.at[v] &= total.at[v] > 0;
    std::memcpy(found, &best, sizeof best);
  }

private:
  static void read(const Key* from, std::size_t v, Vector& to) { std::memcpy(&to, from + v * lanes, sizeof to); }

  Vectors total_weight() const {
    Vectors sum;
    if (!samples_.weights) {
      for (Vector& count : sum.at) count += static_cast<Key>(samples_.taps.size());
      return sum;
    }
    for (const std::ptrdiff_t tap : samples_.taps) {
      for (std::size_t v = 0; v < searched_vectors; ++v) {
        Vector weight;
        read(samples_.weights + first_ + tap, v, weight);
        sum.at[v] += weight;
      }
    }
    return sum;
  }

  template <bool Weighted>
  Vectors weight_below(const Vectors& trial) const {
    Vectors sum;
    for (const std::ptrdiff_t tap : samples_.taps) {
      for (std::size_t v = 0; v < searched_vectors; ++v) {
        Vector key, weight;
        read(samples_.keys + first_ + tap, v, key);
        if constexpr (Weighted) {
          read(samples_.weights + first_ + tap, v, weight);
          sum.at[v] += (key < trial.at[v]) & weight;
        } else {
          sum.at[v] -= key < trial.at[v];  // true is -1
        }
      }
    }
    return sum;
  }

  const Samples<Key>& samples_;
  std::size_t first_;
};

template <std::size_t Channels, class Key>
void weigh_row(const float* pixels, std::size_t count, int opaque_weight, Key* weights) {
  for (std::size_t i = 0; i < count; i += Channels) {
    const auto weight = static_cast<Key>(level_of(pixels[i + Channels - 1], opaque_weight));
    for (std::size_t c = 0; c < Channels; ++c) weights[i + c] = c + 1 < Channels ? weight : 1;
  }
}

template <class Key>
void fill(const Samples<Key>& samples, const ConstFloats& in, int opaque_weight) {
  const std::size_t count = in.row_floats();
  std::size_t start = 0;
  for (std::int64_t z = in.region.z; z < in.region.back(); ++z) {
    for (std::int64_t y = in.region.y; y < in.region.bottom(); ++y, start += count) {
      const float* row = in.row(y, z);
      Key* keys = samples.keys + start;
      for (std::size_t i = 0; i < count; ++i) keys[i] = samples.are_bytes ? level_of(row[i], 255) : key_of(row[i]);
      if (!samples.weights) continue;
      Key* weights = samples.weights + start;
      in.channels == 2 ? weigh_row<2>(row, count, opaque_weight, weights)
                       : weigh_row<4>(row, count, opaque_weight, weights);
    }
  }
}

template <class Search, class Key>
void search_row(const Samples<Key>& samples, std::size_t start, int channels, std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); i += Search::width) {
    Key found[Search::width];
    Search{samples, start + i}.run(&samples.shares[i % channels], found);
    for (std::size_t k = 0; k < std::min(Search::width, out.size() - i); ++k) {
      out[i + k] = samples.are_bytes ? static_cast<float>(found[k]) / 255 : value_of(found[k]);
    }
  }
}

}  // namespace

template <class Key>
void Percentile::bisect(Job& job) const {
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  const std::size_t row = in.row_floats(), slice = row * in.region.height, count = slice * in.region.depth;
  const auto new_plane = [&] {
    auto* plane = reinterpret_cast<Key*>(job.scratch((count * sizeof(Key) + most_searched_bytes) / 4 + 1).data());
    std::memset(plane + count, 0, most_searched_bytes);
    return plane;
  };
  Samples<Key> samples{new_plane(), selection_.opaque_weight > 0 ? new_plane() : nullptr};
  for (const auto& [x, y, z] : points_) samples.taps.push_back(x * in.channels + y * row + z * slice);
  for (std::size_t i = 0; i < most_searched_bytes; ++i) samples.shares.push_back(share_of(i % in.channels));

  vectorised(job.simd(), [&]<class F>() {
    fill(samples, in, selection_.opaque_weight);
    for (std::int64_t z = 0; z < out.region.depth; ++z) {
      for (std::int64_t y = 0; y < out.region.height; ++y) {
        search_row<Search<Key, sizeof(F)>>(samples, y * row + z * slice, in.channels,
                                           {out.row(out.region.y + y, out.region.z + z), out.row_floats()});
      }
    }
  });
}

template void Percentile::bisect<std::int16_t>(Job& job) const;
template void Percentile::bisect<std::int32_t>(Job& job) const;

}  // namespace kiln::rank
