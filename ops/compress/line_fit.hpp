#pragma once

// Every block format stores colours as points on a line between two endpoints. These functions find the line that
// passes closest to some texels, and the best endpoints once each texel has its place on it.
//
// `Channels` is 4, or 3 to ignore alpha. The compiler then drops the sums that involve it.
// `dot` and `cost_of_moving` also take 1, for red alone.

#include <kiln/engine/formula_values.hpp>

namespace kiln::compress {

/// As `round`, but much quicker, for a number within 2^22 of 0. The sum is too large to keep a fraction.
template <class F>
F nearest_whole(const F& x) {
  constexpr float no_fraction = 0x1.8p23f;
  return (x + no_fraction) - no_fraction;
}

template <class F>
Rgba<F> nearest_whole(const Rgba<F>& x) {
  return {nearest_whole(x.r), nearest_whole(x.g), nearest_whole(x.b), nearest_whole(x.a)};
}

/// `1 / x` if x is positive, and otherwise 0.
template <class F>
F reciprocal_or_zero(const F& x) {
  return where(x > 0, 1 / x, 0);
}

template <int Channels = 4, class F>
F dot(const Rgba<F>& p, const Rgba<F>& q) {
  if constexpr (Channels == 1) return p.r * q.r;
  F of_colour = p.r * q.r + p.g * q.g + p.b * q.b;
  if constexpr (Channels == 4) return of_colour + p.a * q.a;
  return of_colour;
}

/// A symmetric matrix with a row and a column for each channel.
template <class F>
struct Symmetric {
  F rr, gg, bb, aa, rg, rb, ra, gb, ga, ba;

  /// The products of the channels of two colours, of which one is a multiple of the other.
  static Symmetric of_products(const Rgba<F>& p, const Rgba<F>& q) {
    return {p.r * q.r, p.g * q.g, p.b * q.b, p.a * q.a, p.r * q.g,
            p.r * q.b, p.r * q.a, p.g * q.b, p.g * q.a, p.b * q.a};
  }

  /// Applies a function to each entry and its counterpart in another matrix.
  template <class Function>
  Symmetric with(const Symmetric& m, const Function& f) const {
    return {f(rr, m.rr), f(gg, m.gg), f(bb, m.bb), f(aa, m.aa), f(rg, m.rg),
            f(rb, m.rb), f(ra, m.ra), f(gb, m.gb), f(ga, m.ga), f(ba, m.ba)};
  }

  Rgba<F> red_row() const { return {rr, rg, rb, ra}; }
  Rgba<F> green_row() const { return {rg, gg, gb, ga}; }
  Rgba<F> blue_row() const { return {rb, gb, bb, ba}; }
  Rgba<F> alpha_row() const { return {ra, ga, ba, aa}; }

  template <int Channels = 4>
  F trace() const {
    if constexpr (Channels == 4) return rr + gg + bb + aa;
    return rr + gg + bb;
  }

  template <int Channels = 4>
  Rgba<F> times(const Rgba<F>& v) const {
    return {dot<Channels>(red_row(), v), dot<Channels>(green_row(), v), dot<Channels>(blue_row(), v),
            Channels == 4 ? dot(alpha_row(), v) : F{0}};
  }

  /// The row whose entry on the diagonal is the greatest.
  template <int Channels = 4>
  Rgba<F> strongest_row() const {
    const Rgba<F> of_colour = where(bb > max(rr, gg), blue_row(), where(gg > rr, green_row(), red_row()));
    if constexpr (Channels == 4) return where(aa > max(max(rr, gg), bb), alpha_row(), of_colour);
    return {of_colour.r, of_colour.g, of_colour.b, 0};
  }
};

/// Sums over some texels, from which their mean and their spread follow. For bytes, all of this is exact.
template <class F>
struct Moments {
  F count{};
  Rgba<F> sum{};
  Symmetric<F> products{};

  void add(const Rgba<F>& texel) { add(texel, texel, 1); }
  /// `share` is 1 for a texel that counts, and 0 for one that does not.
  void add(const Rgba<F>& texel, const F& share) { add(texel, texel * share, share); }

  /// The moments of the texels that are not in `part`.
  Moments without(const Moments& part) const {
    return {count - part.count, sum - part.sum,
            products.with(part.products, [](const F& all, const F& some) { return all - some; })};
  }

  Rgba<F> mean() const { return sum / max(count, 1); }

