#include "ops/colour/models.hpp"

#include <kiln/engine/stencil_op.hpp>

namespace kiln::artistic {
namespace {

/// The constants of all modes. The offsets of the neighbours are in the formula's table, as pairs of x and y.
template <class F>
struct Propagation {
  Index<F> neighbours;
  /// A neighbour counts if each colour channel differs by an amount between these two.
  F least_difference, most_difference;
  /// How far each channel moves towards the target.
  Rgba<F> rate;
  Rgba<F> colour;
};

template <class F>
F squared_length(const Rgba<F>& c) {
  return c.r * c.r + c.g * c.g + c.b * c.b;
}

/// Calls `visit(neighbour, counts)` for each neighbour.
template <class F, class Visit>
void visit_neighbours(const Window<Rgba<F>>& in, const Propagation<F>& propagation, const Table<F>& offsets,
                      const Visit& visit) {
  const Rgba<F> centre = in(0, 0);
  for (const Index<F> i : range(propagation.neighbours)) {
    const Rgba<F> neighbour = in(offsets.index_at(2 * i), offsets.index_at(2 * i + 1));
    const Rgba<F> apart = map_rgb(neighbour - centre, [](const F& c) { return abs(c); });
    visit(neighbour, colour::least_channel(apart) >= propagation.least_difference &&
                         colour::greatest_channel(apart) <= propagation.most_difference);
  }
}

/// What makes a pixel better than another: each of these weights is 1, 0 or -1.
template <class F>
struct Preference {
  F brightness, opacity, likeness;
};

/// Each pixel moves towards the first of the best, among itself and its neighbours.
struct TowardsBest {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Propagation<F> propagation, Preference<F> prefer, Table<F> offsets) {
    const auto score_of = [&](const Rgba<F>& c) {
      constexpr float same_colour = 1e-5f;
      const F apart = colour::greatest_channel(map_rgb(c - propagation.colour, [](const F& d) { return abs(d); }));
      return prefer.brightness * squared_length(c) + prefer.opacity * c.a +
             where(apart < same_colour, prefer.likeness, 0);
    };
    const Rgba<F> centre = in(0, 0);
    Rgba<F> best = centre;
    F best_score = score_of(centre);
    visit_neighbours(in, propagation, offsets, [&](const Rgba<F>& neighbour, const auto& counts) {
      const F score = score_of(neighbour);
      const auto is_better = counts && score > best_score;
      best = where(is_better, neighbour, best);
      best_score = where(is_better, score, best_score);
    });
    return centre + (best - centre) * propagation.rate;
  }
};

/// Changes only the peaks: the pixels that are the darkest or the brightest among their neighbours.
struct AtPeaks {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Propagation<F> propagation, F paints, Table<F> offsets) {
    const Rgba<F> centre = in(0, 0);
    const F own = squared_length(centre);
    Rgba<F> darkest = centre, brightest = centre;
    F least = own, greatest = own, equals = 0;
    visit_neighbours(in, propagation, offsets, [&](const Rgba<F>& neighbour, const auto& counts) {
      const F brightness = squared_length(neighbour);
      const auto is_darkest = counts && brightness <= least, is_brightest = counts && brightness >= greatest;
      darkest = where(is_darkest, neighbour, darkest);
      least = where(is_darkest, brightness, least);
      brightest = where(is_brightest, neighbour, brightest);
      greatest = where(is_brightest, brightness, greatest);
      equals = where(counts && brightness == own, 1, equals);
    });
    const Rgba<F> target =
        where(paints > 0, where(equals > 0, propagation.colour, centre), (darkest + brightest) * 0.5f);
    return where(own == least || own == greatest, centre + (target - centre) * propagation.rate, centre);
  }
};

