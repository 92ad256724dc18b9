#include "cli/batch_clashes.hpp"

#include "cli/batch_files.hpp"
#include "cli/batch_graph.hpp"
#include "cli/side_file.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <kiln/support/file_identity.hpp>
#include <kiln/support/name_pattern.hpp>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <map>
#include <unordered_map>

namespace kiln::cli {
namespace {

using std::filesystem::path;

/// What one pattern writes for one input.
struct BatchOutput {
  std::string input;
  /// As the user spells it, and with its links followed.
  NamePattern spelled, real;
  /// The pattern plainly asks for each input to be replaced.
  bool is_in_place = false;
};

/// Whether the pattern spells the input's own name, give or take a `./`.
bool spells_input(std::string_view pattern, const path& input) {
  const auto parts = [](const path& file) {
    std::vector<path> all{file.begin(), file.end()};
    std::erase(all, ".");
    return all;
  };
  return depends_on_input(pattern) && parts(output_for(pattern, input)) == parts(NamePattern::escaped(input.native()));
}

/// All the outputs of a batch, which can be looked up by a file's name.
class BatchOutputs {
public:
  BatchOutputs(const Call& call, std::span<const std::string> inputs, std::span<const std::string> patterns)
      : call_(call) {
    for (const std::string& pattern : patterns) {
      const bool is_in_place =
          std::ranges::all_of(inputs, [&](const auto& input) { return spells_input(pattern, input); });
      for (const std::string& input : inputs) {
        const NamePattern name{output_for(pattern, input)};
        all_.push_back({input, name, name.resolved(), is_in_place});
      }
    }
    for (const BatchOutput& output : all_) {
      if (output.real.is_numbered()) {
        numbered_[output.real.prefix()].emplace(output.real.suffix(), &output);
      } else {
        single_.emplace(file_identity(output.real.name(0, 0)), &output);
      }
    }
  }
  BatchOutputs(const BatchOutputs&) = delete;
  BatchOutputs& operator=(const BatchOutputs&) = delete;

  const std::vector<BatchOutput>& all() const { return all_; }

  /// An output other than `except` that writes this file, or whose numbered set it would seem to belong to.
  const BatchOutput* writer_of(const path& file, const BatchOutput* except = nullptr) const {
    if (!single_.empty()) {
      for (auto [found, end] = single_.equal_range(file_identity(file)); found != end; ++found) {
        if (found->second != except) return found->second;
      }
    }
    return numbered_.empty() ? nullptr : numbered_writer_of(resolved_path(file), except);
  }

private:
  /// A pattern's first field starts at some digit of the name, and its last field ends at one.
  const BatchOutput* numbered_writer_of(const std::string& name, const BatchOutput* except) const {
    constexpr std::string_view digits = "0123456789";
    constexpr std::size_t none = std::string::npos;
    for (auto first = name.find_first_of(digits); first != none; first = name.find_first_of(digits, first + 1)) {
      const auto with_prefix = numbered_.find(name.substr(0, first));
      if (with_prefix == numbered_.end()) continue;
      for (auto last = first; last != none; last = name.find_first_of(digits, last + 1)) {
        for (auto [found, end] = with_prefix->second.equal_range(name.substr(last + 1)); found != end; ++found) {
          if (found->second != except && reaches(*found->second, name)) return found->second;
        }
      }
    }
    return nullptr;
  }

  bool reaches(const BatchOutput& output, std::string_view name) const {
    const auto number = output.real.number_in(name);
    return number && (*number <= numbering_gap || *number < end_of_slices(output.input) + numbering_gap);
  }

  /// One more than the last slice that is saved for an input. It opens the file, so it is asked only when needed.
  std::int64_t end_of_slices(const std::string& input) const {
    const auto [known, is_new] = ends_of_slices_.try_emplace(input, 0);
    if (!is_new) return known->second;
    try {
      for (const Node& save : job_for_file(call_, input).graph.save_nodes()) {
        known->second = std::max(known->second, describe(save, call_).bounds.back());
      }
    } catch (const Error&) {
      return 0;  // The file will fail in its turn, and write nothing.
    }
    return known->second;
  }

