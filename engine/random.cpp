#include <kiln/engine/random.hpp>

#include <limits>
#include <random>

namespace kiln {
namespace {

const std::vector<std::uint32_t>& fixed_random_numbers() {
  static const auto numbers = [] {
    std::vector<std::uint32_t> table(45303);
    std::ranges::generate(table, std::mt19937{42});
    return table;
  }();
  return numbers;
}

/// The 533 that GEGL lists: the primes from 10007 to 15101, but for two.
const std::vector<std::uint32_t>& table_primes() {
  static const auto primes = [] {
    std::vector<std::uint32_t> found;
    for (std::uint32_t n = 10007; n <= 15101; n += 2) {
      std::uint32_t divisor = 3;
      while (divisor * divisor <= n && n % divisor != 0) divisor += 2;
      if (n % divisor != 0 && n != 14669 && n != 14683) found.push_back(n);
    }
    return found;
  }();
  return primes;
}

std::array<std::uint32_t, 3> primes_for(std::uint32_t seed) {
  const std::vector<std::uint32_t>& primes = table_primes();
  const std::size_t count = primes.size();
  std::size_t i = (seed % count + 42) % count, j = (seed / count + 212) % count;
  const std::size_t k = (seed / count / count + 17) % count;
  while (i == j || i == k) i = (i + 1) % count;
  while (j == i || j == k) j = (j + 1) % count;
  return {primes[i], primes[j], primes[k]};
}

}  // namespace

std::array<std::span<const std::uint32_t>, 3> random_parts(std::uint32_t seed) {
  const auto [a, b, c] = primes_for(seed);
  const std::span table{fixed_random_numbers()};
  return {table.first(a), table.subspan(a, b), table.subspan(a + b, c)};
}

std::vector<float> random_table(std::uint32_t seed) {
  const auto parts = random_parts(seed);
  std::vector<float> table(parts.size() * detail::random_fields);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto prime = static_cast<std::uint32_t>(parts.at(i).size());
    const auto set = [&](int field, std::size_t value) {
      table[i * detail::random_fields + field] = static_cast<float>(value);
    };
    set(detail::first_entry, table.size());
    set(detail::prime, prime);
    set(detail::reciprocal, std::numeric_limits<std::uint32_t>::max() / prime);
    for (int digit = 0; digit < 4; ++digit)
      set(detail::digit_weights + digit, (std::uint64_t{1} << 16 * digit) % prime);
    for (const std::uint32_t number : parts.at(i)) {
      table.insert(table.end(), {static_cast<float>(number & 0xffffU), static_cast<float>(number >> 16U)});
    }
  }
  return table;
}

}  // namespace kiln