struct ValuePropagate {
  static constexpr OpInfo info{.name = "value-propagate",
                               .summary = "Spreads bright, dark, opaque, clear or chosen colours by one pixel.",
                               .discontinuous = true};
  enum class Mode : std::uint8_t { white, black, middle, colour_peak, colour, opaque, transparent };
  // clang-format off
  static constexpr Param params[]{
      {.name = "mode", .type = ParamType::choice, .initial = "white",
       .choices = "white black middle color-peak color opaque transparent",
       .doc = "What spreads. With middle, the darkest or brightest pixel among its neighbours gets the mean of both extremes. With color-peak, it gets color if a neighbour equals it."},
      {.name = "lower-threshold", .initial = 0, .min = 0, .max = 1, .example = 0.1,
       .doc = "A neighbour counts only if each encoded colour channel differs by at least this much."},
      {.name = "upper-threshold", .initial = 1, .min = 0, .max = 1, .example = 0.6, .doc = "And by at most this much."},
      {.name = "rate", .initial = 1, .min = 0, .max = 1, .example = 0.4, .doc = "The share of the change that is made."},
      {.name = "color", .type = ParamType::colour, .initial = "blue", .example = "#ff8000",
       .doc = "For the modes color and color-peak."},
      {.name = "top", .type = ParamType::boolean, .initial = true, .doc = "Spreads upwards."},
      {.name = "left", .type = ParamType::boolean, .initial = true, .doc = "Spreads to the left."},
      {.name = "right", .type = ParamType::boolean, .initial = true, .doc = "Spreads to the right."},
      {.name = "bottom", .type = ParamType::boolean, .initial = true, .doc = "Spreads downwards."},
      {.name = "value", .type = ParamType::boolean, .initial = true, .doc = "Changes the colour."},
      {.name = "alpha", .type = ParamType::boolean, .initial = true,
       .doc = "Changes alpha, in the modes opaque and transparent."}};
  // clang-format on

  /// A value spreads to the right when each pixel looks to its left.
  static std::vector<float> neighbour_offsets(const Params& params) {
    std::vector<float> offsets;
    for (int dy = params.boolean("bottom") ? -1 : 0; dy <= (params.boolean("top") ? 1 : 0); ++dy) {
      for (int dx = params.boolean("right") ? -1 : 0; dx <= (params.boolean("left") ? 1 : 0); ++dx) {
        if (dx != 0 || dy != 0) offsets.insert(offsets.end(), {static_cast<float>(dx), static_cast<float>(dy)});
      }
    }
    return offsets;
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    Format format = colour::colour_input(node, Light::encoded);
    const std::vector<float> offsets = neighbour_offsets(params);
    if (offsets.empty()) return node.input();

    const auto mode = params.choice<Mode>("mode");
    const auto sign_of = [&](Mode most, Mode least) { return mode == most ? 1 : mode == least ? -1 : 0; };
    const int brightness = sign_of(Mode::white, Mode::black), opacity = sign_of(Mode::opaque, Mode::transparent);
    const Colour colour = params.colour("color");
    const bool paints = mode == Mode::colour_peak;
    format = colour::coloured_if((paints || mode == Mode::colour) && !colour.is_grey(), format);

    const double rate = params.number("rate"), colour_rate = params.boolean("value") ? rate : 0;
    const Propagation<Constant> propagation{
        .neighbours = offsets.size() / 2,
        .least_difference = params.number("lower-threshold"),
        .most_difference = params.number("upper-threshold"),
        .rate = {colour_rate, colour_rate, colour_rate, opacity != 0 && params.boolean("alpha") ? rate : 0},
        .colour = colour_constant(colour, format)};
    PointLayout layout{.inputs = {{node.input(), format, Edge::clamp}}, .format = format, .table = offsets};
    if (paints || mode == Mode::middle) {
      layout.constants = constants_of(propagation, paints);
      return add_stencil(node, stencil_of<AtPeaks>(), std::move(layout));
    }
    layout.constants = constants_of(propagation, Preference<Constant>{brightness, opacity, mode == Mode::colour});
    return add_stencil(node, stencil_of<TowardsBest>(), std::move(layout));
  }
};

const RegisterOp<ValuePropagate> value_propagate;

}  // namespace
}  // namespace kiln::artistic
