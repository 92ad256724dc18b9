#include "engine/compute/cells.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace kiln {
namespace {

constexpr std::uint32_t sign_bit = 0x80000000U;
constexpr float largest_float = std::numeric_limits<float>::max();
/// The smallest float is 2 to this power.
constexpr int least_exponent = -149;

/// An integer that is ordered as the floats are. It is neither 0 nor all ones for a finite float.
std::uint32_t key_of(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value + 0.0f);  // the sum turns -0 into 0
  return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

float value_of_key(std::uint32_t key) { return std::bit_cast<float>((key & sign_bit) != 0 ? key & ~sign_bit : ~key); }

/// A signed integer of several words, times 2 to the power of `exponent`: its nearest float, and what that lacks.
std::array<float, 2> as_two_floats(std::span<const std::uint32_t> integer, int exponent) {
  std::array<std::uint32_t, Cells::words_per_cell(Fold::sum)> magnitude{};
  const bool is_negative = (integer.back() & sign_bit) != 0;
  std::uint64_t carry = is_negative ? 1 : 0;
  int top = 1;
  for (std::size_t i = 0; i < integer.size(); ++i) {
    carry += is_negative ? ~integer[i] : integer[i];
    magnitude.at(i) = static_cast<std::uint32_t>(carry);
    carry >>= 32U;
    if (magnitude.at(i) != 0) top = std::max(top, static_cast<int>(i));
  }
  // Only the highest 62 bits matter.
  const std::uint64_t upper = std::uint64_t{magnitude.at(top)} << 32U | magnitude.at(top - 1);
  const std::uint64_t lower = top > 1 ? magnitude.at(top - 2) : 0;
  const int shift = std::min(std::countl_zero(upper), 32);
  const auto highest = static_cast<std::int64_t>((upper << shift | lower >> (32 - shift)) >> 2U);
  const std::int64_t bits = is_negative ? -highest : highest;
  exponent += 32 * (top - 1) - shift + 2;

  const auto nearest = static_cast<float>(bits);
  const auto rest = static_cast<float>(bits - static_cast<std::int64_t>(nearest));
  return {std::ldexp(nearest, exponent), std::ldexp(rest, exponent)};
}

}  // namespace

void Cells::fold(std::size_t first_cell, const float* samples, std::size_t pixels, std::size_t channels,
                 Simd simd) const {
  if (fold_ == Fold::count) return add(first_cell, 0, static_cast<std::int64_t>(pixels));
  const std::span all{samples, pixels * channels};
  if (fold_ == Fold::range) return fold_range(first_cell, all, channels, simd);
  for (std::size_t c = 0; c < channels; ++c) fold_sum(first_cell + c, all.subspan(c), channels);
}

void Cells::merge(std::size_t first_cell, std::span<const std::uint32_t> others) const {
  const std::size_t size = words_per_cell(fold_);
  for (std::size_t i = 0; i < others.size(); ++i) {
    if (others[i] == 0) continue;
    if (fold_ == Fold::range) {
      raise(words_[first_cell * size + i], others[i]);
    } else {
      add(first_cell + i / size, i % size, others[i]);
    }
  }
}

std::array<float, 2> Cells::result(std::size_t cell) const {
  const std::span<const std::uint32_t> words = words_of(cell);
  if (fold_ != Fold::range) return as_two_floats(words, fold_ == Fold::sum ? least_exponent : 0);
  if (words[0] == 0) return {largest_float, -largest_float};
  return {value_of_key(~words[0]), value_of_key(words[1])};
}

/// Adds an amount to one word of a cell, and carries what is left over into the words above.
void Cells::add(std::size_t cell, std::size_t word, std::int64_t amount) const {
  for (const std::span<std::uint32_t> words = words_of(cell); amount != 0 && word < words.size(); ++word) {
    const auto low = static_cast<std::uint32_t>(amount);
    const std::uint32_t before = is_shared_ ? std::atomic_ref{words[word]}.fetch_add(low, std::memory_order_relaxed)
                                            : std::exchange(words[word], words[word] + low);
    amount = (amount >> 32) + (before + low < before ? 1 : 0);
  }
}

