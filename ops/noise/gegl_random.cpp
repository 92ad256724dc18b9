#include "ops/noise/gegl_random.hpp"

#include "kernels/gegl_random.hpp"

#include <kiln/engine/random.hpp>

#include <algorithm>
#include <cassert>
#include <limits>

namespace kiln {
namespace {

std::uint64_t position_hash(std::int64_t x, std::int64_t y, std::int32_t n) {
  return 103423 * (static_cast<std::uint64_t>(x) + 101359 * static_cast<std::uint64_t>(y + std::int64_t{101111} * n));
}

std::uint32_t entry_index(const GeglRandom::Part& part, std::uint64_t h) {
  std::uint32_t sum = 0;
  for (std::size_t digit = 0; digit < 4; ++digit) sum += (h >> (16 * digit) & 0xffffU) * part.digit_weights.at(digit);
  return part.start + sum % part.prime;
}

/// By Fermat's little theorem.
std::uint32_t inverse_modulo(std::uint32_t number, std::uint32_t prime) {
  std::uint32_t inverse = 1;
  for (std::uint32_t power = prime - 2; power > 0; power /= 2, number = number * number % prime) {
    if (power % 2 == 1) inverse = inverse * number % prime;
  }
  return inverse;
}

/// out[j] = table[j step mod size] >> shift, in several walks that need not wait for each other. It writes up to 3 too
/// many.
void copy_in_steps(std::span<const std::uint32_t> table, unsigned shift, std::uint32_t step, std::uint16_t* out) {
  constexpr std::uint32_t walks = 4;
  const auto size = static_cast<std::uint32_t>(table.size());
  const std::uint32_t stride = walks * step % size;
  std::array<std::uint32_t, walks> places{};
  for (std::uint32_t walk = 0; walk < walks; ++walk) places[walk] = walk * step % size;
  for (const std::uint16_t* const end = out + size; out < end;) {
    for (std::uint32_t& at : places) {
      *out++ = static_cast<std::uint16_t>(table[at] >> shift);
      at = std::min(at + stride, at + stride - size);
    }
  }
}

}  // namespace

GeglRandom::GeglRandom(std::uint32_t seed, std::uint32_t n_per_pixel, Half half)
    : n_per_pixel_(n_per_pixel), h_per_pixel_(position_hash(1, 0, static_cast<std::int32_t>(n_per_pixel))) {
  const auto tables = random_parts(seed);
  entries_.reserve(2 * (tables[0].size() + tables[1].size() + tables[2].size()));
  for (std::size_t i = 0; i < 3; ++i) {
    const std::uint32_t prime = tables.at(i).size(), step = h_per_pixel_ % prime;
    assert(step != 0);
    Part& part = parts_.at(i);
    part = {static_cast<std::uint32_t>(entries_.size()), prime, std::numeric_limits<std::uint32_t>::max() / prime};
    entries_.resize(entries_.size() + 2 * prime);
    std::uint16_t* const walk = &entries_[part.start];
    copy_in_steps(tables.at(i), half == Half::high ? 16 : 0, step, walk);
    std::copy_n(walk, prime, walk + prime);

    std::uint32_t inverse = inverse_modulo(step, prime);
    for (std::uint32_t& weight : part.digit_weights) {
      weight = inverse;
      inverse = (inverse << 16U) % prime;
    }
  }
}

std::array<std::uint32_t, 3> GeglRandom::steps_for(std::int32_t n) const {
  const auto step = [&](const Part& part) { return entry_index(part, position_hash(0, 0, n)) - part.start; };
  return {step(parts_[0]), step(parts_[1]), step(parts_[2])};
}

void GeglRandom::fill_row(std::int32_t x, std::int32_t y, std::uint32_t n, std::span<std::uint16_t> out) const {
  const std::uint64_t least_prime = std::min({parts_[0].prime, parts_[1].prime, parts_[2].prime});
  for (std::size_t done = 0; done < out.size();) {
    const auto counter = static_cast<std::int32_t>(n + done * n_per_pixel_);
    const std::uint64_t h = position_hash(x + static_cast<std::int64_t>(done), y, counter);
    const std::uint64_t until_h_wraps = ~h / h_per_pixel_ + 1;
    const std::uint64_t until_n_wraps =
        (std::int64_t{std::numeric_limits<std::int32_t>::max()} - counter) / std::max(n_per_pixel_, 1U) + 1;
    const std::uint64_t count = std::min({std::uint64_t{out.size() - done}, until_h_wraps, until_n_wraps, least_prime});

    const std::uint16_t* a = &entries_[entry_index(parts_[0], h)];
    const std::uint16_t* b = &entries_[entry_index(parts_[1], h)];
    const std::uint16_t* c = &entries_[entry_index(parts_[2], h)];
    for (std::size_t i = 0; i < count; ++i) out[done + i] = a[i] ^ b[i] ^ c[i];
    done += count;
  }
}

std::string with_random_numbers(std::string_view kernel) { return std::string{kernels::gegl_random}.append(kernel); }

}  // namespace kiln
