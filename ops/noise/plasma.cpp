// A plasma is made by midpoint displacement. Each pass quarters every box of a lattice, and gives each new point the
// mean colour of its neighbours plus a random amount.
//
// The first few passes decide the picture's large shapes. They are made on the host with GEGL's own sequence of random
// numbers, so that a seed gives the same clouds. For the later passes, which add the grain, each pixel follows only the
// boxes that hold it, and takes the random amounts from a hash. So no pixel depends on another.

#include "ops/noise/lattice.hpp"
#include "ops/noise/twister.hpp"

#include <kiln/engine/point_op.hpp>

#include <bit>

namespace kiln::lattice {
namespace {

/// The most by which a pass moves a channel, either way. Passes count from 1.
template <class Number>
Number displacement_of(const Number& turbulence, const Number& pass) {
  return turbulence / (4 * pass);
}

/// The colours of the lattice after the first passes.
class CoarsePlasma {
public:
  CoarsePlasma(std::uint32_t seed, double turbulence, int passes)
      : twister_(seed), turbulence_(turbulence), cells_(2 << passes), samples_(3 * (cells_ + 1) * (cells_ + 1)) {
    const int end = cells_, middle = cells_ / 2;
    for (const Point point : {Point{0, 0}, Point{end, 0}, Point{0, end}, Point{end, end}, Point{middle, middle},
                              Point{0, middle}, Point{end, middle}, Point{middle, 0}, Point{middle, end}}) {
      for (int channel = 0; channel < 3; ++channel) sample(point, channel) = static_cast<float>(twister_.real());
    }
    for (int pass = 1; pass <= passes; ++pass) visit({0, 0}, cells_, pass);
  }

  /// Along each side.
  int cells() const { return cells_; }
  /// Red, green and blue of each point, row by row.
  const std::vector<float>& samples() const { return samples_; }

private:
  struct Point {
    int x, y;
  };

  float& sample(Point point, int channel) { return samples_[3 * (point.y * (cells_ + 1) + point.x) + channel]; }

  /// Makes a pass over the boxes within this one.
  void visit(Point corner, int side, int pass) {
    const int left = corner.x, top = corner.y, right = left + side, bottom = top + side;
    const Point middle{left + side / 2, top + side / 2};
    if (side > cells_ >> pass) {
      for (const Point quarter : {corner, Point{left, middle.y}, Point{middle.x, top}, middle})
        visit(quarter, side / 2, pass);
      return;
    }
    displace({left, middle.y}, {{left, top}, {left, bottom}}, pass);
    displace({right, middle.y}, {{right, top}, {right, bottom}}, pass);
    displace({middle.x, bottom}, {{left, bottom}, {right, bottom}}, pass);
    displace({middle.x, top}, {{left, top}, {right, top}}, pass);
    displace(middle, {{left, top}, {right, top}, {left, bottom}, {right, bottom}}, pass);
  }

  void displace(Point point, std::initializer_list<Point> neighbours, int pass) {
    const auto most = displacement_of<double>(turbulence_, pass);
    for (int channel = 0; channel < 3; ++channel) {
      double sum = 0;
      for (const Point neighbour : neighbours) sum += sample(neighbour, channel);
      const double mean = sum / static_cast<double>(neighbours.size());
      sample(point, channel) = static_cast<float>(std::clamp(mean + twister_.real(-most, most), 0.0, 1.0));
    }
  }

  Twister twister_;
  double turbulence_;
  int cells_;
  std::vector<float> samples_;
};

/// Where a pixel lies within its box along one axis, as the boxes get smaller.
template <class F>
struct Descent {
  /// From a coordinate in cells of the coarse lattice.
  explicit Descent(const F& place)
      : near(to_int(round(place))),
        towards_far(where(place < round(place), Int<F>{-1}, 1)),
        distance(abs(place - round(place))) {}

  /// Goes to the half of the box that holds the pixel. The result says whether its nearer side is now the new one.
  auto halve() {
    auto turns = distance > 0.25f;
    near = 2 * near + where(turns, towards_far, 0);
    towards_far = where(turns, -towards_far, towards_far);
    distance = where(turns, 1 - 2 * distance, 2 * distance);
    return turns;
  }

  /// The line of the lattice that is nearer to the pixel, and the step of 1 or -1 to the other.
  Int<F> near, towards_far;
  /// From the nearer line, as a share of the box.
  F distance;
};

struct Plasma {
  static constexpr OpInfo info{
      .name = "plasma", .summary = "A rectangle of many-coloured clouds.", .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "turbulence", .initial = 1, .min = 0, .max = 7, .example = 2.5, .doc = "How rough the clouds are."},
      {.name = "x", .type = ParamType::integer, .initial = 0, .min = pattern::least_int, .max = pattern::largest_int,
       .unit = "pixels", .example = -20, .doc = "The first column."},
      {.name = "y", .type = ParamType::integer, .initial = 0, .min = pattern::least_int, .max = pattern::largest_int,
       .unit = "pixels", .example = 9, .doc = "The first row."},
      {.name = "width", .type = ParamType::integer, .initial = 1024, .min = 0, .max = pattern::largest_int,
       .unit = "pixels", .example = 160, .doc = "The width, to which the clouds are scaled."},
      {.name = "height", .type = ParamType::integer, .initial = 768, .min = 0, .max = pattern::largest_int,
       .unit = "pixels", .example = 120, .doc = "The height."},
      seed_param};
  // clang-format on

