#pragma once

#include <kiln/engine/maths.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace kiln::detail {

template <int Count>
struct Vectors {
  // NOLINTBEGIN(modernize-use-using): GCC drops the attribute from a dependent alias.
  typedef float Floats __attribute__((vector_size(4 * Count)));
  typedef float Unaligned __attribute__((vector_size(4 * Count), aligned(4)));
  typedef std::int32_t Ints __attribute__((vector_size(4 * Count)));
  typedef std::uint32_t Bits __attribute__((vector_size(4 * Count)));
  // NOLINTEND(modernize-use-using)
};

// clang-format off
#define KILN_COMPARISONS(...)                                                                               \
  __VA_ARGS__ static Result less(const auto& a, const auto& b) { return Result{a < b}; }                    \
  __VA_ARGS__ static Result at_most(const auto& a, const auto& b) { return Result{a <= b}; }                \
  __VA_ARGS__ static Result equal(const auto& a, const auto& b) { return Result{a == b}; }                  \
  __VA_ARGS__ static Result pick(const auto& test, const auto& a, const auto& b) { return Result{test ? a : b}; }
// clang-format on

/// Compares vectors of `Count` lanes, and picks lanes by such a comparison. `Result` wraps the vector that comes out.
template <int Count, class Result>
struct Comparisons {
  KILN_COMPARISONS()
};

#if defined(__x86_64__) && !defined(__clang__)
/// GCC 12 chooses the type of a comparison's result before it inlines. Unless it knows by then that AVX-512 is meant,
/// it compares lane by lane wherever two comparisons are combined.
template <class Result>
struct Comparisons<16, Result> {
  KILN_COMPARISONS([[gnu::target("avx512f,avx512dq")]])
};
#endif

#undef KILN_COMPARISONS

/// The number type of a formula on the CPU, with one float of each of `Count` pixels, and of `vectorised` loops.
///
/// Raw vectors are never passed by value, and the copy constructors are written out so that these classes travel in
/// memory too: functions that were compiled for different SIMD levels disagree about vector registers. Assignment
/// is written out because GCC would copy a wide vector in pieces, which stalls the next load of it.
template <int Count>
class Lanes : Maths<Lanes<Count>> {
  using Floats = typename Vectors<Count>::Floats;
  using Ints = typename Vectors<Count>::Ints;
  using Bits = typename Vectors<Count>::Bits;

public:
  static constexpr std::size_t count = Count;

  class Mask : public MaskBase {
  public:
    explicit Mask(const Ints& lanes) : lanes_(lanes) {}
    Mask(const Mask& other) : MaskBase(other), lanes_(other.lanes_) {}  // NOLINT(modernize-use-equals-default)
    Mask& operator=(const Mask&) = default;

    friend Mask operator&&(const Mask& a, const Mask& b) { return Mask{a.lanes_ & b.lanes_}; }
    friend Mask operator||(const Mask& a, const Mask& b) { return Mask{a.lanes_ | b.lanes_}; }
    friend Mask operator!(const Mask& a) { return Mask{~a.lanes_}; }
    friend Lanes where(const Mask& test, const Lanes& yes, const Lanes& no) { return test.pick(yes, no); }

    template <class Number>
    Number pick(const Number& yes, const Number& no) const {
      return Comparisons<Count, Number>::pick(lanes_, yes.lanes_, no.lanes_);
    }

  private:
    Ints lanes_;
  };

  using Compare = Comparisons<Count, Mask>;

  /// 32-bit integers, which wrap round when they overflow.
  template <bool Signed>
  class Integers : IntegerMaths<Integers<Signed>, Signed> {
    /// The type in which they are compared, divided and shifted right.
    using Values = std::conditional_t<Signed, Ints, Bits>;

  public:
    Integers() : Integers(0) {}
    // Through another type, for the same reason as a float below.
    Integers(std::integral auto value) : lanes_(reinterpret_cast<Bits>(Ints{} | static_cast<std::int32_t>(value))) {}
    explicit Integers(const Bits& lanes) : lanes_(lanes) {}
    explicit Integers(const Integers<!Signed>& other) : lanes_(other.lanes_) {}
    Integers(const Integers& other) : lanes_(other.lanes_) {}  // NOLINT(modernize-use-equals-default)
    Integers& operator=(const Integers& other) {               // NOLINT(modernize-use-equals-default)
      lanes_ = other.lanes_;
      return *this;
    }