  /// The covariance of the channels, times the square of the count.
  Symmetric<F> scatter() const {
    return products.with(Symmetric<F>::of_products(sum, sum),
                         [&](const F& product, const F& of_sums) { return product * count - of_sums; });
  }

private:
  void add(const Rgba<F>& texel, const Rgba<F>& counted, const F& share) {
    count += share;
    sum += counted;
    products = products.with(Symmetric<F>::of_products(texel, counted), [](const F& p, const F& q) { return p + q; });
  }
};

/// The direction in which texels spread most, by power iteration. Its length is at most 1, and 0 if they are all equal.
template <int Channels = 4, class F>
Rgba<F> principal_axis(const Symmetric<F>& scatter, int iterations) {
  const F scale = reciprocal_or_zero(scatter.template trace<Channels>());
  Rgba<F> axis = scatter.template strongest_row<Channels>() * scale;
  for ([[maybe_unused]] const Index<F> turn : range(Index<F>{iterations})) {
    axis = scatter.template times<Channels>(axis) * scale;
  }
  return axis;
}

/// Sums of the squares of texels' distances from their mean.
template <class F>
struct Spread {
  /// Along their principal axis, which indices can express, and across it, which they cannot.
  F along, across;
};

/// A quick estimate, from one step of power iteration.
template <int Channels = 4, class F>
Spread<F> spread_of(const Symmetric<F>& scatter, const F& count) {
  const F total = scatter.template trace<Channels>(), share = 1 / max(count, 1);
  const Rgba<F> guess = scatter.template strongest_row<Channels>() * reciprocal_or_zero(total);
  const Rgba<F> better = scatter.template times<Channels>(guess);
  const F along = min(dot<Channels>(better, better) * reciprocal_or_zero(dot<Channels>(guess, better)), total);
  return {along * share, (total - along) * share};
}

/// The ends of a line.
template <class F>
struct Endpoints {
  Rgba<F> first, second;
};

template <class Mask, class F>
Endpoints<F> where(const Mask& test, const Endpoints<F>& yes, const Endpoints<F>& no) {
  return {where(test, yes.first, no.first), where(test, yes.second, no.second)};
}

/// Finds by least squares the endpoints that suit texels whose weights are settled. A texel's weight runs from 0 at the
/// first endpoint to 1 at the second.
template <class F>
class EndpointFit {
public:
  /// It takes the count and the sum of the texels that will be added.
  // NOLINTNEXTLINE(modernize-pass-by-value): moving a vector copies it
  EndpointFit(const F& count, const Rgba<F>& sum) : count_(count), sum_(sum) {}

  /// A texel that does not count has a weight of 0.
  void add(const Rgba<F>& texel, const F& weight) {
    weights_ += weight;
    squares_ += weight * weight;
    weighted_ += texel * weight;
  }

  /// If all weights are equal, both endpoints are the mean.
  Endpoints<F> best() const {
    // Weights that differ at all, by a 64th or more, give a greater determinant than this. Rounding errors do not.
    constexpr float least_determinant = 0x1p-13f;
    const F determinant = count_ * squares_ - weights_ * weights_;
    const Rgba<F> step =
        (weighted_ * count_ - sum_ * weights_) * where(determinant > least_determinant, 1 / determinant, 0);
    const Rgba<F> first = (sum_ - step * weights_) / max(count_, 1);
    return {first, first + step};
  }

  /// If the first endpoint is moved from its best place, the best second one moves this many times as far.
  F compensation() const { return (squares_ - weights_) * reciprocal_or_zero(squares_); }
  /// The same the other way round.
  F compensation_by_first() const {
    return (squares_ - weights_) * reciprocal_or_zero(count_ - 2 * weights_ + squares_);
  }

  /// How much the squared error grows if the endpoints are moved so far from their best places.
  template <int Channels = 4>
  F cost_of_moving(const Rgba<F>& first, const Rgba<F>& second) const {
    const Rgba<F> step = second - first;
    return count_ * dot<Channels>(first, first) + 2 * weights_ * dot<Channels>(first, step) +
           squares_ * dot<Channels>(step, step);
  }

  /// The same for each channel on its own.
  Rgba<F> costs_of_moving(const Rgba<F>& first, const Rgba<F>& second) const {
    const Rgba<F> step = second - first;
    return first * (first * count_ + step * (2 * weights_)) + step * step * squares_;
  }

private:
  F count_;
  Rgba<F> sum_;
  /// The sums of the weights, of their squares, and of each texel times its weight.
  F weights_{}, squares_{};
  Rgba<F> weighted_{};
};

}  // namespace kiln::compress
