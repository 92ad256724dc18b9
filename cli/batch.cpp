#include "cli/batch_clashes.hpp"
#include "cli/batch_files.hpp"
#include "cli/batch_graph.hpp"
#include "cli/batch_report.hpp"
#include "cli/batch_warnings.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/terminal.hpp"
#include "graph/over_budget.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <kiln/engine/host.hpp>
#include <kiln/support/name_pattern.hpp>

#include <algorithm>
#include <atomic>
#include <iostream>
#include <mutex>
#include <sstream>
#include <thread>
#include <utility>

namespace kiln::cli {
namespace {

/// Takes the files out of a call, and leaves the graph that each goes through.
std::vector<std::string> take_inputs(Call& call) {
  std::vector<std::string> inputs = std::exchange(call.operands, {});
  if (call.xml.empty() && !inputs.empty() && is_graph_file(inputs.front())) {
    call.operands.push_back(inputs.front());
    inputs.erase(inputs.begin());
  }
  if (inputs == std::vector<std::string>{"-"} || (inputs.empty() && isatty(STDIN_FILENO) == 0)) {
    std::ostringstream list;
    list << std::cin.rdbuf();
    inputs = listed_files(list.str());
  }
  if (inputs.empty()) throw UsageError("there are no files; give them as arguments, or as a list on standard input");
  return inputs;
}

void check_input(const std::filesystem::path& input) {
  // Or a name with * in it would be loaded as a stack.
  std::error_code error;
  const auto status = std::filesystem::status(input, error);
  if (error) throw Error(error.message());
  if (is_directory(status)) throw Error("it is a folder; give the files in it");
}

/// Whether an earlier batch has written all the outputs for this input. An output gets its name only once it is whole.
bool is_done(const std::string& input, std::span<const std::string> patterns) {
  return std::ranges::all_of(patterns, [&](const std::string& pattern) {
    std::error_code missing;
    return file_size(NamePattern{output_for(pattern, input)}.name(0, 0), missing) > 0 && !missing;
  });
}

/// Runs files on a few threads, each of which takes the next as it finishes one, and keeps count.
class Batch {
public:
  Batch(const Call& call, std::size_t files, std::span<const std::string> patterns, BatchReport& report)
      : call_(call), files_(files), report_(report), warnings_(patterns) {}

  /// While one file is decoded or encoded, which takes one thread, the others keep the rest busy.
  void run(const std::vector<std::string>& inputs) {
    constexpr std::uint64_t least_memory_per_worker = 32 << 20;
    EngineOptions options = call_.engine;
    const std::uint64_t memory = options.memory != 0 ? options.memory : available_memory() / 2;
    auto workers = std::min<std::uint64_t>(
        {inputs.size(), static_cast<std::uint64_t>(available_cores()), memory / least_memory_per_worker});
    if (options.threads != 0) workers = std::min<std::uint64_t>(workers, options.threads);
    if (options.device_memory != 0) workers = std::min(workers, options.device_memory / least_memory_per_worker);
    workers = std::max<std::uint64_t>(workers, 1);
    options.memory = memory / workers;
    options.device_memory /= workers;

    run_side_by_side(inputs, options, workers);
    if (!too_large_.empty()) run_side_by_side(std::exchange(too_large_, {}), call_.engine, 1);
    progress_.clear();
    for (const std::string& line : warnings_.lines()) tell("warning: " + line);
  }

  bool is_whole() const { return done_ == files_; }
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

  std::string summary(std::size_t skipped) const {
    const auto count = [](std::size_t number, std::string_view what) {
      return number > 0 ? fmt::format(", {} {}", number, what) : "";
    };
    return fmt::format("{} of {} files done in {:.1f} s{}{}{}", done_, files_ + skipped, seconds(),
                       count(skipped, "skipped"), count(failed_, "failed"),
                       count(files_ - done_ - failed_, "cancelled"));
  }

private:
  void run_side_by_side(const std::vector<std::string>& inputs, const EngineOptions& options, std::size_t workers) {
    Engine engine{options};
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t i = next++; i < inputs.size() && !StopSignals::stop_asked(); i = next++) {
        // The files that the other workers have in hand are not finished either.
        const std::size_t left = std::min(inputs.size() - i + workers - 1, inputs.size());
        attempt(engine, inputs[i], left, workers > 1);
      }
    };
    std::vector<std::jthread> others;
    for (std::size_t worker = 1; worker < workers; ++worker) others.emplace_back(work);
    work();
  }

  void attempt(Engine& engine, const std::string& input, std::size_t files_left, bool shares_budget) {
    try {
      const Report report = run_file(engine, input, files_left);
      const std::scoped_lock lock{mutex_};
      ++done_;
      report_.note_done(input, report);
      warnings_.note(input, report.warnings);
      show_progress();
    } catch (const Cancelled&) {
      return;
    } catch (const std::exception& error) {
      const std::scoped_lock lock{mutex_};
      if (shares_budget && dynamic_cast<const OverBudget*>(&error) != nullptr) return too_large_.push_back(input);
      ++failed_;
      report_.note_failed(input, error.what());
      progress_.clear();
      tell(fmt::format("{}: {}", input, cause_in(error.what(), input)));
      show_progress();
    }
  }

  Report run_file(Engine& engine, const std::filesystem::path& input, std::size_t files_left) const {
    check_input(input);
    const Job job = job_for_file(call_, input);
    make_output_folders(job, call_);
    Report report;
    const auto goes_on = [](double /*done*/) { return !StopSignals::stop_asked(); };
    engine.run(job.graph, {.region = call_.region,
                           .progress = goes_on,
                           .report = &report,
                           .renders_left = static_cast<std::int64_t>(files_left)});
    return report;
  }

  void show_progress() {
    const double fraction = static_cast<double>(done_ + failed_) / static_cast<double>(files_);
    const auto left = static_cast<std::int64_t>(seconds() * (1 - fraction) / fraction + 1);
    const std::size_t warnings = warnings_.count();
    const auto warned = warnings > 0 ? fmt::format(", {} warning{}", warnings, warnings > 1 ? "s" : "") : "";
    progress_.show(fraction, fmt::format("  {} of {}, {}:{:02}:{:02} left{}", done_ + failed_, files_, left / 3600,
                                         left / 60 % 60, left % 60, warned));
  }

  const Call& call_;
  std::size_t files_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();

  std::mutex mutex_;
  BatchReport& report_;
  BatchWarnings warnings_;
  Progress progress_;
  std::size_t done_ = 0, failed_ = 0;
  /// The files that are too large for a share of the budget. They run last, one at a time.
  std::vector<std::string> too_large_;
};

}  // namespace

void run_batch(const Call& call) {
  Call per_file = call;
  std::vector<std::string> inputs = take_inputs(per_file);
  const std::vector<std::string> patterns = output_patterns(per_file);
  refuse_clashes(per_file, inputs, patterns);

  std::error_code left_for_report_to_tell;
  if (call.report.has_parent_path()) create_directories(call.report.parent_path(), left_for_report_to_tell);
  BatchReport report{call.report, inputs};
  const std::size_t skipped = std::erase_if(inputs, [&](const std::string& input) {
    const bool skips = call.skip_existing && is_done(input, patterns);
    if (skips) report.note_skipped(input);
    return skips;
  });
  Batch batch{per_file, inputs.size(), patterns, report};
  batch.run(inputs);
  report.write(batch.seconds());
  if (!batch.is_whole()) throw Error(batch.summary(skipped));
  tell(batch.summary(skipped));
}

}  // namespace kiln::cli
