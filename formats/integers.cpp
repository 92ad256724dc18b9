#include "formats/integers.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/support/words.hpp>

#include <cmath>
#include <cstring>
#include <utility>

namespace kiln::io {
namespace {

template <class Integer>
void widen_each(std::span<std::byte> samples) {
  for (std::size_t at = 0; at < samples.size(); at += sizeof(Integer)) {
    Integer integer{};
    std::memcpy(&integer, &samples[at], sizeof integer);
    constexpr Integer largest_exact = Integer{1} << 53;
    if (integer > largest_exact || std::cmp_less(integer, -(std::int64_t{1} << 53))) {
      throw Error(
          fmt::format("it holds the integer {}, and kiln keeps whole numbers exactly only up to 2^53", integer));
    }
    const auto real = static_cast<double>(integer);
    std::memcpy(&samples[at], &real, sizeof real);
  }
}

}  // namespace

std::optional<std::int64_t> read_whole_number(std::string_view text) {
  const auto number = read_number(text);
  if (!number || *number != std::floor(*number) || std::abs(*number) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

void widen_to_doubles(std::span<std::byte> samples, Widened from) {
  if (from == Widened::from_i64) widen_each<std::int64_t>(samples);
  if (from == Widened::from_u64) widen_each<std::uint64_t>(samples);
}

}  // namespace kiln::io
