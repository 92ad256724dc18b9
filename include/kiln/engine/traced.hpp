#pragma once

#include <kiln/engine/export.hpp>
#include <kiln/engine/maths.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <vector>

namespace kiln::detail {

/// Names a value in the OpenCL function that this thread is tracing.
struct Term {
  int index = 0;
  /// Which trace it belongs to.
  unsigned trace = 0;
};

/// These add a value that needs no statement: a literal, or any text that names a value of the type.
KILN_API Term trace_float(float value);
KILN_API Term trace_uint(std::uint32_t value);
KILN_API Term trace_operand(const char* type, std::string text);
/// The function's parameter `p<index>`, and its constant `k[<index>]`.
KILN_API Term trace_plane(std::size_t index);
KILN_API Term trace_constant(std::size_t index);
/// Calls `window<input>(dx, dy, dz)`, which gives a `float4`.
KILN_API Term trace_window(std::size_t input, std::initializer_list<Term> offset);

/// Writes a statement that gives a name to `pattern`, in which `{0}`, `{1}` and `{2}` stand for the operands. In a
/// formula for one channel, `{c}` stands for the channel's number.
KILN_API Term trace_statement(const char* type, std::string pattern, std::initializer_list<Term> operands);
/// A new variable, with the value that `original` has at this point.
KILN_API Term trace_copy(Term original);
/// Gives a variable a new value, and returns the term that names the variable from here on.
KILN_API Term trace_assignment(Term variable, Term value);

/// Opens a loop from `first` up to `end`, and returns its counter. The body is then traced twice, with a call of
/// `trace_end_of_turn` after each time. The second turn only checks that all turns are alike.
KILN_API Term trace_loop(Term first, Term end);
KILN_API void trace_end_of_turn();

/// Forgets what this thread has traced so far.
KILN_API void start_trace();

/// The result of tracing a function.
struct TracedFunction {
  /// Its statements in OpenCL C, of which the last is a `return`.
  std::string body;
  /// How many operations it has outside any loop, within one loop, within two, and so on.
  std::vector<int> operations;
};

/// Ends the trace of a function that returns one float, or a `float4` of four. With `for_each_channel`, one result
/// becomes a `float4` too, because each statement that depends on `{c}` is written for all four channels.
KILN_API TracedFunction finish_trace(std::initializer_list<Term> result, bool for_each_channel = false);

/// A variable of the traced function. Copying and assigning it does the same in the OpenCL code, so that a formula can
/// change a variable within a loop.
class TracedVariable {
public:
  explicit TracedVariable(Term term) : term_(term) {}
  TracedVariable(const TracedVariable& other) : term_(trace_copy(other.term_)) {}
  TracedVariable& operator=(const TracedVariable& other) {  // NOLINT(bugprone-unhandled-self-assignment): it is safe
    term_ = trace_assignment(term_, other.term_);
    return *this;
  }

  Term term() const { return term_; }

private:
  Term term_;
};

/// The number type of a formula for OpenCL: computing with it writes the kernel's text.
class Traced : public TracedVariable, Maths<Traced> {
public:
  class Mask : public TracedVariable, public MaskBase {
  public:
    template <class... Operands>
    explicit Mask(const char* pattern, const Operands&... operands)
        : TracedVariable(trace_statement("bool", pattern, {operands.term()...})) {}

    friend Mask operator&&(const Mask& a, const Mask& b) { return Mask{"{0} & {1}", a, b}; }
    friend Mask operator||(const Mask& a, const Mask& b) { return Mask{"{0} | {1}", a, b}; }
    friend Mask operator!(const Mask& a) { return Mask{"!{0}", a}; }
    friend Traced where(const Mask& test, const Traced& yes, const Traced& no) {
      return of("{0} ? {1} : {2}", test, yes, no);
    }
  };

  /// Both kinds are held as `uint`, whose overflow is defined.
  template <bool Signed>
  class Integers : public TracedVariable, IntegerMaths<Integers<Signed>, Signed> {
  public:
    Integers() : Integers(0) {}
    Integers(std::integral auto value) : TracedVariable(trace_uint(static_cast<std::uint32_t>(value))) {}
    explicit Integers(Term term) : TracedVariable(term) {}
    explicit Integers(const Integers<!Signed>& other) : TracedVariable(other) {}

    template <class... Operands>
    static Integers of(const char* pattern, const Operands&... operands) {
      return Integers{trace_statement("uint", pattern, {operands.term()...})};
    }

