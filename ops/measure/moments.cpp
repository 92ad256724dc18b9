#include "ops/measure/moments.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

namespace kiln::measure {
namespace {

constexpr std::uint32_t word_bits = 32, sign_bit = 0x80000000U, mantissa_bits = 23, implicit_one = 1U << mantissa_bits;
constexpr std::uint32_t exponent_of_infinity = 255;

/// The bits of a sum that lie below the smallest float. They put all samples from 2^-15 to 2^17 at one word.
constexpr std::uint32_t spare_bits = 17;
/// A sum counts in steps of 2 to this power.
constexpr int step_exponent = -149 - static_cast<int>(spare_bits);
/// A sample takes up to 55 bits at its word, so this many can be added up in 64 bits.
constexpr std::size_t samples_per_amount = 256;

/// An integer that is ordered as the floats are. NaNs lie beyond the infinities.
std::uint32_t key_of(float sample) {
  const auto bits = std::bit_cast<std::uint32_t>(sample + 0.0f);  // the sum turns -0 into 0
  return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

float sample_of(std::uint32_t key) { return std::bit_cast<float>((key & sign_bit) != 0 ? key & ~sign_bit : ~key); }

/// The double that is nearest to an unsigned integer of several words, the lowest first.
double nearest_double(std::span<const std::uint32_t> words) {
  while (words.size() > 3 && words.back() == 0) words = words.first(words.size() - 1);
  const std::size_t lowest = words.size() - 3;
  const std::uint64_t upper = std::uint64_t{words[lowest + 2]} << word_bits | words[lowest + 1];
  const int shift = std::min<int>(std::countl_zero(upper), word_bits);
  const std::uint64_t lower = std::uint64_t{words[lowest]} << shift;
  // The highest 64 bits are rounded. Of the bits below, it matters only whether any is set.
  const bool has_more = static_cast<std::uint32_t>(lower) != 0 ||
                        std::ranges::any_of(words.first(lowest), [](std::uint32_t word) { return word != 0; });
  const std::uint64_t highest = upper << shift | lower >> word_bits | (has_more ? 1U : 0U);
  return std::ldexp(static_cast<double>(highest), static_cast<int>(word_bits * (lowest + 1)) - shift);
}

}  // namespace

void Shape::add_run(std::uint32_t x, std::uint32_t y, std::uint32_t z, std::uint32_t length) {
  const std::uint64_t n = length;
  merge({.voxels = n,
         .sums = {n * x + n * (n - 1) / 2, n * y, n * z},
         .inverted_least = {~x, ~y, ~z},
         .greatest = {x + length - 1, y, z}});
}

void Shape::merge(const Shape& other) {
  voxels += other.voxels;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    sums[axis] += other.sums[axis];
    inverted_least[axis] = std::max(inverted_least[axis], other.inverted_least[axis]);
    greatest[axis] = std::max(greatest[axis], other.greatest[axis]);
  }
}

void Intensity::add(std::span<const float> samples, std::size_t stride) {
  std::uint32_t inverted_least = inverted_least_, greatest = greatest_;
  for (std::size_t i = 0; i < samples.size();) {
    // Samples that belong at the same word are first summed in a register.
    std::int64_t amount = 0;
    std::size_t word = 0;
    for (const std::size_t end = std::min(i + samples_per_amount * stride, samples.size()); i < end; i += stride) {
      const std::uint32_t key = key_of(samples[i]);
      inverted_least = std::max(inverted_least, ~key);
      greatest = std::max(greatest, key);

      const auto bits = std::bit_cast<std::uint32_t>(samples[i]);
      const std::uint32_t exponent = (bits & ~sign_bit) >> mantissa_bits;
      if ((bits & ~sign_bit) == 0 || exponent == exponent_of_infinity) continue;
      const std::uint32_t shift = std::max(exponent, 1U) - 1 + spare_bits;
      if (shift / word_bits != word) add_to_sum(std::exchange(word, shift / word_bits), std::exchange(amount, 0));
      const std::int64_t mantissa = bits % implicit_one + (exponent > 0 ? implicit_one : 0);
      amount += ((bits & sign_bit) != 0 ? -mantissa : mantissa) << shift % word_bits;
    }
    add_to_sum(word, amount);
  }
  inverted_least_ = inverted_least;
  greatest_ = greatest;
}

void Intensity::merge(const Intensity& other) {
  inverted_least_ = std::max(inverted_least_, other.inverted_least_);
  greatest_ = std::max(greatest_, other.greatest_);
  std::uint64_t carry = 0;
  for (std::size_t word = 0; word < sum_.size(); ++word, carry >>= word_bits) {
    carry += std::uint64_t{sum_[word]} + other.sum_[word];
    sum_[word] = static_cast<std::uint32_t>(carry);
  }
}

double Intensity::least() const {
  const float least = sample_of(~inverted_least_);
  return std::isunordered(least, sample_of(greatest_)) ? std::numeric_limits<double>::quiet_NaN() : least;
}

double Intensity::greatest() const { return std::isnan(least()) ? least() : sample_of(greatest_); }

double Intensity::sum() const {
  if (!std::isfinite(least()) || !std::isfinite(greatest())) return least() + greatest();
  if ((sum_.back() & sign_bit) == 0) return std::ldexp(nearest_double(sum_), step_exponent);
  Intensity negated;
  std::ranges::transform(sum_, negated.sum_.begin(), std::bit_not<>{});
  negated.add_to_sum(0, 1);
  return -std::ldexp(nearest_double(negated.sum_), step_exponent);
}

/// Adds an amount to one word, and carries what is left over into the words above.
void Intensity::add_to_sum(std::size_t word, std::int64_t amount) {
  for (; amount != 0 && word < sum_.size(); ++word) {
    const auto low = static_cast<std::uint32_t>(amount);
    sum_[word] += low;
    amount = (amount >> word_bits) + (sum_[word] < low ? 1 : 0);
  }
}

}  // namespace kiln::measure
