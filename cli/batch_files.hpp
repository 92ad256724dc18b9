#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

// The files that a batch reads and writes.

namespace kiln::cli {

/// The names in a list, which has one a line or, if it holds any NUL, ends each with that.
std::vector<std::string> listed_files(std::string_view list);

/// Throws UsageError if a pattern has a field that neither a batch nor `save` fills in.
void check_fields(std::string_view pattern);

/// Whether the pattern holds {name}, {ext} or {folder}.
bool depends_on_input(std::string_view pattern);

/// Fills in {name}, {ext} and {folder} for an input. The result is a path for `save`, in which the input's name stays
/// text. A pattern that starts with {folder} starts from the input's folder; anywhere else {folder} only leads down.
std::filesystem::path output_for(std::string_view pattern, const std::filesystem::path& input);

}  // namespace kiln::cli
