// The ops that give each pixel the value of another, picked with GEGL's random numbers.

#include "kernels/noise_scatter.hpp"
#include "ops/noise/gegl_random.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/engine/random.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>

namespace kiln {
namespace {

/// From a pixel to the one whose value it takes.
struct Move {
  std::int16_t x, y;
};

template <class Number>
std::span<Number> scratch_of(Job& job, std::size_t count) {
  static_assert(sizeof(Number) <= sizeof(float));
  return {reinterpret_cast<Number*>(job.scratch(count).data()), count};
}

/// `reach` holds the moves that can be made.
Region within_reach(const Region& from, const Region& reach) {
  return {from.x + reach.x, from.y + reach.y, from.z, from.width + reach.width - 1, from.height + reach.height - 1,
          from.depth};
}

/// What the ops share: whole random numbers, and copying from where they lead.
class Scatter : public AreaOp {
public:
  AreaLayout layout() const override {
    const Format& given = input_.wire.format();
    const Region& bounds = input_.wire.bounds();
    // A pixel shows in the output wherever it can be reached from.
    const Region reached =
        within_reach(bounds, {1 - reach_.right(), 1 - reach_.bottom(), 0, reach_.width, reach_.height});
    return {.inputs = {input_},
            .outputs = {{bounds.empty() ? bounds : reached, given, input_.wire.metadata()}},
            .work = work_,
            .only_moves_samples = true};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override { return within_reach(output, reach_); }

protected:
  Scatter(const Expansion& node, const Region& reach, double work)
      : input_{node.input(), node.input().format().working(node.input().format().light, node.input().format().alpha),
               Edge::clamp},
        low_(seed_of(node.params()), 0),
        high_(seed_of(node.params()), 0, GeglRandom::Half::high),
        height_(node.input().bounds().height),
        reach_(reach),
        work_(work) {}

  /// The numbers of a row with the counter n. `halves` is twice as long as `out`.
  void draw(const Region& row, int n, std::span<std::uint16_t> halves, std::span<std::uint32_t> out) const {
    // A volume counts as its slices stacked.
    const auto x = static_cast<std::int32_t>(row.x), y = static_cast<std::int32_t>(row.y + height_ * row.z);
    const std::span<std::uint16_t> low = halves.first(out.size()), high = halves.last(out.size());
    low_.fill_row(x, y, n, low);
    high_.fill_row(x, y, n, high);
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = low[i] | std::uint32_t{high[i]} << 16U;
  }

  static void copy_row(const Job& job, std::int64_t y, const Move* moves) {
    constexpr std::array by_channels{&copy_of<1>, &copy_of<2>, &copy_of<3>, &copy_of<4>};
    const Floats& out = job.output();
    by_channels.at(out.channels - 1)(job.input().at(out.region.x, y), job.input().row_stride, moves, out.row(y),
                                     out.region.width);
  }

  template <class... Arguments>
  void launch(ClJob& job, std::string_view kernel, const Arguments&... arguments) const {
    static const std::string source = with_random_numbers(kernels::noise_scatter);
    const Region out = job.region();
    job.launch({.source = source, .kernel = kernel, .items = {out.width, out.height, out.depth}},
               {low_.parts(), job.table(std::as_bytes(low_.entries())), job.table(std::as_bytes(high_.entries())),
                height_, arguments...});
  }

private:
  template <int Channels>
  static void copy_of(const float* in, std::ptrdiff_t row_stride, const Move* moves, float* out, std::int64_t pixels) {
    for (std::int64_t i = 0; i < pixels; ++i) {
      std::memcpy(out + i * Channels, in + (i + moves[i].x) * Channels + moves[i].y * row_stride,
                  Channels * sizeof *in);
    }
  }

  Reading input_;
  GeglRandom low_, high_;
  std::uint32_t height_;
  Region reach_;
  double work_;
};

/// A walk of `repeat` steps, each of which is drawn at the place that it starts from.
template <bool Slurs>
class Walk : public Scatter {
public:
  // clang-format off
  static constexpr Param params[]{
      {.name = "pct-random", .initial = 50, .min = 0, .max = 100, .unit = "%", .example = 80,
       .doc = "The chance that a pixel is picked in one round."},
      {.name = "repeat", .type = ParamType::integer, .initial = 1, .min = 1, .max = 100, .example = 6,
       .doc = "The number of rounds, and how far the bounds grow."},
      seed_param};
  // clang-format on

