#pragma once

#include "ops/rank/keys.hpp"

#include <cstring>
#include <span>

namespace kiln::rank {

/// The most neighbours that a WeightedSearch takes. The weights of bytes must add up to less than 2^16, and floats need
/// room on the stack.
inline constexpr int most_searched_bytes = 257, most_searched_floats = 81;

/// A binary search for the weighted percentiles of consecutive samples, which go in step as the lanes of a few vectors.
/// It finds the greatest candidate that has less than the target's weight below it.
///
/// Keys and weights are both of the type `Key`, which is `int8_t` for bytes and `int32_t` for floats.
template <class Key, std::size_t VectorBytes>
class WeightedSearch {
  static constexpr bool are_bytes = sizeof(Key) == 1;
  /// The trials and sums of this many vectors fit the processor's registers.
  static constexpr std::size_t vectors = 4, lanes = VectorBytes / sizeof(Key);
  /// The weights of bytes add up in 16 bits. So their even and their odd lanes each have a vector of sums.
  static constexpr std::size_t parts = are_bytes ? 2 : 1;
  using Sum = std::conditional_t<are_bytes, std::uint16_t, std::int32_t>;

  // NOLINTBEGIN(modernize-use-using): see Lanes
  typedef Key KeyVector __attribute__((vector_size(VectorBytes), aligned(alignof(Key))));
  typedef Sum SumVector __attribute__((vector_size(VectorBytes)));
  // NOLINTEND(modernize-use-using)
  struct Keys {
    KeyVector at[vectors];
  };
  struct Sums {
    SumVector at[parts][vectors];
  };

public:
  /// How many samples it searches.
  static constexpr std::size_t width = vectors * lanes;

  /// The keys of each neighbour of the samples start at `places[neighbour] + first`, and its weights `to_weights` after
  /// that. `shares` has the share of each sample.
  WeightedSearch(Key* const* places, std::span<const int> neighbours, std::size_t first, std::size_t to_weights,
                 const double* shares)
      : places_(places), neighbours_(neighbours), first_(first), to_weights_(to_weights) {
    total_ = weight_below<false>({});
    for (std::size_t part = 0; part < parts; ++part) {
      Sum sums[width / parts];
      std::memcpy(sums, total_.at[part], sizeof sums);
      for (std::size_t i = 0; i < width / parts; ++i) sums[i] = target_of(shares[i * parts + part], sums[i]);
      std::memcpy(target_.at[part], sums, sizeof sums);
    }
  }

  /// The candidates are all the values of a byte.
  void among_levels(Key* found) const {
    constexpr Key least = std::numeric_limits<Key>::min();
    Keys best, trial;
    for (KeyVector& key : best.at) key = KeyVector{} + least;
    for (int bit = 128; bit > 0; bit /= 2) {
      for (std::size_t v = 0; v < vectors; ++v) trial.at[v] = best.at[v] ^ static_cast<Key>(bit);
      choose(is_less(weight_below<true>(trial), target_), trial, best);
    }
    finish(best, least, found);
  }

  /// The candidates are at these places, in ascending order.
  void among(std::span<const int> sorted, Key* found) const {
    Keys candidates[most_searched_floats];
    std::size_t count = 0;
    for (const int place : sorted) {
      for (std::size_t v = 0; v < vectors; ++v) candidates[count].at[v] = vectors_at(places_[place])[v];
      ++count;
    }
    // Each lane moves the half that has its answer to the front.
    for (; count > 1; count -= count / 2) {
      const std::size_t middle = count / 2;
      const Keys is_upper = is_less(weight_below<true>(candidates[middle]), target_);
      for (std::size_t i = 0; middle + i < count; ++i) choose(is_upper, candidates[middle + i], candidates[i]);
    }
    finish(candidates[0], key_of(0), found);
  }

private:
  const KeyVector* vectors_at(const Key* run) const { return reinterpret_cast<const KeyVector*>(run + first_); }

  /// Without `Compares` it is the whole weight.
  template <bool Compares>
  Sums weight_below(const Keys& trial) const {
    Sums sums{};
    for (const int place : neighbours_) {
      const KeyVector *keys = vectors_at(places_[place]), *weights = vectors_at(places_[place] + to_weights_);
      for (std::size_t v = 0; v < vectors; ++v) {
        KeyVector weight = weights[v];
        if constexpr (Compares) weight = keys[v] < trial.at[v] ? weight : 0;
        const auto counted = reinterpret_cast<SumVector>(weight);
        sums.at[0][v] += counted;
        if constexpr (are_bytes) sums.at[1][v] += counted >> 8;
      }
    }
    // The odd bytes were added to the sums of the even ones too, which saves masking them each time.
    if constexpr (are_bytes) {
      for (std::size_t v = 0; v < vectors; ++v) sums.at[0][v] -= sums.at[1][v] << 8;
    }
    return sums;
  }

  /// A mask in the lanes of keys.
  static Keys is_less(const Sums& a, const Sums& b) {
    Keys mask;
    for (std::size_t v = 0; v < vectors; ++v) {
      auto less = reinterpret_cast<SumVector>(a.at[0][v] < b.at[0][v]);
      if constexpr (are_bytes) less = less >> 8 | reinterpret_cast<SumVector>(a.at[1][v] < b.at[1][v]) << 8;
      mask.at[v] = reinterpret_cast<KeyVector>(less);
    }
    return mask;
  }

  /// Replaces the lanes of `keys` that the mask has.
  static void choose(const Keys& mask, const Keys& others, Keys& keys) {
    for (std::size_t v = 0; v < vectors; ++v) keys.at[v] ^= (keys.at[v] ^ others.at[v]) & mask.at[v];
  }

  /// A sample whose neighbours have no weight gets the key `zero`.
  void finish(const Keys& best, Key zero, Key* found) const {
    Keys result;
    for (KeyVector& key : result.at) key = KeyVector{} + zero;
    choose(is_less({}, total_), best, result);
    std::memcpy(found, &result, sizeof result);
  }

  Key* const* places_;
  std::span<const int> neighbours_;
  std::size_t first_, to_weights_;
  Sums total_, target_;
};

}  // namespace kiln::rank
