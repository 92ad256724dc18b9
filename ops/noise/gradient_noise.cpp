// Perlin's noise on a square lattice. Each point of it has a random gradient, which a shuffled table picks, and a pixel
// blends the slopes of the four points round it.

#include "ops/noise/lattice.hpp"
#include "ops/noise/twister.hpp"

#include <kiln/engine/control_flow.hpp>
#include <kiln/engine/point_op.hpp>

#include <cmath>
#include <numeric>

namespace kiln::lattice {
namespace {

/// Where a coordinate lies between two lines of the lattice.
template <class F>
struct Between {
  /// The numbers of the two lines.
  std::array<Int<F>, 2> lines;
  /// The distance from the first, and the weight that this gives to the second.
  F offset, weight;
};

/// A number for each corner of a cell, row by row.
template <class F>
struct Corners {
  /// From `value(i, j)`, where each of i and j is 0 or 1.
  template <class Value>
  explicit Corners(const Value& value) : rows{{{value(0, 0), value(1, 0)}, {value(0, 1), value(1, 1)}}} {}

  const F& operator()(int i, int j) const { return rows[j][i]; }

  F blended(const Between<F>& x, const Between<F>& y) const {
    return mix(mix(rows[0][0], rows[0][1], x.weight), mix(rows[1][0], rows[1][1], x.weight), y.weight);
  }

  std::array<std::array<F, 2>, 2> rows;
};

/// Reading a table is most of the work, so it holds a direction as one number: the tangent of half its angle.
float packed_direction(double x, double y) { return static_cast<float>(std::tan(std::atan2(y, x) / 2)); }

/// How far an offset goes in such a direction.
template <class F>
F along_direction(const F& tangent, const F& dx, const F& dy) {
  const F squared = tangent * tangent;
  return ((1 - squared) * dx + 2 * tangent * dy) / (1 + squared);
}

struct NoiseSolid {
  static constexpr OpInfo info{
      .name = "noise-solid", .summary = "Soft grey clouds, without end.", .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "x-size", .initial = 4, .min = 0.1, .max = 16, .example = 12.5, .doc = "How many clouds span the width."},
      {.name = "y-size", .initial = 4, .min = 0.1, .max = 16, .example = 9, .doc = "How many span the height."},
      {.name = "detail", .type = ParamType::integer, .initial = 1, .min = 0, .max = 15, .example = 4,
       .doc = "The number of further layers. Each is twice as fine as the last, and half as strong."},
      {.name = "tileable", .type = ParamType::boolean, .initial = false,
       .doc = "Makes the pattern repeat with the width and the height. The two sizes are then rounded up."},
      {.name = "turbulent", .type = ParamType::boolean, .initial = false,
       .doc = "Adds the layers without their signs, which gives dark creases."},
      seed_param, pattern::width_param(), pattern::height_param()};
  // clang-format on

  static constexpr int size = 64;

  template <class F>
  struct Axis {
    /// The lattice repeats after `period` cells.
    F cells_per_pixel, period;

    Between<F> locate(const F& pixel, const F& fineness) const {
      const F place = pixel * cells_per_pixel * fineness, line = floor(place), t = place - line;
      const F cells = period * fineness, first = mod(line, cells);
      return {{to_int_in_range(first), to_int_in_range(where(first + 1 < cells, first + 1, 0))},
              t,
              t * t * t * (10 + t * (6 * t - 15))};
    }
  };

  template <class F>
  struct Settings {
    Axis<F> x, y;
    Index<F> octaves;
    F is_turbulent;
  };

  template <class F>
  static Rgba<F> pixel(Position<F> at, Settings<F> settings, Table<F> table) {
    const auto is_turbulent = settings.is_turbulent != 0;
    const F sum = sum_of_octaves<F>(settings.octaves, [&](const Octave<F>& octave) {
      const Between<F> x = settings.x.locate(at.x, octave.fineness), y = settings.y.locate(at.y, octave.fineness);
      const Corners<F> slopes{[&](int i, int j) {
        const Int<F> entry = (y.lines[j] & (size - 1)) * size + (x.lines[i] & (size - 1));
        return along_direction(table[to_float(entry)], x.offset - i, y.offset - j);
      }};
      const F height = slopes.blended(x, y);
      return where(is_turbulent, abs(height), height);
    });
    // These bring the sum to about the range from 0 to 1.
    constexpr float lift = 0.94f, gain = 0.526f;
    const F grey = where(is_turbulent, sum, (sum + lift) * gain);
    return {grey, grey, grey, 1};
  }

