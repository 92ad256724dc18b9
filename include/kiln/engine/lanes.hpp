#pragma once

#include <kiln/engine/maths.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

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

/// The number type of a formula on the CPU, with one float of each of `Count` pixels, and of `vectorised` loops.
///
/// Raw vectors are never passed by value, and the copy constructors are written out so that these classes travel in
/// memory too: functions that were compiled for different SIMD levels disagree about vector registers.
template <int Count>
class Lanes : Maths<Lanes<Count>> {
  using Floats = typename Vectors<Count>::Floats;
  using Ints = typename Vectors<Count>::Ints;
  using Bits = typename Vectors<Count>::Bits;

public:
  static constexpr std::size_t count = Count;

  class Mask {
  public:
    explicit Mask(const Ints& lanes) : lanes_(lanes) {}
    Mask(const Mask& other) : lanes_(other.lanes_) {}  // NOLINT(modernize-use-equals-default)

    friend Mask operator&&(const Mask& a, const Mask& b) { return Mask{a.lanes_ & b.lanes_}; }
    friend Mask operator||(const Mask& a, const Mask& b) { return Mask{a.lanes_ | b.lanes_}; }
    friend Mask operator!(const Mask& a) { return Mask{~a.lanes_}; }
    friend Lanes where(const Mask& test, const Lanes& yes, const Lanes& no) { return test.pick(yes, no); }

  private:
    Lanes pick(const Lanes& yes, const Lanes& no) const { return Lanes{lanes_ ? yes.lanes_ : no.lanes_}; }
    Ints lanes_;
  };

  // Through integers, or GCC 12 would fill a wide vector lane by lane, and do so anew in each turn of a loop.
  Lanes(float value = 0) : lanes_(reinterpret_cast<Floats>(Bits{} | std::bit_cast<std::uint32_t>(value))) {}
  Lanes(const Lanes& other) : lanes_(other.lanes_) {}  // NOLINT(modernize-use-equals-default)
  Lanes& operator=(const Lanes&) = default;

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

  friend Lanes operator+(const Lanes& a, const Lanes& b) { return Lanes{a.lanes_ + b.lanes_}; }
  friend Lanes operator-(const Lanes& a, const Lanes& b) { return Lanes{a.lanes_ - b.lanes_}; }
  friend Lanes operator*(const Lanes& a, const Lanes& b) { return Lanes{a.lanes_ * b.lanes_}; }
  friend Lanes operator/(const Lanes& a, const Lanes& b) { return Lanes{a.lanes_ / b.lanes_}; }
  friend Lanes operator-(const Lanes& a) { return Lanes{-a.lanes_}; }

  friend Mask operator<(const Lanes& a, const Lanes& b) { return Mask{a.lanes_ < b.lanes_}; }
  friend Mask operator<=(const Lanes& a, const Lanes& b) { return Mask{a.lanes_ <= b.lanes_}; }
  friend Mask operator>(const Lanes& a, const Lanes& b) { return b < a; }
  friend Mask operator>=(const Lanes& a, const Lanes& b) { return b <= a; }
  friend Mask operator==(const Lanes& a, const Lanes& b) { return Mask{a.lanes_ == b.lanes_}; }
  friend Mask operator!=(const Lanes& a, const Lanes& b) { return Mask{a.lanes_ != b.lanes_}; }

  friend Lanes abs(const Lanes& a) { return from_bits(reinterpret_cast<Bits>(a.lanes_) & 0x7fffffffU); }

  friend Lanes sqrt(const Lanes& a) {
    Floats roots{};
    for (int lane = 0; lane < Count; ++lane) roots[lane] = __builtin_sqrtf(a.lanes_[lane]);
    return Lanes{roots};
  }

  friend Lanes floor(const Lanes& a) {
    constexpr float no_fraction = 0x1p23f;
    const Mask small = abs(a) < no_fraction;
    const Lanes cut{__builtin_convertvector(__builtin_convertvector(where(small, a, 0).lanes_, Ints), Floats)};
    return where(small, where(cut > a, cut - 1, cut), a);
  }

  /// These split a positive, normal number into a power of two and a mantissa from sqrt(1/2) to sqrt(2).
  friend Lanes exponent_of(const Lanes& a) {
    const Bits above_root = reinterpret_cast<Bits>(a.lanes_) - root_of_half;
    return Lanes{__builtin_convertvector(reinterpret_cast<Ints>(above_root) >> 23, Floats)};
  }
  friend Lanes mantissa_of(const Lanes& a) {
    return from_bits(((reinterpret_cast<Bits>(a.lanes_) - root_of_half) & 0x7fffffU) + root_of_half);
  }

  /// For a whole number from -127, which gives 0, to 128, which gives infinity.
  friend Lanes power_of_two(const Lanes& a) {
    return from_bits(reinterpret_cast<Bits>(a.lanes_ + (0x1.8p23f + 127)) << 23);
  }

private:
  /// The bits of sqrt(1/2).
  static constexpr std::uint32_t root_of_half = 0x3f3504f3;

  explicit Lanes(const Floats& lanes) : lanes_(lanes) {}
  static Lanes from_bits(const Bits& bits) { return Lanes{reinterpret_cast<Floats>(bits)}; }

  Floats lanes_;
};

}  // namespace kiln::detail