  static constexpr int most_coarse_passes = 5;

  template <class F>
  struct Settings {
    F left, top, cells_per_column, cells_per_row, cells;
    Index<F> first_pass, end_pass;
    F turbulence;
    Seed<F> seed;
  };

  template <class F>
  static Rgba<F> pixel(Position<F> at, Settings<F> plasma, Table<F> coarse) {
    Descent<F> x{min((at.x - plasma.left) * plasma.cells_per_column, plasma.cells)};
    Descent<F> y{min((at.y - plasma.top) * plasma.cells_per_row, plasma.cells)};
    const auto coarse_at = [&](const Int<F>& column, const Int<F>& row) -> Rgba<F> {
      const F red = 3 * (to_float(row) * (plasma.cells + 1) + to_float(column));
      return {coarse[red], coarse[red + 1], coarse[red + 2], 1};
    };
    // The corners of the box, named by where they lie from the one that is nearest to the pixel.
    Rgba<F> nearest = coarse_at(x.near, y.near), beside = coarse_at(x.near + x.towards_far, y.near);
    Rgba<F> beyond = coarse_at(x.near, y.near + y.towards_far);
    Rgba<F> opposite = coarse_at(x.near + x.towards_far, y.near + y.towards_far);

    for (const Index<F> pass : range(plasma.first_pass, plasma.end_pass)) {
      const F unit = displacement_of<F>(plasma.turbulence, pass) * 0x1p-31f;
      const Uint<F> pass_number = pass, seed = plasma.seed.bits() + (pass_number << 24);
      const auto displaced = [&](const Rgba<F>& mean, const Int<F>& right, const Int<F>& down) -> Rgba<F> {
        const Hash<F> hash = hash_of<F>(2 * x.near + right, 2 * y.near + down, seed);
        const auto moved = [&](const F& c, const Uint<F>& bits) {
          return clamp(c + to_float(Int<F>{bits}) * unit, 0, 1);
        };
        return {moved(mean.r, hash.first), moved(mean.g, hash.first << 16), moved(mean.b, hash.second), 1};
      };
      opposite = displaced(((nearest + opposite) + (beside + beyond)) * 0.25f, x.towards_far, y.towards_far);
      beside = displaced((nearest + beside) * 0.5f, x.towards_far, 0);
      beyond = displaced((nearest + beyond) * 0.5f, 0, y.towards_far);

      const auto swap_where = [](const auto& test, Rgba<F>& a, Rgba<F>& b) {
        const Rgba<F> old = a;
        a = where(test, b, old);
        b = where(test, old, b);
      };
      const auto turns_x = x.halve(), turns_y = y.halve();
      swap_where(turns_x, nearest, beside);
      swap_where(turns_x, beyond, opposite);
      swap_where(turns_y, nearest, beyond);
      swap_where(turns_y, beside, opposite);
    }
    return {nearest.r, nearest.g, nearest.b, 1};
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Region bounds{params.integer("x"), params.integer("y"), 0, params.integer("width"), params.integer("height")};
    if (!bounds.bounded()) throw Error("it reaches 2^30 pixels from the origin or more: make it smaller, or move it");

    const auto steps_along = [](std::int64_t pixels) { return std::max<std::int64_t>(pixels - 1, 1); };
    // The lattice starts with two cells a side, and ends with at least one for each step between pixels.
    const auto longest = static_cast<std::uint64_t>(steps_along(std::max(bounds.width, bounds.height)));
    const int passes = std::max(static_cast<int>(std::bit_width(longest - 1)) - 1, 0);
    const int coarse_passes = std::min(passes, most_coarse_passes);
    const CoarsePlasma coarse{seed_of(params), params.number("turbulence"), coarse_passes};
    const double cells = coarse.cells();
    const Settings<Constant> settings{.left = bounds.x,
                                      .top = bounds.y,
                                      .cells_per_column = cells / static_cast<double>(steps_along(bounds.width)),
                                      .cells_per_row = cells / static_cast<double>(steps_along(bounds.height)),
                                      .cells = cells,
                                      .first_pass = coarse_passes + 1,
                                      .end_pass = passes + 1,
                                      .turbulence = params.number("turbulence"),
                                      .seed = seed_constant(params)};
    const Format format{.light = Light::encoded};
    return node.add_point(formula_of<Plasma>(), {.format = format,
                                                 .constants = constants_of(settings),
                                                 .table = coarse.samples(),
                                                 .bounds = bounds.empty() ? Region{} : bounds});
  }
};

const RegisterOp<Plasma> plasma;

}  // namespace
}  // namespace kiln::lattice