  /// The direction at each point of the lattice, row by row.
  static std::vector<float> table_for(std::uint32_t seed) {
    Twister twister{seed};
    std::array<int, size> order{};
    std::iota(order.begin(), order.end(), 0);
    for (int swap = 0; swap < size / 2; ++swap) {
      const std::uint32_t first = twister.index(size), second = twister.index(size);
      std::swap(order.at(first), order.at(second));
    }
    std::vector<float> directions, table;
    while (directions.size() < size) {
      const double x = twister.real(-1, 1), y = twister.real(-1, 1), squared = x * x + y * y;
      if (squared > 0 && squared <= 1) directions.push_back(packed_direction(x, y));
    }
    for (const int start : order) {
      for (int column = 0; column < size; ++column) table.push_back(directions[order.at((start + column) % size)]);
    }
    return table;
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const auto axis_of = [&](const char* name, double pixels) -> Axis<Constant> {
      if (!params.boolean("tileable")) return {params.number(name) / pixels, size};
      const double cells = std::ceil(params.number(name));
      return {cells / pixels, cells};
    };
    const pattern::Canvas canvas{params};
    const Settings<Constant> settings{.x = axis_of("x-size", canvas.width),
                                      .y = axis_of("y-size", canvas.height),
                                      .octaves = params.integer("detail") + 1,
                                      .is_turbulent = params.boolean("turbulent")};
    const Format format{.colours = 1, .light = Light::encoded};
    return node.add_point(formula_of<NoiseSolid>(),
                          {.format = format, .constants = constants_of(settings), .table = table_for(seed_of(params))});
  }
};

/// The fixed lattice of perlin-noise, in two and in three dimensions.
struct PerlinLattice {
  static constexpr int size = 256;

  /// The packed direction of a point's slope, how steep it is, and its height at the point itself.
  using Slope = std::array<float, 3>;

  PerlinLattice() {
    Twister twister{1234567890};
    // The subtraction wraps round, as it does in GEGL. So no component is negative, which gives this noise its look.
    const auto component = [&] { return static_cast<double>(twister.draw() % (2 * size) - size); };
    for (int entry = 0; entry < size; ++entry) {
      twister.draw();  // GEGL has a table for one dimension too.
      const std::array plane{component(), component()};
      flat.at(entry) = {packed_direction(plane[0], plane[1]), 1, 0};
      const std::array space{component(), component(), component()};
      const double length = std::hypot(space[0], space[1], space[2]);
      solid.at(entry) = {space[0] / length, space[1] / length, space[2] / length};
    }
    std::iota(order.begin(), order.end(), 0);
    for (int entry = size - 1; entry > 0; --entry) std::swap(order.at(entry), order.at(twister.index(size)));
  }

  /// A slice through the solid noise is like flat noise, with the slopes of the points above and below it blended.
  Slope slope_in_slice(int entry, double z) const {
    const double below = std::floor(z), t = z - below, weight = t * t * (3 - 2 * t);
    const int lower_entry = entry + static_cast<int>(std::fmod(below, size)) + size;
    const std::array<double, 3>&lower = solid.at(lower_entry % size), &upper = solid.at((lower_entry + 1) % size);
    const double x = std::lerp(lower[0], upper[0], weight), y = std::lerp(lower[1], upper[1], weight);
    return {packed_direction(x, y), static_cast<float>(std::hypot(x, y)),
            static_cast<float>(std::lerp(lower[2] * t, upper[2] * (t - 1), weight))};
  }

