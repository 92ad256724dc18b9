// The part of NetworkFilter that runs on the CPU.

#include "ops/rank/network_filter.hpp"
#include "ops/rank/weighted_search.hpp"

#include <kiln/engine/vectorised.hpp>

namespace kiln::rank {
namespace {

/// Each exchange works on this many bytes of a row. That outweighs the cost of interpreting it, and keeps the registers
/// of a network in the first-level cache.
constexpr std::size_t run_bytes = 256;

/// Floats have keys of 32 bits. The keys of bytes count from the least value of their type. That is unsigned for a
/// network and signed for a search, because the baseline has only those instructions.
template <class Key>
void make_keys(std::span<const float> row, Key* __restrict keys) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    keys[i] = sizeof(Key) == 1 ? level_of(row[i], 255) + std::numeric_limits<Key>::min() : key_of(row[i]);
  }
}

template <class Key>
void restore_values(const Key* __restrict keys, std::span<float> row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] = sizeof(Key) == 1 ? static_cast<float>(keys[i] - std::numeric_limits<Key>::min()) / 255 : value_of(keys[i]);
  }
}

/// Gives each sample of a row its weight, which for alpha is 1.
template <std::size_t Channels, class Key>
void make_weights(std::span<const float> row, int opaque_weight, Key* __restrict weights) {
  for (std::size_t i = 0; i < row.size(); i += Channels) {
    const auto weight = static_cast<Key>(level_of(row[i + Channels - 1], opaque_weight));
    for (std::size_t c = 0; c < Channels; ++c) weights[i + c] = c + 1 < Channels ? weight : 1;
  }
}

/// Runs the stages of a network on a run of consecutive samples.
template <class Key, bool Weighted, std::size_t VectorBytes>
class NetworkInterpreter {
  // NOLINTNEXTLINE(modernize-use-using): see Lanes
  typedef Key Vector __attribute__((vector_size(VectorBytes), aligned(alignof(Key))));
  static constexpr std::size_t vectors = run_bytes / VectorBytes;

public:
  /// `places` has the run of each place, and an input's weights lie `to_weights` after its keys. `shares` has the share
  /// of each sample of a run.
  NetworkInterpreter(Key* const* places, std::size_t to_weights, const double* shares)
      : places_(places), to_weights_(to_weights), shares_(shares) {}

  /// Writes the results of as many samples as `out` has.
  void compute(const Network::Stage& stage, std::span<float> out) const {
    for (const Network::Exchange& step : stage.exchanges) {
      if (step.low == Network::nowhere) {
        exchange<false, true>(step);
      } else if (step.high == Network::nowhere) {
        exchange<true, false>(step);
      } else {
        exchange<true, true>(step);
      }
    }
    if constexpr (Weighted) {
      using Search = WeightedSearch<Key, VectorBytes>;
      Key chosen[run_bytes / sizeof(Key)]{};
      for (std::size_t first = 0; first < out.size(); first += Search::width) {
        const Search search{places_, stage.window, first, to_weights_, shares_};
        if constexpr (sizeof(Key) == 1) {
          search.among_levels(chosen + first);
        } else {
          search.among(stage.selected, chosen + first);
        }
      }
      restore_values(chosen, out);
    } else {
      restore_values(places_[stage.selected.front()], out);
    }
  }

private:
  Vector* at(int place) const { return reinterpret_cast<Vector*>(places_[place]); }

  template <bool KeepsLow, bool KeepsHigh>
  void exchange(const Network::Exchange& step) const {
    const Vector *first = at(step.a), *second = at(step.b);
    Vector *low = KeepsLow ? at(step.low) : nullptr, *high = KeepsHigh ? at(step.high) : nullptr;
#pragma GCC unroll 16
    for (std::size_t v = 0; v < vectors; ++v) {
      const Vector a = first[v], b = second[v];
      if constexpr (KeepsLow) low[v] = a < b ? a : b;
      if constexpr (KeepsHigh) high[v] = a < b ? b : a;
    }
  }

  Key* const* places_;
  std::size_t to_weights_;
  const double* shares_;
};

}  // namespace

template <class Key, bool Weighted>
void NetworkFilter::process_as(Job& job) const {
  constexpr std::size_t run = run_bytes / sizeof(Key);
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  const Network& network = program_->network;
  const auto new_keys = [&](std::size_t count) {
    return reinterpret_cast<Key*>(job.scratch(parts_of(count * sizeof(Key), sizeof(float))).data());
  };

  // The last pixels that share a network may lie outside the job, and so may the end of the last run. They read the
  // nearest row of the input, and their results are dropped.
  const std::int64_t height = in.region.height + network.pixels[1] - 1, depth = in.region.depth + network.pixels[2] - 1;
  const std::size_t row = in.row_floats(), slice = row * height;
  const std::size_t plane = slice * depth + run;
  Key* keys = new_keys(Weighted ? 2 * plane : plane);
  std::fill_n(keys + plane - run, run, 0);
  if (Weighted) std::fill_n(keys + 2 * plane - run, run, 0);

  std::vector<std::size_t> offsets;
  for (const auto& [x, y, z] : network.inputs) offsets.push_back(x * channels_ + y * row + z * slice);
  std::vector<Key*> places(offsets.size());
  Key* registers = new_keys(network.registers * run);
  for (int i = 0; i < network.registers; ++i) places.push_back(registers + i * run);
  // An image with weights has two or four channels, so each run starts at a whole pixel.
  std::array<double, run> shares{};
  for (std::size_t i = 0; i < run; ++i) {
    shares[i] = static_cast<int>(i % channels_) < colours_ ? selection_.share : selection_.alpha_share;
  }

  vectorised(job.simd(), [&]<class F>() {
    for (std::int64_t z = 0; z < depth; ++z) {
      for (std::int64_t y = 0; y < height; ++y) {
        const float* floats =
            in.row(std::min(in.region.y + y, in.region.bottom() - 1), std::min(in.region.z + z, in.region.back() - 1));
        Key* to = keys + y * row + z * slice;
        make_keys({floats, row}, to);
        if (Weighted && channels_ == 2) make_weights<2>({floats, row}, selection_.opaque_weight, to + plane);
        if (Weighted && channels_ == 4) make_weights<4>({floats, row}, selection_.opaque_weight, to + plane);
      }
    }
    const NetworkInterpreter<Key, Weighted, sizeof(F)> interpreter{places.data(), plane, shares.data()};
    for (std::int64_t z = 0; z < out.region.depth; z += network.pixels[2]) {
      for (std::int64_t y = 0; y < out.region.height; y += network.pixels[1]) {
        for (std::size_t start = 0; start < out.row_floats(); start += run) {
          Key* corner = keys + start + y * row + z * slice;
          for (std::size_t i = 0; i < offsets.size(); ++i) places[i] = corner + offsets[i];
          for (const Network::Stage& stage : network.stages) {
            const std::int64_t to_y = out.region.y + y + stage.pixel[1], to_z = out.region.z + z + stage.pixel[2];
            std::span<float> results;
            if (to_y < out.region.bottom() && to_z < out.region.back()) {
              results = {out.row(to_y, to_z) + start, std::min(run, out.row_floats() - start)};
            }
            interpreter.compute(stage, results);
          }
        }
      }
    }
  });
}

void NetworkFilter::process(Job& job) const {
  if (selection_.is_weighted()) {
    selection_.in_bytes ? process_as<std::int8_t, true>(job) : process_as<std::int32_t, true>(job);
  } else {
    selection_.in_bytes ? process_as<std::uint8_t, false>(job) : process_as<std::int32_t, false>(job);
  }
}

}  // namespace kiln::rank
