#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace kiln::io {

/// A whole number of up to 2^53 either way, if that is all of `text`.
std::optional<std::int64_t> read_whole_number(std::string_view text);

/// Integers of 64 bits are read as doubles.
enum class Widened : std::uint8_t { no, from_i64, from_u64 };

/// Converts them in place. Throws Error on one that a double would change.
void widen_to_doubles(std::span<std::byte> samples, Widened from);

}  // namespace kiln::io
