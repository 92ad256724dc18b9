#pragma once

#include <kiln/engine/export.hpp>
#include <kiln/engine/maths.hpp>

#include <initializer_list>
#include <string>

namespace kiln::detail {

/// A variable or literal in the OpenCL function that this thread is tracing.
struct Term {
  int index = 0;
};

KILN_API Term trace_literal(float value);
/// Writes a statement that gives a name to `pattern`, in which `{0}`, `{1}` and `{2}` stand for the operands.
KILN_API Term trace_statement(const char* type, const char* pattern, std::initializer_list<Term> operands);
/// The function's parameter `p<index>`, or its constant `k[<index>]`.
KILN_API Term trace_plane(std::size_t index);
KILN_API Term trace_constant(std::size_t index);
/// Ends the trace with a statement that returns these terms, and gives the function's body.
KILN_API std::string finish_trace(std::initializer_list<Term> result);

/// The number type of a formula for OpenCL: computing with it writes the kernel's text.
class Traced : Maths<Traced> {
public:
  class Mask {
  public:
    Mask(const char* pattern, std::initializer_list<Term> operands)
        : term_(trace_statement("bool", pattern, operands)) {}

    friend Mask operator&&(const Mask& a, const Mask& b) { return {"{0} & {1}", {a.term_, b.term_}}; }
    friend Mask operator||(const Mask& a, const Mask& b) { return {"{0} | {1}", {a.term_, b.term_}}; }
    friend Mask operator!(const Mask& a) { return {"!{0}", {a.term_}}; }
    friend Traced where(const Mask& test, const Traced& yes, const Traced& no) { return test.pick(yes, no); }

  private:
    Traced pick(const Traced& yes, const Traced& no) const { return {"{0} ? {1} : {2}", {term_, yes.term_, no.term_}}; }
    Term term_;
  };

  Traced(float value = 0) : term_(trace_literal(value)) {}
  explicit Traced(Term term) : term_(term) {}
  Traced(const char* pattern, std::initializer_list<Term> operands)
      : term_(trace_statement("float", pattern, operands)) {}

  Term term() const { return term_; }

  friend Traced operator+(const Traced& a, const Traced& b) { return {"{0} + {1}", {a.term_, b.term_}}; }
  friend Traced operator-(const Traced& a, const Traced& b) { return {"{0} - {1}", {a.term_, b.term_}}; }
  friend Traced operator*(const Traced& a, const Traced& b) { return {"{0} * {1}", {a.term_, b.term_}}; }
  friend Traced operator/(const Traced& a, const Traced& b) { return {"{0} / {1}", {a.term_, b.term_}}; }
  friend Traced operator-(const Traced& a) { return {"-{0}", {a.term_}}; }

  friend Mask operator<(const Traced& a, const Traced& b) { return {"{0} < {1}", {a.term_, b.term_}}; }
  friend Mask operator<=(const Traced& a, const Traced& b) { return {"{0} <= {1}", {a.term_, b.term_}}; }
  friend Mask operator>(const Traced& a, const Traced& b) { return b < a; }
  friend Mask operator>=(const Traced& a, const Traced& b) { return b <= a; }
  friend Mask operator==(const Traced& a, const Traced& b) { return {"{0} == {1}", {a.term_, b.term_}}; }
  friend Mask operator!=(const Traced& a, const Traced& b) { return {"{0} != {1}", {a.term_, b.term_}}; }

  friend Traced abs(const Traced& a) { return {"fabs({0})", {a.term_}}; }
  friend Traced sqrt(const Traced& a) { return {"sqrt({0})", {a.term_}}; }
  friend Traced floor(const Traced& a) { return {"floor({0})", {a.term_}}; }
  friend Traced exponent_of(const Traced& a) {
    return {"(float)(as_int(as_uint({0}) - 0x3f3504f3u) >> 23)", {a.term_}};
  }
  friend Traced mantissa_of(const Traced& a) {
    return {"as_float(((as_uint({0}) - 0x3f3504f3u) & 0x7fffffu) + 0x3f3504f3u)", {a.term_}};
  }
  friend Traced power_of_two(const Traced& a) { return {"as_float(as_uint({0} + 12583039.0f) << 23)", {a.term_}}; }

private:
  Term term_;
};

}  // namespace kiln::detail
