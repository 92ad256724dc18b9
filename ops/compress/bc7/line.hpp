#pragma once

// The line of one part of a block: which endpoints it can have, and which colours lie between them.

#include "formats/texture/blocks/bptc.hpp"
#include "ops/compress/bc7/layout.hpp"
#include "ops/compress/bc7/traits.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/formula_values.hpp>

namespace kiln::compress::bc7 {

/// The alphas that a part's endpoints must have, so that its clear and its opaque texels stay exactly so. Alpha rises
/// from the first endpoint to the second.
template <class F>
struct Pins {
  /// Stands for an alpha that may be anything.
  static constexpr float none = -1;

  F first, second;

  static Pins of(const Part<F>& part, const Traits<F>& traits) {
    const Int<F> texels = where(part.channels.a > 0, part.texels, 0);
    const Int<F> clear = texels & traits.clear, opaque = texels & traits.opaque;
    return {where(clear != 0, 0, where(opaque != 0 && opaque == texels, F{full}, none)),
            where(opaque != 0, full, where(clear != 0 && clear == texels, F{0}, none))};
  }

  static Rgba<F> applied(const F& pin, const Rgba<F>& endpoint) {
    return {endpoint.r, endpoint.g, endpoint.b, where(pin == none, endpoint.a, pin)};
  }

  auto are_kept_by(const Endpoints<F>& ends) const {
    return (first == none || first == ends.first.a) && (second == none || second == ends.second.a);
  }
};

/// Rounds an endpoint to one that a part can store.
template <class F>
class Quantiser {
public:
  explicit Quantiser(const Part<F>& part)
      : channels_(part.channels),
        stride_(where(part.p_bits > 0, F{2}, 1)),
        greatest_(to_float((Int<F>{1} << part.endpoint_bits) - 1)) {
    const F codes = (greatest_ + 1) * stride_;
    to_stored_ = (codes - 1) / (full * stride_);
    // A decoder widens a code to a byte by repeating its highest bits below it.
    to_byte_ = (full + 1) / codes * (1 + 1 / codes);
  }

  /// The result is in bytes, as a decoder sees it. `p_bit` is 0 in a mode that has none.
  Rgba<F> operator()(const Rgba<F>& endpoint, const F& p_bit) const {
    // With this added, the nearest whole number to a multiple of 1/256 is the one at or below it.
    constexpr float downwards = 0x1p-9f - 0.5f;
    const auto rounded = [&](const F& value) {
      const F stored = nearest_whole(clamp(value * to_stored_ - p_bit * 0.5f, 0, greatest_));
      return nearest_whole((stored * stride_ + p_bit) * to_byte_ + downwards);
    };
    return Rgba<F>{rounded(endpoint.r), rounded(endpoint.g), rounded(endpoint.b), rounded(endpoint.a)} * channels_;
  }

private:
  Rgba<F> channels_;
  /// A code is a stored number followed by any P-bit. These are the step between the codes that share a P-bit, and the
  /// greatest stored number.
  F stride_, greatest_;
  F to_stored_, to_byte_;
};

/// The colours that a part's indices choose from.
template <class F>
class Palette {
public:
  Palette(const Endpoints<F>& ends, const Part<F>& part, const Pins<F>& pins)
      : first_(ends.first),
        step_(ends.second - ends.first),
        last_index_(to_float((Int<F>{1} << part.index_bits) - 1)),
        weight_step_(io::bptc::full_weight / last_index_),
        // If both endpoints have the same alpha, every index gives it.
        pins_{where(pins.first == pins.second, Pins<F>::none, pins.first),
              where(pins.first == pins.second, Pins<F>::none, pins.second)} {
    const F square = dot(step_, step_);
    gradient_ = step_ * (last_index_ * reciprocal_or_zero(square));
    // Between equal endpoints any index will do. One that mixes them lets the next fit reach a colour that no endpoint
    // can have, which is how a flat block becomes exact.
    offset_ = where(square > 0, -dot(first_, gradient_), last_index_ * (1.0f / 3));
  }

  const F& last_index() const { return last_index_; }

  F index_of(const Rgba<F>& texel) const {
    const F nearest = nearest_whole(clamp(dot(texel, gradient_) + offset_, 0, last_index_));
    return where(texel.a == pins_.first, 0, where(texel.a == pins_.second, last_index_, nearest));
  }

  /// From 0 to 1.
  F weight_of(const F& index) const { return nearest_whole(index * weight_step_) * (1.0f / io::bptc::full_weight); }

  /// Exactly what a decoder gives, which rounds a half upwards.
  Rgba<F> colour_at(const F& weight) const {
    constexpr float tie_breaker = 0.5f / io::bptc::full_weight;
    return nearest_whole(first_ + tie_breaker + step_ * weight);
  }

private:
  Rgba<F> first_, step_;
  F last_index_, weight_step_;
  Pins<F> pins_;
  /// Before it is rounded, an index is a linear function of the texel.
  Rgba<F> gradient_;
  F offset_;
};

}  // namespace kiln::compress::bc7
