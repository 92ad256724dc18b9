#include "ops/noise/lattice.hpp"

#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/point_op.hpp>

#include <limits>

namespace kiln::lattice {
namespace {

/// Worley's noise. Each cell of the lattice holds a few random points, and a pixel looks at those of nine cells.
struct CellNoise {
  static constexpr int highest_rank = 3, most_points = 0xf;

  static constexpr OpInfo info{.name = "cell-noise",
                               .summary = "Grey cells without end: the distance to the nearest of many random points.",
                               .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      scale_param,
      {.name = "shape", .initial = 2, .min = 1, .max = 2, .example = 1.5,
       .doc = "The power of the distance. At 2 it is straight, and at 1 it is the sum of the steps along x and y."},
      {.name = "rank", .type = ParamType::integer, .initial = 1, .min = 1, .max = highest_rank, .example = 2,
       .doc = "Which point counts: the nearest, the second or the third."},
      iterations_param,
      {.name = "palettize", .type = ParamType::boolean, .initial = false,
       .doc = "Gives a random grey for that point in the place of its distance, so that the cells are flat."},
      seed_param};
  // clang-format on

  /// How many points a cell has, in hexadecimal, for each value of the top byte of its hash. These give GEGL's cells.
  static constexpr std::string_view point_counts =
      "79CC87556786A7628395DA98893896874963A777674E76B777C7A68B35778798"
      "58B34588789278C482B8E7823A469587AAAE576456B873B552977792769765C5"
      "3B9C86868557529558B88A647E73A7749AA988765AA5A77A7499685A73997897"
      "57655C4755457A87946B63789586787737794556976C49A8864998B68D89C698";

  template <class F>
  struct Settings {
    /// The count of octaves is no Index, because the planner would then take all the inner loops to be as long.
    F cells_per_pixel, octaves;
    F power, rank;
    Index<F> power_is_fractional, palettizes;
    Seed<F> seed;
  };

  /// The three nearest points so far, in order. Places that the rank does not need are taken from the start, so that
  /// the last place always holds the point that counts.
  template <class F>
  struct Nearest {
    explicit Nearest(const F& rank) {
      for (int place = 0; place < highest_rank; ++place)
        distances[place] = where(rank < static_cast<float>(highest_rank - place), F{-1}, far_away);
    }

    void add(const F& distance) {
      for (int place = highest_rank - 1; place > 0; --place)
        distances[place] = quick_min(distances[place], quick_max(distances[place - 1], distance));
      distances[0] = quick_min(distances[0], distance);
    }

    /// Call this before `add`, if the greys are wanted.
    void add_grey(const F& distance, const F& grey) {
      for (int place = highest_rank - 1; place >= 0; --place) {
        greys[place] = where(distance < distances[place], grey, greys[place]);
        if (place > 0) greys[place] = where(distance < distances[place - 1], greys[place - 1], greys[place]);
      }
    }

    /// A distance is raised to the power here.
    std::array<F, highest_rank> distances, greys;
  };

  static constexpr float far_away = std::numeric_limits<float>::max();

  /// A place in a cell, by two steps of the linear congruential generator of Numerical Recipes. Both start from the old
  /// state, so that the second need not wait for the first.
  template <class F>
  static Position<F> next_point(Uint<F>& state) {
    constexpr std::uint32_t factor = 1664525, increment = 1013904223;
    const Uint<F> first = state * factor + increment;
    state = state * (factor * factor) + (factor * increment + increment);
    const auto fraction = [](const Uint<F>& bits) { return to_float(Int<F>{bits >> 8}) * 0x1p-24f; };
    return {fraction(first), fraction(state)};
  }

  template <class F>
  static F layer(const F& u, const F& v, const Settings<F>& settings, const Table<F>& counts) {
    const F left = floor(u), top = floor(v), x = u - left, y = v - top;
    const Int<F> column = to_int(left), row = to_int(top);
    // This is exact for the powers 1 and 2. Between them it is a lower bound, for steps up to 1.
    const auto plain_distance = [&](const F& dx, const F& dy) {
      return where(settings.power == 1, dx + dy, dx * dx + dy * dy);
    };
    Nearest<F> nearest{settings.rank};
    const auto search_cell = [&](const Int<F>& right, const Int<F>& down) {
      const F cell_x = to_float(right) - x, cell_y = to_float(down) - y;
      const auto gap = [](const F& start) { return max(max(start, -1 - start), 0); };
      const auto may_matter = plain_distance(gap(cell_x), gap(cell_y)) < nearest.distances.back();
      only_if(most_of(where(may_matter, F{1}, 0), 1), [&] {
        Uint<F> state = hash_of<F>(column + right, row + down, settings.seed.bits()).first;
        const F points = where(may_matter, counts[to_float(Int<F>{state >> 24})], 0);
        for (const Index<F> point : varying_range(points, most_points)) {
          const Position<F> place = next_point<F>(state);
          const F dx = abs(cell_x + place.x), dy = abs(cell_y + place.y);
          F distance = plain_distance(dx, dy);
          only_if(settings.power_is_fractional, [&] { distance = pow(dx, settings.power) + pow(dy, settings.power); });
          distance = where(points > point, distance, far_away);
          only_if(settings.palettizes, [&] { nearest.add_grey(distance, place.y); });
          nearest.add(distance);
        }
      });
    };
    // The offsets come in the order 0, -1, 1. The pixel's own cell is thus first, and rules out most of the others.
    const auto offset_of = [](const Int<F>& turn) { return (turn >> 1) - (turn & 1); };
    for (const Index<F> j : range(Index<F>{3})) {
      for (const Index<F> i : range(Index<F>{3})) search_cell(offset_of(i), offset_of(j));
    }
    const F palettizes = settings.palettizes;
    return where(palettizes != 0, nearest.greys.back(), pow(nearest.distances.back(), 1 / settings.power));
  }

  template <class F>
  static Rgba<F> pixel(Position<F> at, Settings<F> settings, Table<F> counts) {
    const F grey = sum_of_octaves<F>(most_of(settings.octaves, most_octaves), [&](const Octave<F>& octave) {
      const F frequency = settings.cells_per_pixel * octave.fineness;
      return layer(at.x * frequency, at.y * frequency, settings, counts);
    });
    return {grey, grey, grey, 1};
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const double power = params.number("shape");
    const Settings<Constant> settings{.cells_per_pixel = params.number("scale") / cell_pixels,
                                      .octaves = params.integer("iterations"),
                                      .power = power,
                                      .rank = params.integer("rank"),
                                      .power_is_fractional = power != 1 && power != 2,
                                      .palettizes = params.boolean("palettize"),
                                      .seed = seed_constant(params)};
    std::vector<float> counts;
    for (const char digit : point_counts) counts.push_back(static_cast<float>(digit - (digit < 'A' ? '0' : 'A' - 10)));
    const Format format{.colours = 1};
    return node.add_point(formula_of<CellNoise>(),
                          {.format = format, .constants = constants_of(settings), .table = std::move(counts)});
  }
};

const RegisterOp<CellNoise> cell_noise;

}  // namespace
}  // namespace kiln::lattice