void Cells::raise(std::uint32_t& word, std::uint32_t key) const {
  if (!is_shared_) {
    word = std::max(word, key);
    return;
  }
  const std::atomic_ref shared{word};
  std::uint32_t seen = shared.load(std::memory_order_relaxed);
  while (seen < key && !shared.compare_exchange_weak(seen, key, std::memory_order_relaxed)) {
  }
}

void Cells::widen(std::size_t cell, float low, float high) const {
  if (low > high) return;
  raise(words_of(cell)[0], ~key_of(low));
  raise(words_of(cell)[1], key_of(high));
}

void Cells::fold_range(std::size_t first_cell, std::span<const float> samples, std::size_t channels, Simd simd) const {
  // Vectors take this many floats at a time. It is a multiple of any number of channels, and of any vector's lanes.
  constexpr std::size_t period = 48;
  const std::size_t in_vectors = samples.size() / period * period;
  std::array<float, period> lows, highs;
  if (in_vectors > 0) {
    vectorised(simd, [&]<class F>() {
      std::array<F, period / F::count> low, high;
      low.fill(F{largest_float});
      high.fill(F{-largest_float});
      for (std::size_t i = 0; i < in_vectors; i += period) {
#pragma GCC unroll 12
        for (std::size_t k = 0; k < period / F::count; ++k) {
          // An infinity becomes NaN, which neither `min` nor `max` takes from its second argument.
          const F sample = F::load(&samples[i + k * F::count]), finite = sample + 0 * sample;
          low[k] = min(low[k], finite);
          high[k] = max(high[k], finite);
        }
      }
      for (std::size_t k = 0; k < low.size(); ++k) {
        low[k].store(&lows[k * F::count]);
        high[k].store(&highs[k * F::count]);
      }
    });
  }
  for (std::size_t c = 0; c < channels; ++c) {
    float low = largest_float, high = -largest_float;
    for (std::size_t i = c; i < std::min(period, in_vectors); i += channels) {
      low = std::min(low, lows[i]);
      high = std::max(high, highs[i]);
    }
    for (std::size_t i = in_vectors + c; i < samples.size(); i += channels) {
      if (!std::isfinite(samples[i])) continue;
      low = std::min(low, samples[i]);
      high = std::max(high, samples[i]);
    }
    widen(first_cell + c, low, high);
  }
}

void Cells::fold_sum(std::size_t cell, std::span<const float> samples, std::size_t stride) const {
  // Samples that belong at the same word are first summed in a register. Each takes at most 55 bits of it.
  constexpr std::int64_t nearly_full = std::int64_t{1} << 62;
  constexpr std::uint32_t mantissa_bits = 23, implicit_one = 1U << mantissa_bits;
  std::int64_t amount = 0;
  std::size_t word = 0;
  for (std::size_t i = 0; i < samples.size(); i += stride) {
    const auto bits = std::bit_cast<std::uint32_t>(samples[i]);
    if ((bits & ~sign_bit) == 0 || !std::isfinite(samples[i])) continue;
    const std::uint32_t exponent = (bits & ~sign_bit) >> mantissa_bits, shift = std::max(exponent, 1U) - 1;
    const std::int64_t mantissa = bits % implicit_one + (exponent > 0 ? implicit_one : 0);
    if (shift / 32 != word || std::abs(amount) > nearly_full) {
      add(cell, std::exchange(word, shift / 32), std::exchange(amount, 0));
    }
    amount += ((bits & sign_bit) != 0 ? -mantissa : mantissa) * (std::int64_t{1} << shift % 32);
  }
  add(cell, word, amount);
}

}  // namespace kiln