  explicit Walk(const Expansion& node) : Walk(node, static_cast<int>(node.params().integer("repeat"))) {}

  /// A round's steps are drawn for every place that a walk can have reached, since whole rows are drawn as vectors.
  void process(Job& job) const override {
    const Region &out = job.output().region, &in = job.input().region;
    const auto moves = scratch_of<Move>(job, out.pixels()), steps = scratch_of<Move>(job, in.pixels());
    const auto numbers = scratch_of<std::uint32_t>(job, in.width);
    const auto halves = scratch_of<std::uint16_t>(job, 2 * in.width);
    for (int n = 0; n < repeat_; ++n) {
      const Region field = within_reach(out, reach_of(n));
      for (std::int64_t y = 0; y < field.height; ++y) {
        const auto row = numbers.first(field.width);
        draw({field.x, field.y + y, field.z}, n, halves, row);
        Move* to = &(n == 0 ? moves : steps)[y * field.width];
        vectorised(job.simd(), [=, last_picked = last_picked_]<class>() {
          for (std::size_t i = 0; i < row.size(); ++i) to[i] = step_for(row[i], last_picked);
        });
      }
      if (n > 0) advance(moves, out.width, &steps[n * field.width + n], field.width);
    }
    for (std::int64_t y = 0; y < out.height; ++y) copy_row(job, out.y + y, &moves[y * out.width]);
  }

  void cl_process(ClJob& job) const override { launch(job, "noise_walk", Slurs ? 1 : 0, last_picked_, repeat_); }

private:
  Walk(const Expansion& node, int repeat)
      : Scatter(node, reach_of(repeat), 10.0 * repeat),
        last_picked_(last_picked_of(node.params().number("pct-random"))),
        repeat_(repeat) {}

  static Region reach_of(int steps) { return {-steps, -steps, 0, 2 * steps + 1, Slurs ? steps + 1 : 2 * steps + 1}; }

  /// The largest 16-bit number that GEGL's test lets through. It rounds otherwise here than in noise-hurl.
  static std::uint32_t last_picked_of(double percent) {
    std::uint32_t last = std::min(static_cast<std::uint32_t>(percent * 655.35) + 1, 65535U);
    while (static_cast<float>(100.0 * last / 65535) > percent) --last;
    return last;
  }

  static Move step_for(std::uint32_t number, std::uint32_t last_picked) {
    const int picked = (number & 0xffffU) <= last_picked ? 1 : 0;
    const auto choice = static_cast<int>(number % (Slurs ? 10 : 9));
    const int x = Slurs ? static_cast<int>(choice == 9) - static_cast<int>(choice == 0) : choice % 3 - 1;
    const int y = Slurs ? -1 : choice / 3 - 1;
    return {static_cast<std::int16_t>(x * picked), static_cast<std::int16_t>(y * picked)};
  }

  /// `steps` points at the step that stands where the first pixel does.
  static void advance(std::span<Move> moves, std::int64_t width, const Move* steps, std::int64_t steps_width) {
    for (Move* row = moves.data(); row != moves.data() + moves.size(); row += width, steps += steps_width) {
      for (std::int64_t i = 0; i < width; ++i) {
        const Move step = steps[i + row[i].x + row[i].y * steps_width];
        row[i] = {static_cast<std::int16_t>(row[i].x + step.x), static_cast<std::int16_t>(row[i].y + step.y)};
      }
    }
  }

