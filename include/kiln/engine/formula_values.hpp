#pragma once

// The types that a formula computes with, besides its floats `F`. The comment on `formula_of` lists the functions of F.

#include <kiln/engine/traced.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace kiln {

/// Takes the place of F while an op prepares its formula's constants. Any number converts to it.
struct Constant {
  template <class Number = float>
  requires std::is_arithmetic_v<Number> Constant(Number number = 0) : value(static_cast<float>(number)) {}

  float value;
};

namespace detail {

template <class Value>
inline constexpr bool is_struct_of_constants = false;
template <template <class> class Struct>
inline constexpr bool is_struct_of_constants<Struct<Constant>> = std::is_aggregate_v<Struct<Constant>>;

}  // namespace detail

/// The floats of a formula's constants, from numbers and structs in the order of its arguments.
///
/// A struct gives constants names. It is a template over F, and each field is an F, an Index<F>, such a struct again,
/// or an array of those. The op fills in a `Lamp<Constant>`, and the formula takes a `Lamp<F>`:
///
///     template <class F> struct Lamp { F strength; Rgba<F> colour; Index<F> rays; };
template <class... Values>
std::vector<float> constants_of(const Values&... values) {
  std::vector<float> floats;
  const auto append = [&]<class Value>(const Value& value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      floats.push_back(static_cast<float>(value));
    } else {
      static_assert(detail::is_struct_of_constants<Value>,
                    "A constant is a number, or a struct such as Rgba<Constant>.");
      for (const float field : std::bit_cast<std::array<float, sizeof value / sizeof(Constant)>>(value))
        floats.push_back(field);
    }
  };
  (append(values), ...);
  return floats;
}

/// A pixel in a formula. Grey has three equal channels, and an image without alpha has an alpha of 1.
template <class F>
struct Rgba {
  F r, g, b, a;
};

/// Applies a function to the colour channels, and keeps alpha.
template <class F, class Function>
Rgba<F> map_rgb(const Rgba<F>& in, Function function) {
  return {function(in.r), function(in.g), function(in.b), in.a};
}

/// A pixel's column, row and slice, which are exact within 2^24 of the origin.
template <class F>
struct Position {
  F x, y, z = 0;
};

/// The image that a remap samples, in the coordinates of its formula. A remap of slices has 0 for every z.
template <class F>
struct Frame {
  /// The width, height and depth in pixels, and the point halfway along each.
  Position<F> size, middle;
  /// Half of the shortest side, which is the radius of the largest circle or ball that fits.
  F radius;
};

template <class F>
F length(const Position<F>& offset) {
  return sqrt(offset.x * offset.x + offset.y * offset.y + offset.z * offset.z);
}

/// Turned about the z axis, clockwise as the picture is seen.
template <class F>
Position<F> rotated(const Position<F>& offset, const std::type_identity_t<F>& radians) {
  const F sine = sin(radians), cosine = cos(radians);
  return {offset.x * cosine - offset.y * sine, offset.x * sine + offset.y * cosine, offset.z};
}

namespace detail {

/// Calls a function on each pair of components. A plain number stands for all components.
template <class F, class Function>
Rgba<F> each_component(const Function& f, const Rgba<F>& a, const Rgba<F>& b) {
  return {f(a.r, b.r), f(a.g, b.g), f(a.b, b.b), f(a.a, b.a)};
}
template <class F, class Function>
Rgba<F> each_component(const Function& f, const Rgba<F>& a, const std::type_identity_t<F>& b) {
  return {f(a.r, b), f(a.g, b), f(a.b, b), f(a.a, b)};
}
template <class F, class Function>
Position<F> each_component(const Function& f, const Position<F>& a, const Position<F>& b) {
  return {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z)};
}
template <class F, class Function>
Position<F> each_component(const Function& f, const Position<F>& a, const std::type_identity_t<F>& b) {
  return {f(a.x, b), f(a.y, b), f(a.z, b)};
}

template <class Value>
inline constexpr bool has_components = false;
template <class F>
inline constexpr bool has_components<Rgba<F>> = true;
template <class F>
inline constexpr bool has_components<Position<F>> = true;

template <class Value>
concept Composite = has_components<Value>;

}  // namespace detail

