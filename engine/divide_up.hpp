#pragma once

#include <cstdint>

namespace kiln {

/// Division that rounds up, for positive numbers.
constexpr std::int64_t divide_up(std::int64_t whole, std::int64_t part) { return (whole + part - 1) / part; }

}  // namespace kiln