    std::int32_t lane(std::size_t index) const { return static_cast<std::int32_t>(lanes_[index]); }

    friend Integers operator+(const Integers& a, const Integers& b) { return Integers{a.lanes_ + b.lanes_}; }
    friend Integers operator-(const Integers& a, const Integers& b) { return Integers{a.lanes_ - b.lanes_}; }
    friend Integers operator*(const Integers& a, const Integers& b) { return Integers{a.lanes_ * b.lanes_}; }
    friend Integers operator&(const Integers& a, const Integers& b) { return Integers{a.lanes_ & b.lanes_}; }
    friend Integers operator|(const Integers& a, const Integers& b) { return Integers{a.lanes_ | b.lanes_}; }
    friend Integers operator^(const Integers& a, const Integers& b) { return Integers{a.lanes_ ^ b.lanes_}; }
    friend Integers operator<<(const Integers& a, const Integers& b) { return Integers{a.lanes_ << (b.lanes_ & 31U)}; }
    friend Integers operator>>(const Integers& a, const Integers& b) {
      return Integers{reinterpret_cast<Bits>(reinterpret_cast<Values>(a.lanes_) >> (b.lanes_ & 31U))};
    }
    friend Integers quotient_of(const Integers& a, const Integers& b) {
      return Integers{reinterpret_cast<Bits>(reinterpret_cast<Values>(a.lanes_) / reinterpret_cast<Values>(b.lanes_))};
    }

    /// The upper 32 bits of the 64-bit product.
    friend Integers mul_high(const Integers& a, const Integers& b) requires(!Signed) {
      // A loop over arrays becomes the processor's widening multiplication, where a product of vectors does not.
      std::uint32_t p[Count], q[Count];
      std::memcpy(p, &a.lanes_, sizeof p);
      std::memcpy(q, &b.lanes_, sizeof q);
#pragma GCC unroll 1
      for (int lane = 0; lane < Count; ++lane)
        p[lane] = static_cast<std::uint32_t>(std::uint64_t{p[lane]} * q[lane] >> 32U);
      Bits high;
      std::memcpy(&high, p, sizeof p);
      return Integers{high};
    }

    friend Mask operator==(const Integers& a, const Integers& b) { return Compare::equal(a.lanes_, b.lanes_); }
    friend Mask operator<(const Integers& a, const Integers& b) {
      return Compare::less(reinterpret_cast<Values>(a.lanes_), reinterpret_cast<Values>(b.lanes_));
    }
    friend Integers where(const Mask& test, const Integers& yes, const Integers& no) { return test.pick(yes, no); }

    friend Lanes to_float(const Integers& a) {
      return Lanes{__builtin_convertvector(reinterpret_cast<Values>(a.lanes_), Floats)};
    }
    friend Lanes from_bits(const Integers& a) { return Lanes{reinterpret_cast<Floats>(a.lanes_)}; }

  private:
    friend Mask;
    friend Integers<!Signed>;
    Bits lanes_;
  };

  using Int = Integers<true>;
  using Uint = Integers<false>;
  /// What an Index holds.
  using Whole = int;

  // Through integers, or GCC 12 would fill a wide vector lane by lane, and do so anew in each turn of a loop.
  Lanes(float value = 0) : lanes_(reinterpret_cast<Floats>(Bits{} | std::bit_cast<std::uint32_t>(value))) {}
  explicit Lanes(const Floats& lanes) : lanes_(lanes) {}
  Lanes(const Lanes& other) : lanes_(other.lanes_) {}  // NOLINT(modernize-use-equals-default)
  Lanes& operator=(const Lanes& other) {               // NOLINT(modernize-use-equals-default)
    lanes_ = other.lanes_;
    return *this;
  }

  static Lanes load(const float* from) {
    Floats lanes;
    std::memcpy(&lanes, from, sizeof lanes);
    return Lanes{lanes};
  }
  // After a memcpy, which might write anything, a loop would read all its pointers and sizes again.
  void store(float* to) const { *reinterpret_cast<typename Vectors<Count>::Unaligned*>(to) = lanes_; }

