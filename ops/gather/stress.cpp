// The STRESS method of Kolås, Farup and Rizzi (2011). Random sprays of pixels around each one give two envelopes, which
// are the local black and white. The result says where the pixel lies between them.

#include <kiln/engine/remap_op.hpp>

#include <fmt/format.h>

#include <numbers>
#include <utility>

namespace kiln::gather {
namespace {

constexpr int most_samples_in_spray = 1000;

/// A pixel's sequence of random offsets within the unit circle, which are densest near the middle.
template <class F>
struct Spray {
  Uint<F> state;
  Position<F> direction;

  /// Turning by the golden angle spreads any few directions evenly. The state is a linear congruential generator.
  Spray next() const {
    constexpr float cosine = -0.7373689f, sine = 0.6754903f;
    return {state * 1664525 + 1013904223,
            {direction.x * cosine - direction.y * sine, direction.x * sine + direction.y * cosine}};
  }

  template <class Mask>
  void replace_where(const Mask& test, const Spray& other) {
    state = where(test, other.state, state);
    direction = where(test, other.direction, direction);
  }

  /// The clamps change nothing, but tell the engine how far the op reaches.
  Position<F> offset() const {
    const F uniform = clamp(to_float(Int<F>{state >> 8}) * 0x1p-24f, 0, 1);
    return Position<F>{clamp(direction.x, -1, 1), clamp(direction.y, -1, 1)} * (uniform * uniform);
  }
};

/// Where a pixel's spray may fall: within a radius of it, and within a picture of some size.
template <class F>
struct Disc {
  Position<F> middle;
  F radius;
  Position<F> size;
};

/// Draws the next pixel of a spray. One outside the picture is drawn again, and in the end mirrored into it.
template <class F>
Position<F> draw_pixel(Spray<F>& spray, const Disc<F>& disc) {
  const Position<F>& size = disc.size;
  constexpr int redraws = 4;
  const auto place = [&](const Spray<F>& drawn) { return disc.middle + drawn.offset() * disc.radius; };
  const auto is_outside = [&](const Position<F>& at) {
    return min(at.x, at.y) <= -1 || at.x >= size.x || at.y >= size.y;
  };
  spray = spray.next();
  Position<F> at = place(spray);
  Spray<F> again = spray;
  for ([[maybe_unused]] const Index<F> redraw : varying_range(where(is_outside(at), F{redraws}, 0), redraws)) {
    const auto misses = is_outside(at);
    again = again.next();
    at = where(misses, place(again), at);
    spray.replace_where(misses, again);
  }
  const auto mirrored = [](const F& position, const F& side) { return floor(min(abs(position), 2 * side - position)); };
  return {mirrored(at.x, size.x), mirrored(at.y, size.y)};
}

template <class F>
struct SpraySettings {
  F radius, samples;
  Index<F> iterations;
  /// Each is 0 or 1.
  F enhances_shadows, makes_grey;
};

/// One half where the whole is 0.
template <class F>
F share_of(const F& part, const F& whole) {
  return where(whole == 0, 0.5f, part / whole);
}

template <class F>
Rgba<F> shares_of(const Rgba<F>& part, const Rgba<F>& whole) {
  return {share_of(part.r, whole.r), share_of(part.g, whole.g), share_of(part.b, whole.b)};
}

/// The least and the greatest of each channel, over a pixel and one spray around it. Clear pixels do not count, and a
/// second round draws others in their place.
template <class F>
std::pair<Rgba<F>, Rgba<F>> extremes_of_spray(const Texture<F>& in, const Rgba<F>& own, Spray<F>& spray,
                                              const Disc<F>& disc, const F& samples) {
  Rgba<F> least = own, greatest = own;
  F missing = samples;
  for ([[maybe_unused]] const Index<F> attempt : range(Index<F>{2})) {
    const F wanted = missing;
    for (const F i : varying_range(wanted, most_samples_in_spray)) {
      Spray<F> advanced = spray;
      const Rgba<F> other = in(draw_pixel(advanced, disc));
      spray.replace_where(i < wanted, advanced);
      const auto counts = i < wanted && other.a > 0;
      least = where(counts, min(least, other), least);
      greatest = where(counts, max(greatest, other), greatest);
      missing = where(counts, missing - 1, missing);
    }
  }
  return {least, greatest};
}

struct BetweenEnvelopes {
  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to, Frame<F> frame, SpraySettings<F> settings, Random<F> random) {
    // No pixel lies beyond the farthest corner, and leaving those draws out does not change the spread of the rest.
    const F radius = min(settings.radius, length(max(to + 1, frame.size - to) * Position<F>{1, 1, 0}));
    const Uint<F> bits = random.bits(to_int(to.x), to_int(to.y));
    const F angle = to_float(Int<F>{bits & 0xffff}) * (2 * std::numbers::pi_v<float> / 0x10000);
    Spray<F> spray{bits, {cos(angle), sin(angle)}};

    const Rgba<F> own = in(to);
    Rgba<F> ranges{}, levels{};
    for ([[maybe_unused]] const Index<F> iteration : range(settings.iterations)) {
      const auto [least, greatest] = extremes_of_spray(in, own, spray, {to, radius, frame.size}, settings.samples);
      ranges += greatest - least;
      levels += shares_of(own - least, greatest - least);
    }

    const F share = 1 / F{settings.iterations};
    const Rgba<F> spread = ranges * share, below = levels * share * spread;
    const Rgba<F> to_white = spread - below, to_black = where(settings.enhances_shadows > 0, below, own);
    const auto distance = [](const Rgba<F>& colour) { return length(Position<F>{colour.r, colour.g, colour.b}); };
    const F grey = share_of(distance(to_black), distance(to_black) + distance(to_white));
    Rgba<F> out = where(settings.makes_grey == 0, shares_of(to_black, to_black + to_white), grey);
    out.a = own.a;
    return out;
  }
};

Wire add_envelopes(Expansion& node, bool makes_grey) {
  constexpr std::int64_t most_draws = 10000;
  const Params& params = node.params();
  const std::int64_t samples = params.integer("samples"), iterations = params.integer("iterations");
  if (samples * iterations > most_draws) {
    throw Error(
        fmt::format("`samples` times `iterations` is {}, but may be at most {}", samples * iterations, most_draws));
  }
  require_colour(node.input());
  const Reading image = working_reading(node.input(), Light::linear, Alpha::straight, Edge::clamp);
  Format format = image.format;
  if (makes_grey && std::exchange(format.colours, 1) == 3) format.space = nullptr;
  const SpraySettings<Constant> settings{params.integer("radius"), samples, iterations,
                                         params.boolean("enhance-shadows"), makes_grey};
  return add_remap(node, remap_of<BetweenEnvelopes>(),
                   {.image = image,
                    .constants = constants_of(settings),
                    .table = random_table(seed_of(params)),
                    .sampler = Sampler::nearest,
                    .format = format});
}

// clang-format off
constexpr Param spray_radius{
    .name = "radius", .type = ParamType::integer, .initial = 300, .min = 2, .max = 6000, .unit = "pixels", .example = 9,
    .doc = "How far away the pixels may lie with which each one is compared."};
constexpr Param enhance_shadows{
    .name = "enhance-shadows", .type = ParamType::boolean, .initial = false,
    .doc = "Takes the darkest colours nearby as black, which brings out detail and noise in the shadows."};

constexpr Param spray_samples(int initial) {
  return {.name = "samples", .type = ParamType::integer, .initial = initial, .min = 1,
          .max = most_samples_in_spray, .example = 2,
          .doc = "The random pixels in one spray. More of them find wider extremes, and so give less contrast."};
}

constexpr Param spray_iterations(int initial) {
  return {.name = "iterations", .type = ParamType::integer, .initial = initial, .min = 1, .max = 1000, .example = 2,
          .doc = "How many sprays are averaged. More give less noise. All together may have up to 10000 samples."};
}
// clang-format on

struct ColourToGrey {
  static constexpr OpInfo info{.name = "c2g",
                               .summary = "Makes a grey picture that keeps the local contrasts between colours.",
                               .discontinuous = true};  // a range of 0 counts as halfway
  static constexpr Param params[]{spray_radius, spray_samples(4), spray_iterations(10), enhance_shadows, seed_param};

  static Wire expand(Expansion& node) { return add_envelopes(node, true); }
};

struct Stress {
  static constexpr OpInfo info{
      .name = "stress",
      .summary = "Stretches each channel to the range that it has nearby, which evens out light.",
      .discontinuous = true};
  static constexpr Param params[]{spray_radius, spray_samples(5), spray_iterations(5), enhance_shadows, seed_param};

  static Wire expand(Expansion& node) { return add_envelopes(node, false); }
};

const RegisterOp<ColourToGrey> c2g;
const RegisterOp<Stress> stress;

}  // namespace
}  // namespace kiln::gather
