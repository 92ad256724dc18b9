#pragma once

#include "cli/call.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The syntax of the flags' values. Each function throws UsageError, saying what would do.

namespace kiln::cli {

std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most);

/// A number that is not negative.
double parse_amount(std::string_view text);

/// Numbers from 0 to 100, separated by commas.
std::vector<double> parse_percents(std::string_view text);

/// One of some names that are separated by spaces.
std::string parse_choice(std::string_view text, std::string_view choices);

/// `auto`, `cpu`, `opencl` or `opencl:N`.
std::string parse_device(std::string_view text);

/// `X,Y,W,H`, which keeps every slice, or `X,Y,Z,W,H,D`.
Region parse_region(std::string_view text);

/// Bytes, as `4096`, `256M` or `1.5GiB`. Every multiple is a power of 1024.
std::uint64_t parse_size(std::string_view text);

/// `ID.PARAM=VALUE`.
Override parse_override(std::string_view text);

}  // namespace kiln::cli