// An Rgba or a Position computes component by component, alpha included, with another of its kind or with a number.

template <detail::Composite A, class B>
A operator+(const A& a, const B& b) {
  return detail::each_component([](const auto& p, const auto& q) { return p + q; }, a, b);
}
template <detail::Composite A, class B>
A operator-(const A& a, const B& b) {
  return detail::each_component([](const auto& p, const auto& q) { return p - q; }, a, b);
}
template <detail::Composite A, class B>
A operator*(const A& a, const B& b) {
  return detail::each_component([](const auto& p, const auto& q) { return p * q; }, a, b);
}
template <class A, detail::Composite B>
requires(!detail::Composite<A>) B operator*(const A& a, const B& b) { return b * a; }
template <detail::Composite A, class B>
A operator/(const A& a, const B& b) {
  return detail::each_component([](const auto& p, const auto& q) { return p / q; }, a, b);
}
template <detail::Composite A, class B>
A& operator+=(A& a, const B& b) {
  return a = a + b;
}
template <detail::Composite A, class B>
A& operator-=(A& a, const B& b) {
  return a = a - b;
}
template <detail::Composite A, class B>
A& operator*=(A& a, const B& b) {
  return a = a * b;
}
template <detail::Composite A, class B>
A& operator/=(A& a, const B& b) {
  return a = a / b;
}
template <detail::Composite A>
A operator-(const A& a) {
  return a * -1;
}
template <detail::Composite A, class B>
A min(const A& a, const B& b) {
  return detail::each_component([](const auto& p, const auto& q) { return min(p, q); }, a, b);
}
template <detail::Composite A, class B>
A max(const A& a, const B& b) {
  return detail::each_component([](const auto& p, const auto& q) { return max(p, q); }, a, b);
}
template <detail::Composite A, class B>
A quick_min(const A& a, const B& b) {
  return detail::each_component([](const auto& p, const auto& q) { return quick_min(p, q); }, a, b);
}
template <detail::Composite A, class B>
A quick_max(const A& a, const B& b) {
  return detail::each_component([](const auto& p, const auto& q) { return quick_max(p, q); }, a, b);
}
template <class Mask, detail::Composite A, class B>
A where(const Mask& test, const A& yes, const B& no) {
  return detail::each_component([&](const auto& p, const auto& q) { return where(test, p, q); }, yes, no);
}

/// Signed and unsigned 32-bit integers, one for each pixel. They wrap round when they overflow.
///
/// They have C's arithmetic, bit operations and comparisons, and `where`, `min`, `max`, `clamp` and `abs`. A shift
/// counts modulo 32. `to_int` and `to_float` convert from and to F, and `Uint<F>{i}` and `Int<F>{u}` into each other.
/// `mul_high` gives the upper half of the 64-bit product of two Uint.
template <class F>
using Int = typename F::Int;
template <class F>
using Uint = typename F::Uint;

namespace detail {

template <class F>
inline constexpr bool is_traced = std::is_same_v<F, Traced>;

/// See Index.
template <class F>
class Uniform {
  using Whole = typename F::Whole;

public:
  Uniform(std::integral auto value) : whole_(static_cast<int>(value)) {}
  explicit Uniform(Traced::Whole whole) : whole_(std::move(whole)) {}

  /// From a constant, rounded towards zero.
  static Uniform of_constant(const std::conditional_t<is_traced<F>, Traced, float>& constant) {
    constexpr float largest = 0x1p24f;
    if constexpr (is_traced<F>) {
      return Uniform{to_int(clamp(constant, -largest, largest))};
    } else {
      return constant >= -largest ? static_cast<int>(std::min(constant, largest)) : constant < 0 ? -(1 << 24) : 0;
    }
  }

  const Whole& whole() const { return whole_; }

  operator F() const {
    if constexpr (is_traced<F>) {
      return to_float(whole_);
    } else {
      return static_cast<float>(whole_);
    }
  }
  operator Int<F>() const { return whole_; }
  operator Uint<F>() const { return Uint<F>{Int<F>{whole_}}; }