  const Call& call_;
  std::vector<BatchOutput> all_;
  /// By `file_identity`.
  std::unordered_multimap<std::string, const BatchOutput*> single_;
  /// By the text before the first field, and then by that after the last.
  std::unordered_map<std::string, std::multimap<std::string, const BatchOutput*>> numbered_;
  mutable std::unordered_map<std::string, std::int64_t> ends_of_slices_;
};

/// In `kiln batch -o pics/*.png`, the shell makes the first picture the output.
void refuse_forgotten_pattern(const Call& call) {
  std::error_code missing;
  if (depends_on_input(call.output.native()) || !is_regular_file(call.output, missing)) return;
  throw UsageError(fmt::format("-o {} names a file that exists; a batch needs a pattern, as in -o 'out/{{name}}.png'",
                               call.output.string()));
}

void refuse_shared_names(const BatchOutputs& outputs) {
  for (const BatchOutput& output : outputs.all()) {
    // If two numbered sets meet, they do so at a small number of one of them, with or without leading zeros.
    for (const std::int64_t number : {0, 1, 10, 100}) {
      if (number > 0 && !output.real.is_numbered()) break;
      const path name = output.spelled.name(number, number);
      const BatchOutput* other = outputs.writer_of(name, &output);
      if (other == nullptr) continue;
      const bool is_by_number = other->real.name(number, number) != output.real.name(number, number);
      throw UsageError(fmt::format("{} and {} {} both write {}; {}", output.input, other->input,
                                   is_by_number ? "could" : "would", name.string(),
                                   file_identity(other->input) == file_identity(output.input)
                                       ? "give each file once, and each output a name of its own"
                                   : is_by_number ? "set the number apart, as in {name}-z{z}"
                                                  : "tell them apart with {name}, {ext} or {folder}"));
    }
  }
}

void refuse_replacing_inputs(const BatchOutputs& outputs, std::span<const std::string> inputs, const Call& call) {
  for (const std::string& input : inputs) {
    const BatchOutput* writer = outputs.writer_of(input);
    if (writer == nullptr) continue;
    if (writer->input != input) {
      throw UsageError(fmt::format("{} {} write over another input, {}", writer->input,
                                   writer->real.is_numbered() ? "could" : "would", input));
    }
    if (!writer->is_in_place) {
      throw UsageError(
          fmt::format("{} would be replaced by its own output; choose another folder, or ask for that with "
                      "'{{folder}}/{{name}}.{{ext}}'",
                      input));
    }
    if (call.skip_existing) {
      throw UsageError("--skip-existing cannot tell which files are done when each is saved over itself");
    }
  }
}

/// Whether a file would match a loader's pattern. A folder's name may look like a pattern without being one.
bool matches_pattern(const path& file, const path& pattern) {
  if (file == pattern) return true;
  return file.has_relative_path() && pattern.has_relative_path() &&
         ::fnmatch(pattern.filename().c_str(), file.filename().c_str(), FNM_PERIOD | FNM_CASEFOLD) == 0 &&
         matches_pattern(file.parent_path(), pattern.parent_path());
}

void refuse_changing_shared_file(const BatchOutputs& outputs, const path& file) {
  if (const BatchOutput* writer = outputs.writer_of(file)) {
    throw UsageError(fmt::format("{} would write over {}, which the graph reads", writer->input, file.string()));
  }
  std::error_code missing;
  if (exists(file, missing)) return;
  const path pattern = resolved_path(file);
  for (const BatchOutput& output : outputs.all()) {
    if (!matches_pattern(output.real.name(0, 0), pattern)) continue;
    throw UsageError(fmt::format("{} would write {}, and the graph reads {}", output.input,
                                 output.spelled.name(0, 0).string(), file.string()));
  }
}

/// Whether a file begins as the report of a batch or of a single run does.
bool is_report(const path& file) {
  std::ifstream text{file};
  constexpr int longest_word = 16;
  std::string brace, key;
  text >> std::setw(longest_word) >> brace >> std::setw(longest_word) >> key;
  return brace == "{" && (key == R"("seconds":)" || key == R"("nodes":)");
}

/// In `kiln batch --report pics/*.png`, the shell makes the first picture the report.
void refuse_report_over_other_file(const path& report) {
  std::error_code missing;
  if (is_stream(report) || !is_regular_file(report, missing) || file_size(report, missing) == 0 || is_report(report))
    return;
  throw UsageError(fmt::format("--report: {} exists and is not a report; give it another name", report.string()));
}

void refuse_report_among(const path& report, const BatchOutputs& outputs, std::span<const path> files_read) {
  const std::string identity = file_identity(report);
  const auto is_it = [&](const path& file) { return file_identity(file) == identity; };
  if (outputs.writer_of(report) == nullptr && std::ranges::none_of(files_read, is_it)) return;
  throw UsageError(fmt::format("--report: {} is also an input or an output; give it another name", report.string()));
}

}  // namespace

void refuse_clashes(const Call& call, std::span<const std::string> inputs, std::span<const std::string> patterns) {
  refuse_forgotten_pattern(call);
  const BatchOutputs outputs{call, inputs, patterns};
  refuse_shared_names(outputs);
  refuse_replacing_inputs(outputs, inputs, call);
  std::vector<path> files_read = program_files(call);
  for (const path& file : shared_inputs(call, inputs)) files_read.push_back(file);
  for (const path& file : files_read) refuse_changing_shared_file(outputs, file);
  if (call.report.empty()) return;
  files_read.insert(files_read.end(), inputs.begin(), inputs.end());
  const path report = side_file_target(call.report);
  refuse_report_among(report, outputs, files_read);
  refuse_report_over_other_file(report);
}

}  // namespace kiln::cli
