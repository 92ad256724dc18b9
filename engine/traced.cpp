#include <kiln/engine/traced.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <span>
#include <stdexcept>
#include <utility>

namespace kiln::detail {
namespace {

/// One thing that a formula did while it was traced. A Term is the index of one that makes a value.
struct Entry {
  enum class Kind : std::uint8_t { operand, copy, statement, assignment, loop, end_of_loop };

  Kind kind;
  const char* type = nullptr;
  std::string text{};
  std::vector<Term> operands{};
  /// How many loops lie around it.
  std::size_t depth = 0;
  /// Whether a loop further in gives it another value. Only then must it be a variable in OpenCL.
  bool is_assigned = false;
};

/// Where the entries of a loop's two traced turns start. The second is 0 while the first is under way.
struct OpenLoop {
  std::size_t first_turn = 0, second_turn = 0;
};

/// What a thread has traced of its function so far.
struct Trace {
  unsigned number = 0;
  std::vector<Entry> entries{};
  /// The innermost is last.
  std::vector<OpenLoop> loops{};
};

thread_local Trace current_trace;

Entry& entry_of(Term term) {
  if (term.trace != current_trace.number) {
    throw std::logic_error("its formula keeps a value in a static or global F: make that a float or a local variable");
  }
  return current_trace.entries.at(term.index);
}

Term add_entry(Entry entry) {
  std::ranges::for_each(entry.operands, entry_of);
  entry.depth = current_trace.loops.size();
  current_trace.entries.push_back(std::move(entry));
  return {static_cast<int>(current_trace.entries.size()) - 1, current_trace.number};
}

/// Whether a loop's second turn, which ends the trace so far, did the same as its first.
bool turns_are_alike(const OpenLoop& loop) {
  const auto same_operand = [&](Term first, Term second) {
    const bool is_from_outside = std::cmp_less(first.index, loop.first_turn);
    return std::cmp_equal(second.index - first.index, is_from_outside ? 0 : loop.second_turn - loop.first_turn);
  };
  const std::span entries{current_trace.entries};
  return std::ranges::equal(entries.first(loop.second_turn).subspan(loop.first_turn), entries.subspan(loop.second_turn),
                            [&](const Entry& first, const Entry& second) {
                              return first.kind == second.kind && first.text == second.text &&
                                     std::ranges::equal(first.operands, second.operands, same_operand);
                            });
}

/// Writes a trace as OpenCL C. Most copies and literals need no line, and are written where they are used.
class TracePrinter {
public:
  TracePrinter(const std::vector<Entry>& entries, int channels) : entries_(entries), channels_(channels) {
    for (const Entry& entry : entries) print(entry);
  }

  TracedFunction returning(std::initializer_list<Term> result) && {
    std::vector<std::string> values;
    for (int channel = 0; channel < channels_; ++channel) {
      for (const Term term : result) values.push_back(text_of(term, channel));
    }
    function_.body +=
        fmt::format("  return ({})({});\n", values.size() == 1 ? "float" : "float4", fmt::join(values, ", "));
    return std::move(function_);
  }

private:
  /// How a value is written. If it differs between channels, the channel's number follows the text.
  struct Spelling {
    std::string text;
    bool is_per_channel = false;
  };

  std::string text_of(Term term, int channel) const {
    const Spelling& spelling = spellings_.at(term.index);
    return spelling.is_per_channel ? fmt::format("{}_{}", spelling.text, channel) : spelling.text;
  }

  bool is_per_channel(const Entry& entry) const {
    const auto differs = [&](Term operand) { return spellings_[operand.index].is_per_channel; };
    return channels_ > 1 && (entry.is_assigned || entry.text.find("{c}") != std::string::npos ||
                             std::ranges::any_of(entry.operands, differs));
  }

  void print(const Entry& entry) {
    if (entry.kind == Entry::Kind::operand && !entry.is_assigned) return spellings_.push_back({entry.text});
    if (entry.kind == Entry::Kind::copy && !entry.is_assigned && !entries_[entry.operands[0].index].is_assigned) {
      return spellings_.push_back(spellings_[entry.operands[0].index]);
    }
    const Term term{static_cast<int>(spellings_.size())};
    const bool is_control = entry.kind == Entry::Kind::loop || entry.kind == Entry::Kind::end_of_loop;
    const bool per_channel = !is_control && is_per_channel(entry);
    spellings_.push_back({fmt::format("t{}", term.index), per_channel});
    for (int channel = 0; channel < (per_channel ? channels_ : 1); ++channel) {
      function_.body += fmt::format("  {}\n", line_of(entry, term, channel));
    }
    function_.operations.resize(std::max(function_.operations.size(), entry.depth + 1));
    function_.operations[entry.depth] += entry.kind == Entry::Kind::statement ? 1 : 0;
  }