  friend Uniform operator+(const Uniform& a, const Uniform& b) { return Uniform{a.whole_ + b.whole_}; }
  friend Uniform operator-(const Uniform& a, const Uniform& b) { return Uniform{a.whole_ - b.whole_}; }
  friend Uniform operator*(const Uniform& a, const Uniform& b) { return Uniform{a.whole_ * b.whole_}; }
  friend Uniform operator-(const Uniform& a) { return Uniform{-a.whole_}; }

private:
  Whole whole_;
};

template <class F>
struct IndexOf {
  using Type = Uniform<F>;
};
template <>
struct IndexOf<Constant> {
  using Type = Constant;
};

/// What `range` returns where it counts: on the CPU, and for a fixed length. Its turns get a `Counter`.
template <class Counter>
class Loop {
public:
  Loop(int first, int end) : counter_(first), end_(end) {}

  Loop begin() const { return *this; }
  std::nullptr_t end() const { return {}; }
  bool operator!=(std::nullptr_t) const { return counter_ < end_; }
  Counter operator*() const { return counter_; }
  void operator++() { ++counter_; }

private:
  int counter_, end_;
};

/// What `range` returns in a trace: see `trace_loop`.
template <>
class Loop<Uniform<Traced>> {
public:
  Loop(Traced::Whole first, Traced::Whole end) : first_(std::move(first)), end_(std::move(end)) {}

  Loop begin() const {
    Loop open = *this;
    open.counter_ = trace_loop(first_.term(), end_.term());
    return open;
  }
  static std::nullptr_t end() { return {}; }
  bool operator!=(std::nullptr_t) const { return turns_ < 2; }
  Uniform<Traced> operator*() const { return Uniform<Traced>{Traced::Whole{counter_}}; }
  void operator++() {
    trace_end_of_turn();
    ++turns_;
  }

private:
  Traced::Whole first_, end_;
  Term counter_;
  int turns_ = 0;
};

}  // namespace detail

/// A whole number that is the same for all pixels: a count, a loop's counter or an offset in a Window. It comes from a
/// constant, a loop or a literal, and has `+`, `-` and `*`. It serves as an F, an Int or a Uint where one is wanted.
template <class F>
using Index = typename detail::IndexOf<F>::Type;

/// A loop from `first` up to, but not including, `end`. Its length is a constant, so a new length needs no new kernel:
///
///     for (const Index<F> i : range(count)) sum += sin(x * (i + 1));
///
/// The body may change values of the formula's types, but no plain C++ variable from outside. It has no `break`.
template <class F>
detail::Loop<detail::Uniform<F>> range(const std::type_identity_t<detail::Uniform<F>>& first,
                                       const detail::Uniform<F>& end) {
  return {first.whole(), end.whole()};
}
template <class F>
auto range(const detail::Uniform<F>& first, std::integral auto end) {
  return range(first, detail::Uniform<F>{end});
}
template <class F>
auto range(const detail::Uniform<F>& count) {
  return range(0, count);
}

/// The loop from `-radius` to `radius`, with both ends.
template <class F>
auto offsets(const detail::Uniform<F>& radius) {
  return range(-radius, radius + 1);
}

/// The same for a fixed radius. Such a loop is written out in the kernel, as any plain C++ loop is.
inline detail::Loop<int> offsets(int radius) { return {-radius, radius + 1}; }

/// The entries of `PointLayout::table`.
template <class F>
class Table {
public:
  Table(F size, const float* constants, std::size_t first)
      : size_(std::move(size)), constants_(constants), first_(first) {}

  const F& size() const { return size_; }

  /// The index is rounded down, and clamped to the table.
  F operator[](const F& index) const {
    return F::gather(constants_, min(where(index > 0, floor(index), 0), size_ - 1) + static_cast<float>(first_));
  }

  /// An entry that all pixels share, as an Index. That is quicker to read. The index is clamped to the table.
  Index<F> index_at(const Index<F>& index) const {
    if constexpr (detail::is_traced<F>) {
      return Index<F>::of_constant(F::of("k[{0}]", clamp(index.whole(), 0, to_int_in_range(size_) - 1) + first_));
    } else {
      // The table's size stands just before its entries.
      const int last = static_cast<int>(constants_[first_ - 1]) - 1;
      return Index<F>::of_constant(constants_[first_ + std::clamp(index.whole(), 0, last)]);
    }
  }

private:
  F size_;
  const float* constants_;
  std::size_t first_;
};

}  // namespace kiln
