#include <kiln/engine/traced.hpp>

#include <fmt/format.h>

#include <cmath>
#include <utility>
#include <vector>

namespace kiln::detail {
namespace {

/// The expressions of OpenCL C that a formula has produced so far.
struct Trace {
  std::vector<std::string> terms;
  std::string body;
};

thread_local Trace current_trace;

Term add_term(std::string text) {
  current_trace.terms.push_back(std::move(text));
  return {static_cast<int>(current_trace.terms.size()) - 1};
}

std::vector<std::string> texts_of(std::initializer_list<Term> terms) {
  std::vector<std::string> texts;
  for (const Term term : terms) texts.push_back(current_trace.terms.at(term.index));
  return texts;
}

}  // namespace

Term trace_literal(float value) {
  if (std::isnan(value)) return add_term("NAN");
  if (std::isinf(value)) return add_term(value > 0 ? "INFINITY" : "(-INFINITY)");
  return add_term(fmt::format("({:.8e}f)", value));  // nine digits are exact, and hexadecimal follows the locale
}

Term trace_plane(std::size_t index) { return add_term(fmt::format("p{}", index)); }

Term trace_constant(std::size_t index) { return add_term(fmt::format("k[{}]", index)); }

Term trace_statement(const char* type, const char* pattern, std::initializer_list<Term> operands) {
  std::vector<std::string> texts = texts_of(operands);
  texts.resize(3);
  const std::string name = fmt::format("t{}", current_trace.terms.size());
  current_trace.body += fmt::format("  const {} {} = {};\n", type, name,
                                    fmt::format(fmt::runtime(pattern), texts[0], texts[1], texts[2]));
  return add_term(name);
}

std::string finish_trace(std::initializer_list<Term> result) {
  current_trace.body +=
      fmt::format("  return ({})({});\n", result.size() == 1 ? "float" : "float4", fmt::join(texts_of(result), ", "));
  return std::exchange(current_trace, {}).body;
}

}  // namespace kiln::detail
