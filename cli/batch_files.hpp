#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The files that a batch reads and writes.

namespace kiln::cli {

/// The names in a list, which has one a line or, if it holds any NUL, ends each with that.
std::vector<std::string> listed_files(std::string_view list);

/// Throws UsageError if a pattern has a field that neither a batch nor `save` fills in.
void check_fields(std::string_view pattern);

/// Whether `save` makes a file for each slice or level of this name.
bool is_numbered(std::string_view name);

/// Fills in {name}, {ext} and {folder} for an input.
std::filesystem::path output_for(std::string_view pattern, const std::filesystem::path& input);

/// Throws UsageError if two inputs would write one file, or one would write another.
void refuse_clashes(std::span<const std::string> inputs, std::span<const std::string> patterns);

}  // namespace kiln::cli