  std::uint32_t last_picked_;
  int repeat_;
};

struct NoisePick final : Walk<false> {
  static constexpr OpInfo info{
      .name = "noise-pick", .summary = "Replaces a share of the pixels with a random neighbour.", .tolerance = 0};
  using Walk::Walk;
};

struct NoiseSlur final : Walk<true> {
  static constexpr OpInfo info{.name = "noise-slur",
                               .summary = "Replaces a share of the pixels with one above, as if the picture ran.",
                               .tolerance = 0};
  using Walk::Walk;
};

/// The sine and cosine of the angle that GEGL makes of each 16-bit number, times 2^30. They are odd, so that a
/// product that falls just short of a whole number is rounded down as it is in doubles.
const std::vector<std::array<std::int32_t, 2>>& spread_directions() {
  static const auto directions = [] {
    constexpr float pi = std::numbers::pi_v<float>;
    const auto fixed = [](double number) { return static_cast<std::int32_t>(std::floor(number * 0x1p30)) | 1; };
    std::vector<std::array<std::int32_t, 2>> table(65536);
    for (std::size_t bits = 0; bits < table.size(); ++bits) {
      const float turned = static_cast<float>(bits) / 65535 * (2 * pi);
      const double angle = turned - pi;
      table[bits] = {fixed(std::sin(angle)), fixed(std::cos(angle))};
    }
    return table;
  }();
  return directions;
}

class NoiseSpread final : public Scatter {
public:
  static constexpr OpInfo info{
      .name = "noise-spread", .summary = "Replaces each pixel with a random one nearby.", .tolerance = 0};
  // clang-format off
  static constexpr Param params[]{
      {.name = "amount-x", .type = ParamType::integer, .initial = 5, .min = 0, .max = 512, .unit = "pixels",
       .example = 12, .doc = "The width of the patch that a pixel comes from. The bounds grow by half of it."},
      {.name = "amount-y", .type = ParamType::integer, .initial = 5, .min = 0, .max = 512, .unit = "pixels",
       .example = 8, .doc = "Its height."},
      seed_param};
  // clang-format on

  explicit NoiseSpread(const Expansion& node)
      : NoiseSpread(node, half_of(node, "amount-x"), half_of(node, "amount-y")) {}

  void process(Job& job) const override {
    const Region& out = job.output().region;
    const auto moves = scratch_of<Move>(job, out.width);
    const auto halves = scratch_of<std::uint16_t>(job, 2 * out.width);
    std::array<std::span<std::uint32_t>, 3> numbers;
    for (auto& row : numbers) row = scratch_of<std::uint32_t>(job, out.width);
    for (std::int64_t y = out.y; y < out.bottom(); ++y) {
      for (int n = 0; n < 3; ++n) draw({out.x, y, out.z}, n, halves, numbers.at(n));
      vectorised(job.simd(), [=, x = reach_x_, y = reach_y_, directions = spread_directions().data()]<class>() {
        for (std::size_t i = 0; i < moves.size(); ++i) {
          const std::array<std::int32_t, 2>& direction = directions[numbers[2][i] & 0xffffU];
          moves[i] = {distance_for(numbers[0][i], x, direction[0]), distance_for(numbers[1][i], y, direction[1])};
        }
      });
      copy_row(job, y, moves.data());
    }
  }

  void cl_process(ClJob& job) const override {
    launch(job, "noise_spread", reach_x_, reach_y_, job.table(std::as_bytes(std::span{spread_directions()})));
  }

private:
  NoiseSpread(const Expansion& node, int reach_x, int reach_y)
      : Scatter(node, Region{.width = 1, .height = 1}.grown(reach_x, reach_y), 30),
        reach_x_(reach_x),
        reach_y_(reach_y) {}

  static int half_of(const Expansion& node, const char* amount) {
    return static_cast<int>(node.params().integer(amount) + 1) / 2;
  }

  static std::int16_t distance_for(std::uint32_t number, int reach, std::int32_t share) {
    const std::int64_t length = static_cast<std::int64_t>(number % (2 * reach + 1)) - reach;
    return static_cast<std::int16_t>(length * share >> 30);
  }

  int reach_x_, reach_y_;
};

const RegisterOp<NoisePick> noise_pick;
const RegisterOp<NoiseSlur> noise_slur;
const RegisterOp<NoiseSpread> noise_spread;

}  // namespace
}  // namespace kiln
