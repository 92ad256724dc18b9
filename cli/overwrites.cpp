#include "cli/overwrites.hpp"

#include "cli/side_file.hpp"

#include <fmt/format.h>
#include <kiln/graph/files.hpp>
#include <kiln/support/file_identity.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/name_pattern.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <set>

namespace kiln::cli {
namespace {

/// Whether a shell could expand `*` and an extension to exactly these two files, in this order.
bool is_expanded_wildcard(const std::filesystem::path& first, const std::filesystem::path& second) {
  const bool is_sorted =
      first.native() < second.native() || canonical_name(first.native()) < canonical_name(second.native());
  std::error_code unreadable;
  if (!is_sorted || first.parent_path() != second.parent_path() || !exists(first, unreadable)) return false;
  std::set<std::filesystem::path> matches;
  for (const auto& entry : std::filesystem::directory_iterator{first.parent_path() / ".", unreadable}) {
    const std::filesystem::path name = entry.path().filename();
    if (name.extension() == first.extension() && !name.native().starts_with('.')) matches.insert(name);
    if (matches.size() > 2) return false;
  }
  return matches == std::set{first.filename(), second.filename()};
}

bool may_write(const PathParam& output, const std::filesystem::path& file) {
  if (is_standard_stream(output.value)) return file_identity(file) == file_identity("/dev/stdout");
  const auto path = local_file(output.value);
  if (!path) return false;
  const NamePattern pattern{*path};
  return pattern.is_numbered() ? pattern.resolved().number_in(resolved_path(file).native()).has_value()
                               : file_identity(pattern.name(0, 0)) == file_identity(file);
}

bool is_read(const std::filesystem::path& file, const Job& job, const Call& call) {
  std::error_code missing;
  if (!is_regular_file(file, missing)) return false;
  const auto is_it = [&](const std::filesystem::path& other) { return equivalent(other, file, missing); };
  const auto loads_it = [&](const Node& node) {
    return std::ranges::any_of(files_loaded_by(node, sandbox_of(call)), is_it);
  };
  return std::ranges::any_of(call.operands, is_it) || std::ranges::any_of(call.plugins, is_it) ||
         std::ranges::any_of(job.graph.nodes(), loads_it);
}

}  // namespace

void refuse_wildcard_as_output(const Call& call, std::span<char* const> words) {
  if (call.operands.empty()) return;
  const std::string &output = call.output.native(), &input = call.operands.front();
  const auto are_these = [&](std::string_view first, std::string_view next) {
    return first == output && next == input;
  };
  if (std::ranges::adjacent_find(words, are_these) == words.end() || !is_expanded_wildcard(output, input)) return;
  throw UsageError(fmt::format(
      "-o {0} {1} may come from a wildcard, and would replace {0}; if that is meant, put the input first: {1} -o {0}",
      output, input));
}

void refuse_overwriting_files_of(const Job& job, const Call& call) {
  const auto is_written = [outputs = outputs_of(job)](const std::filesystem::path& file) {
    return std::ranges::any_of(outputs, [&](const PathParam& output) { return may_write(output, file); });
  };
  for (const std::filesystem::path& file : program_files(call)) {
    if (is_written(file))
      throw UsageError(fmt::format("an output would replace {}; give it another name", file.string()));
  }

  const std::filesystem::path report = side_file_target(call.report), trace = side_file_target(call.trace);
  const bool are_one_file = !report.empty() && !trace.empty() && file_identity(report) == file_identity(trace);
  for (const auto& [flag, file] : {std::pair{"--report", report}, std::pair{"--trace", trace}}) {
    if (file.empty() || !(are_one_file || is_written(file) || is_read(file, job, call))) continue;
    if (file == side_file_target("-"))
      throw UsageError(fmt::format("{}: standard output is also used for something else; name a file for one", flag));
    throw UsageError(fmt::format("{}: {} is also the input or the output; give it another name", flag, file.string()));
  }
}

}  // namespace kiln::cli