  /// The same for the first `n` lanes, touching no other memory. The rest are loaded as 0.
  static Lanes load(const float* from, std::size_t n) {
    if (n == count) return load(from);
    float first[Count]{};
    std::memcpy(first, from, n * sizeof(float));
    return load(first);
  }
  void store(float* to, std::size_t n) const {
    if (n == count) return store(to);
    float all[Count];
    store(all);
    std::memcpy(to, all, n * sizeof(float));
  }

  /// 0, 1, 2 and so on.
  static Lanes indices() {
    constexpr float rising[]{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    static_assert(sizeof(Floats) <= sizeof rising);
    return load(rising);
  }

  /// Entries of a table, at whole and valid indices.
  static Lanes gather(const float* table, const Lanes& index) {
    const Ints at = __builtin_convertvector(index.lanes_, Ints);
    Floats entries{};
    for (int lane = 0; lane < Count; ++lane) entries[lane] = table[at[lane]];
    return Lanes{entries};
  }

  /// The greatest of the lanes, which are whole numbers.
  Whole greatest_whole() const {
    float greatest = lanes_[0];
    for (int lane = 1; lane < Count; ++lane) greatest = std::max(greatest, float{lanes_[lane]});
    return static_cast<Whole>(greatest);
  }

  friend Lanes operator+(const Lanes& a, const Lanes& b) { return Lanes{a.lanes_ + b.lanes_}; }
  friend Lanes operator-(const Lanes& a, const Lanes& b) { return Lanes{a.lanes_ - b.lanes_}; }
  friend Lanes operator*(const Lanes& a, const Lanes& b) { return Lanes{a.lanes_ * b.lanes_}; }
  friend Lanes operator/(const Lanes& a, const Lanes& b) { return Lanes{a.lanes_ / b.lanes_}; }
  friend Lanes operator-(const Lanes& a) { return Lanes{-a.lanes_}; }

  friend Mask operator<(const Lanes& a, const Lanes& b) { return Compare::less(a.lanes_, b.lanes_); }
  friend Mask operator<=(const Lanes& a, const Lanes& b) { return Compare::at_most(a.lanes_, b.lanes_); }
  friend Mask operator==(const Lanes& a, const Lanes& b) { return Compare::equal(a.lanes_, b.lanes_); }
  friend Mask operator!=(const Lanes& a, const Lanes& b) { return !(a == b); }

  friend Lanes abs(const Lanes& a) { return from_bits(bits_of(a) & 0x7fffffff); }

  friend Lanes sqrt(const Lanes& a) {
    Floats roots{};
    for (int lane = 0; lane < Count; ++lane) roots[lane] = __builtin_sqrtf(a.lanes_[lane]);
    return Lanes{roots};
  }

  /// On a GPU these two are quicker than `/` and `sqrt`, but may be off by three units in the last place.
  friend Lanes quick_quotient(const Lanes& a, const Lanes& b) { return a / b; }
  friend Lanes quick_sqrt(const Lanes& a) { return sqrt(a); }
  /// On a GPU these two are quicker than `min` and `max`. They give `b` if `a` is NaN, but either one if `b` is.
  friend Lanes quick_min(const Lanes& a, const Lanes& b) { return where(a < b, a, b); }
  friend Lanes quick_max(const Lanes& a, const Lanes& b) { return where(b < a, a, b); }

  friend Lanes floor(const Lanes& a) {
    constexpr float no_fraction = 0x1p23f;
    const Mask small = abs(a) < no_fraction;
    const Lanes cut{__builtin_convertvector(__builtin_convertvector(where(small, a, 0).lanes_, Ints), Floats)};
    return where(small, where(cut > a, cut - 1, cut), a);
  }

  friend Uint bits_of(const Lanes& a) { return Uint{reinterpret_cast<Bits>(a.lanes_)}; }
  friend Int to_int_in_range(const Lanes& a) {
    return Int{reinterpret_cast<Bits>(__builtin_convertvector(a.lanes_, Ints))};
  }

private:
  Floats lanes_;
};

}  // namespace kiln::detail