  std::string line_of(const Entry& entry, Term term, int channel) const {
    std::array<std::string, 3> operands;
    for (std::size_t i = 0; i < entry.operands.size(); ++i) operands.at(i) = text_of(entry.operands[i], channel);
    const std::string name = text_of(term, channel);
    switch (entry.kind) {
      case Entry::Kind::assignment:
        return fmt::format("{} = {};", operands[0], operands[1]);
      case Entry::Kind::loop:
        return fmt::format("for (int {0} = as_int({1}); {0} < as_int({2}); ++{0}) {{", name, operands[0], operands[1]);
      case Entry::Kind::end_of_loop:
        return "}";
      default:
        return fmt::format(
            "{} {} = {};", entry.type, name,
            fmt::format(fmt::runtime(entry.text), operands[0], operands[1], operands[2], fmt::arg("c", channel)));
    }
  }

  const std::vector<Entry>& entries_;
  int channels_;
  std::vector<Spelling> spellings_;
  TracedFunction function_;
};

}  // namespace

Term trace_float(float value) {
  if (std::isnan(value)) return trace_operand("float", "NAN");
  if (std::isinf(value)) return trace_operand("float", value > 0 ? "INFINITY" : "(-INFINITY)");
  // Nine digits are exact, and hexadecimal would follow the locale.
  return trace_operand("float", fmt::format("({:.8e}f)", value));
}

Term trace_uint(std::uint32_t value) { return trace_operand("uint", fmt::format("{}u", value)); }

Term trace_operand(const char* type, std::string text) {
  return add_entry({Entry::Kind::operand, type, std::move(text)});
}

Term trace_statement(const char* type, std::string pattern, std::initializer_list<Term> operands) {
  return add_entry({Entry::Kind::statement, type, std::move(pattern), operands});
}

Term trace_plane(std::size_t index) { return trace_operand("float", fmt::format("p{}", index)); }

Term trace_constant(std::size_t index) { return trace_operand("float", fmt::format("k[{}]", index)); }

Term trace_window(std::size_t input, std::initializer_list<Term> offset) {
  return trace_statement("float4", fmt::format("window{}({{0}}, {{1}}, {{2}})", input), offset);
}

Term trace_copy(Term original) { return add_entry({Entry::Kind::copy, entry_of(original).type, "{0}", {original}}); }

Term trace_assignment(Term variable, Term value) {
  // Outside a loop, and within the turn that made the variable, a new name does as well as an assignment.
  Entry& entry = entry_of(variable);
  if (entry.depth == current_trace.loops.size()) return trace_copy(value);
  entry.is_assigned = true;
  add_entry({.kind = Entry::Kind::assignment, .operands = {variable, value}});
  return variable;
}

Term trace_loop(Term first, Term end) {
  const Term loop = add_entry({.kind = Entry::Kind::loop, .operands = {first, end}});
  current_trace.loops.emplace_back();
  const Term counter = trace_statement("uint", "{0}", {loop});
  current_trace.loops.back().first_turn = current_trace.entries.size();
  return counter;
}

void trace_end_of_turn() {
  OpenLoop& loop = current_trace.loops.back();
  if (loop.second_turn == 0) {
    loop.second_turn = current_trace.entries.size();
    return;
  }
  if (!turns_are_alike(loop)) {
    throw std::logic_error(
        "a loop in its formula changes a plain C++ variable from outside, which a kernel cannot follow: make that an "
        "F, an "
        "Int<F> or an Index<F>");
  }
  current_trace.entries.resize(loop.second_turn);
  current_trace.loops.pop_back();
  add_entry({Entry::Kind::end_of_loop});
}

void start_trace() {
  static std::atomic<unsigned> traces = 0;
  current_trace = {++traces};
}

TracedFunction finish_trace(std::initializer_list<Term> result, bool for_each_channel) {
  std::ranges::for_each(result, entry_of);
  const Trace trace = std::exchange(current_trace, {});
  if (!trace.loops.empty())
    throw std::logic_error("its formula leaves a loop by `break` or `return`: use `where` instead");
  return TracePrinter{trace.entries, for_each_channel ? 4 : 1}.returning(result);
}

}  // namespace kiln::detail