  std::array<int, size> order{};
  std::array<Slope, size> flat{};
  std::array<std::array<double, 3>, size> solid{};
};

struct PerlinNoise {
  static constexpr OpInfo info{
      .name = "perlin-noise", .summary = "Smooth grey noise about 0.5, without end.", .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "alpha", .initial = 1.2, .example = 2, .doc = "Each layer is this many times weaker than the last."},
      {.name = "scale", .initial = 1.8, .example = 2.5,
       .doc = "Each layer is this many times finer than the last. The cells of the first are 50 pixels across."},
      {.name = "zoff", .initial = -1, .example = 0.7,
       .doc = "From 0 up, the depth of a slice through solid noise, in cells. Raise it slowly to animate the pattern."},
      {.name = "n", .type = ParamType::integer, .initial = 3, .min = 0, .max = 20, .example = 5,
       .doc = "The number of layers."}};
  // clang-format on

  /// After the shuffled list, the table has a Slope for each entry of each octave.
  static constexpr int size = PerlinLattice::size, slope_numbers = std::tuple_size_v<PerlinLattice::Slope>;

  template <class F>
  struct Settings {
    Index<F> octaves, is_slice;
    F growth, decay;
  };

  template <class F>
  static Between<F> locate(const F& pixel, const F& fineness) {
    const F place = pixel * static_cast<float>(1 / cell_pixels) * fineness, line = floor(place), t = place - line;
    const Int<F> first = to_int(line);
    return {{first, first + 1}, t, t * t * (3 - 2 * t)};
  }

  template <class F>
  static Rgba<F> pixel(Position<F> at, Settings<F> settings, Table<F> table) {
    const auto layer = [&](const Octave<F>& octave) {
      const Between<F> x = locate(at.x, octave.fineness), y = locate(at.y, octave.fineness);
      const auto shuffled = [&](int i) { return to_int_in_range(table[to_float(x.lines[i] & (size - 1))]); };
      const std::array starts{shuffled(0), shuffled(1)};
      const F first_entry = octave.number * (size * slope_numbers) + size;
      const Corners<F> entries{
          [&](int i, int j) { return first_entry + slope_numbers * to_float((starts[i] + y.lines[j]) & (size - 1)); }};
      Corners<F> slopes{
          [&](int i, int j) { return along_direction(table[entries(i, j)], x.offset - i, y.offset - j); }};
      only_if(settings.is_slice, [&] {
        slopes = Corners<F>{
            [&](int i, int j) { return slopes(i, j) * table[entries(i, j) + 1] + table[entries(i, j) + 2]; }};
      });
      return slopes.blended(x, y);
    };
    const F grey = 0.5f + 0.5f * sum_of_octaves<F>(settings.octaves, layer, settings.growth, settings.decay);
    return {grey, grey, grey, 1};
  }

  static std::vector<float> table_for(const Params& params) {
    static const PerlinLattice points;
    std::vector<float> table{points.order.begin(), points.order.end()};
    const bool is_flat = params.number("zoff") < 0;
    double z = pattern::limited(params.number("zoff"));
    for (std::int64_t octave = 0; octave < params.integer("n"); ++octave) {
      for (const int entry : points.order) {
        const PerlinLattice::Slope slope = is_flat ? points.flat.at(entry) : points.slope_in_slice(entry, z);
        table.insert(table.end(), slope.begin(), slope.end());
      }
      z = pattern::limited(z * params.number("scale"));
    }
    return table;
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const double alpha = params.number("alpha");
    const Settings<Constant> settings{.octaves = params.integer("n"),
                                      .is_slice = params.number("zoff") >= 0,
                                      .growth = pattern::limited(params.number("scale")),
                                      .decay = alpha == 0 ? pattern::largest_factor : pattern::limited(1 / alpha)};
    const Format format{.colours = 1};
    return node.add_point(formula_of<PerlinNoise>(),
                          {.format = format, .constants = constants_of(settings), .table = table_for(params)});
  }
};

const RegisterOp<NoiseSolid> noise_solid;
const RegisterOp<PerlinNoise> perlin_noise;

}  // namespace
}  // namespace kiln::lattice