    friend Integers operator+(const Integers& a, const Integers& b) { return of("{0} + {1}", a, b); }
    friend Integers operator-(const Integers& a, const Integers& b) { return of("{0} - {1}", a, b); }
    friend Integers operator*(const Integers& a, const Integers& b) { return of("{0} * {1}", a, b); }
    friend Integers operator&(const Integers& a, const Integers& b) { return of("{0} & {1}", a, b); }
    friend Integers operator|(const Integers& a, const Integers& b) { return of("{0} | {1}", a, b); }
    friend Integers operator^(const Integers& a, const Integers& b) { return of("{0} ^ {1}", a, b); }
    friend Integers operator<<(const Integers& a, const Integers& b) { return of("{0} << ({1} & 31)", a, b); }
    friend Integers operator>>(const Integers& a, const Integers& b) {
      return of(Signed ? "as_int({0}) >> ({1} & 31)" : "{0} >> ({1} & 31)", a, b);
    }
    friend Integers quotient_of(const Integers& a, const Integers& b) {
      return of(Signed ? "as_int({0}) / as_int({1})" : "{0} / {1}", a, b);
    }
    friend Integers mul_high(const Integers& a, const Integers& b) requires(!Signed) {
      return of("mul_hi({0}, {1})", a, b);
    }

    friend Mask operator==(const Integers& a, const Integers& b) { return Mask{"{0} == {1}", a, b}; }
    friend Mask operator<(const Integers& a, const Integers& b) {
      return Mask{Signed ? "as_int({0}) < as_int({1})" : "{0} < {1}", a, b};
    }
    friend Integers where(const Mask& test, const Integers& yes, const Integers& no) {
      return of("{0} ? {1} : {2}", test, yes, no);
    }

    friend Traced to_float(const Integers& a) { return Traced::of(Signed ? "(float)as_int({0})" : "(float){0}", a); }
    friend Traced from_bits(const Integers& a) { return Traced::of("as_float({0})", a); }
  };

  using Int = Integers<true>;
  using Uint = Integers<false>;
  /// What an Index holds.
  using Whole = Int;

  Traced(float value = 0) : TracedVariable(trace_float(value)) {}
  explicit Traced(Term term) : TracedVariable(term) {}

  /// The result of a statement: see `trace_statement`.
  template <class... Operands>
  static Traced of(const char* pattern, const Operands&... operands) {
    return Traced{trace_statement("float", pattern, {operands.term()...})};
  }

  /// The function's constants are always `k`.
  static Traced gather(const float* /*table*/, const Traced& index) { return of("k[(int){0}]", index); }
  /// A work-item has one pixel, so its own value is the greatest.
  Whole greatest_whole() const { return to_int_in_range(*this); }

  friend Traced operator+(const Traced& a, const Traced& b) { return of("{0} + {1}", a, b); }
  friend Traced operator-(const Traced& a, const Traced& b) { return of("{0} - {1}", a, b); }
  friend Traced operator*(const Traced& a, const Traced& b) { return of("{0} * {1}", a, b); }
  friend Traced operator/(const Traced& a, const Traced& b) { return of("quotient_({0}, {1})", a, b); }
  friend Traced operator-(const Traced& a) { return of("-{0}", a); }

  friend Mask operator<(const Traced& a, const Traced& b) { return Mask{"{0} < {1}", a, b}; }
  friend Mask operator<=(const Traced& a, const Traced& b) { return Mask{"{0} <= {1}", a, b}; }
  friend Mask operator==(const Traced& a, const Traced& b) { return Mask{"{0} == {1}", a, b}; }
  friend Mask operator!=(const Traced& a, const Traced& b) { return Mask{"{0} != {1}", a, b}; }

  friend Traced abs(const Traced& a) { return of("fabs({0})", a); }
  friend Traced sqrt(const Traced& a) { return of("root_({0})", a); }
  friend Traced quick_quotient(const Traced& a, const Traced& b) { return of("{0} / {1}", a, b); }
  friend Traced quick_sqrt(const Traced& a) { return of("sqrt({0})", a); }
  friend Traced quick_min(const Traced& a, const Traced& b) { return of("fmin({0}, {1})", a, b); }
  friend Traced quick_max(const Traced& a, const Traced& b) { return of("fmax({0}, {1})", a, b); }
  friend Traced floor(const Traced& a) { return of("floor({0})", a); }
  friend Uint bits_of(const Traced& a) { return Uint::of("as_uint({0})", a); }
  friend Int to_int_in_range(const Traced& a) { return Int::of("(int){0}", a); }
};

}  // namespace kiln::detail
