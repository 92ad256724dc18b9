#pragma once

// The block formulas, which put the two kinds of parts together.

#include "ops/compress/bc1_to_bc5/channel.hpp"
#include "ops/compress/bc1_to_bc5/colour.hpp"
#include "ops/compress/bc1_to_bc5/search.hpp"
#include "ops/compress/line_fit.hpp"

#include <kiln/engine/block_op.hpp>
#include <kiln/engine/formula_values.hpp>

#include <array>

namespace kiln::compress::bc1_to_bc5 {

/// Scales a sample to the numbers of the endpoints. NaN becomes 0. The result is a multiple of 1/32, which is finer
/// than any step, and makes a byte a whole number whatever rounding errors it has met.
template <class F>
F scaled(const F& sample, const F& gain, const Extremes<F>& extremes) {
  const F value = sample * gain;
  return nearest_whole(clamp(where(isnan(value), 0, value), extremes.least, extremes.greatest) * 32) * (1.0f / 32);
}

template <class F>
Rgba<F> scaled_colour(const Rgba<F>& in, const F& gain) {
  return map_rgb(in, [&](const F& sample) { return scaled(sample, gain, {0, 255}); });
}

struct Bc1 {
  template <class F>
  struct Settings {
    F gain, alpha_gain;
    Effort<F> effort;
  };

  template <class F>
  static Rgba<F> pixel(const Rgba<F>& in, const Settings<F>& settings) {
    Rgba<F> texel = scaled_colour(in, settings.gain);
    texel.a = 1;
    return where(in.a * settings.alpha_gain >= 127.5f, texel, 0);
  }

  template <class F>
  static BlockCode<F> encode(const Block<F>& block, const Settings<F>& settings, const Table<F>& table) {
    const std::array<Uint<F>, 2> colour = encode_colour<true>(block, settings.effort, table);
    return {colour[0], colour[1], 0, 0};
  }
};

struct Bc3 {
  template <class F>
  struct Settings {
    F gain, alpha_gain;
    Effort<F> colour_effort, alpha_effort;
  };

  template <class F>
  static Rgba<F> pixel(const Rgba<F>& in, const Settings<F>& settings) {
    Rgba<F> texel = scaled_colour(in, settings.gain);
    texel.a = scaled(in.a, settings.alpha_gain, {0, 255});
    return texel;
  }

  template <class F>
  static BlockCode<F> encode(const Block<F>& block, const Settings<F>& settings, const Table<F>& table) {
    const std::array<Uint<F>, 2> colour = encode_colour<false>(block, settings.colour_effort, table);
    BlockCode<F> code{0, 0, colour[0], colour[1]};
    encode_channel<F>([&](const Index<F>& i) { return block[i].a; }, {0, 255}, settings.alpha_effort, table, code, 0);
    return code;
  }
};

/// BC4 has the first channel, and BC5 the second too.
struct Bc4OrBc5 {
  template <class F>
  struct Settings {
    F gain;
    Extremes<F> extremes;
    Index<F> channels;
    Effort<F> effort;
  };

  template <class F>
  static Rgba<F> pixel(const Rgba<F>& in, const Settings<F>& settings) {
    return {scaled(in.r, settings.gain, settings.extremes), scaled(in.g, settings.gain, settings.extremes), 0, 0};
  }

  template <class F>
  static BlockCode<F> encode(const Block<F>& block, const Settings<F>& settings, const Table<F>& table) {
    BlockCode<F> code;
    for (const Index<F> channel : range(settings.channels)) {
      const F number = channel;
      const auto read = [&](const Index<F>& i) { return where(number == 0, block[i].r, block[i].g); };
      encode_channel(read, settings.extremes, settings.effort, table, code, channel * 64);
    }
    return code;
  }
};

}  // namespace kiln::compress::bc1_to_bc5
