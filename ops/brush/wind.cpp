#include "kernels/wind.hpp"

#include "ops/noise/gegl_random.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/random.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>

namespace kiln::brush {
namespace {

enum class WindStyle : std::uint8_t { wind, blast };
enum class Direction : std::uint8_t { left, right, top, bottom };
enum class Contrast : std::uint8_t { both, leading, trailing };

/// A line that is blasted may spare the next one or two, so each line depends on all before it. That chain starts
/// afresh in each block of this many lines.
constexpr std::int64_t lines_per_block = 64;

/// A pixel in a line. The channels that the image lacks are 0.
using LinePixel = Lanes<4>;

/// The random numbers of one line.
class LineRandom {
public:
  /// The counters from 0 up to this have a number for each place in the line.
  static constexpr std::size_t counters = 3;

  LineRandom(const GeglRandom& low, const GeglRandom& high, std::size_t length)
      : low_(low), high_(high), length_(length), halves_(2 * counters * length) {}

  void start_at(std::int32_t x, std::int32_t y) {
    for (std::size_t n = 0; n < counters; ++n) {
      low_.fill_row(x, y, n, std::span{halves_}.subspan(2 * n * length_, length_));
      high_.fill_row(x, y, n, std::span{halves_}.subspan((2 * n + 1) * length_, length_));
    }
    x_ = x;
    y_ = y;
  }

  std::uint32_t low_bits(std::size_t place, std::size_t n) const { return halves_[2 * n * length_ + place]; }
  std::uint32_t bits(std::size_t place, std::size_t n) const {
    return low_bits(place, n) | std::uint32_t{halves_[(2 * n + 1) * length_ + place]} << 16U;
  }

  /// How many lines to spare after this one, if any.
  int gap() const {
    constexpr std::uint32_t counter = 4;
    std::uint16_t number = 0;
    low_.fill_row(x_, y_, counter, {&number, 1});
    return 1 + number % 2;
  }

private:
  const GeglRandom &low_, &high_;
  std::size_t length_;
  std::int32_t x_ = 0, y_ = 0;
  std::vector<std::uint16_t> halves_;
};

/// Works along whole rows or columns, from the side that the wind comes from. kernels/wind.cl does the same.
class Wind final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "wind",
                               .summary = "Drags colour from the edges in the picture into streaks of random lengths.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "style", .type = ParamType::choice, .initial = "wind", .choices = "wind blast",
       .doc = "The streaks of wind fade out. Those of blast are flat, and some lines between them are spared."},
      {.name = "direction", .type = ParamType::choice, .initial = "left", .choices = "left right top bottom",
       .doc = "The side that the streaks run towards."},
      {.name = "edge", .type = ParamType::choice, .initial = "leading", .choices = "both leading trailing",
       .doc = "Light colours streak over dark ones at a leading edge, and dark over light at a trailing one."},
      {.name = "threshold", .type = ParamType::integer, .initial = 10, .min = 0, .max = 50, .example = 31,
       .doc = "The contrast that starts a streak, in fiftieths, summed over red, green, blue and alpha."},
      {.name = "strength", .type = ParamType::integer, .initial = 10, .min = 1, .max = 100, .unit = "pixels",
       .example = 3, .doc = "The usual length of a streak. Some are up to four times as long."},
      seed_param};
  // clang-format on

  static Wire expand(Expansion& node) {
    if (node.input().bounds().empty()) return node.input();
    if (!node.input().bounds().bounded()) throw Error("the input is unbounded: crop it first");
    require_colour(node.input());
    return node.add_area<Wind>(node.input(), node.params());
  }

  Wind(const Wire& input, const Params& given)
      : input_{input, input.format().working(Light::linear, Alpha::straight)},
        blasts_(given.choice<WindStyle>("style") == WindStyle::blast),
        direction_(given.choice<Direction>("direction")),
        contrast_(given.choice<Contrast>("edge")),
        threshold_(static_cast<float>(given.integer("threshold")) / 50),
        strength_(static_cast<int>(given.integer("strength"))),
        first_weight_(input_.format.colours == 1 ? 3 : 1),
        low_(seed_of(given), 0),
        high_(seed_of(given), 0, GeglRandom::Half::high) {}

  AreaLayout layout() const override {
    const Region& bounds = input_.wire.bounds();
    AreaLayout layout{.inputs = {input_},
                      .outputs = {{bounds, input_.format, input_.wire.metadata()}},
                      .work = blasts_ ? 6.0 : 6.0 + 2 * strength_,
                      .device_scratch_bytes = sizeof(LinePixel) + sizeof(std::int32_t)};
    layout.uncut.at(along()) = true;
    if (blasts_) {
      layout.block = {bounds.width, bounds.height, 1};
      layout.block.at(across()) = lines_per_block;
    }
    return layout;
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    const Axes whole = axes_of(input_.wire.bounds());
    Axes needed = axes_of(output);
    needed.at(along()) = whole.at(along());
    Interval& lines = needed.at(across());
    if (blasts_) lines = Interval::between(lines.start - place_in_block(lines.start), lines.end());
    return region_of(needed);
  }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    const Interval lines = axes_of(in.region).at(across());
    std::vector<LinePixel> pixels(axes_of(in.region).at(along()).length);
    LineRandom random{low_, high_, pixels.size()};
    int spared = 0;
    for (std::int64_t line = lines.start; line < lines.end(); ++line) {
      throw_if_cancelled();
      copy_line(in, line, pixels,
                [](const float* from, LinePixel& to, auto count) { to = LinePixel::load(from, count); });
      if (place_in_block(line) == 0) spared = 0;
      if (spared > 0) {
        --spared;
      } else {
        // A volume counts as its slices stacked.
        random.start_at(static_cast<std::int32_t>(is_level() ? in.region.x : line),
                        static_cast<std::int32_t>(line + input_.wire.bounds().height * in.region.z));
        if (blasts_) spared = blast(pixels, random);
        if (!blasts_) blow(pixels, random);
      }
      if (line < axes_of(out.region).at(across()).start) continue;
      copy_line(out, line, pixels, [](float* to, const LinePixel& from, auto count) { from.store(to, count); });
    }
  }

  void cl_process(ClJob& job) const override {
    static const std::string source = with_random_numbers(kernels::wind);
    const Region out = job.region(), in = needs(0, out);
    const Interval places = axes_of(in).at(along()), lines = axes_of(in).at(across());
    const std::array<std::int32_t, 7> grid{is_level() ? 1 : 0,
                                           is_backwards() ? 1 : 0,
                                           static_cast<std::int32_t>(places.start),
                                           static_cast<std::int32_t>(places.length),
                                           static_cast<std::int32_t>(lines.start),
                                           static_cast<std::int32_t>(lines.length),
                                           static_cast<std::int32_t>(input_.wire.bounds().height)};
    const ClBuffer pixels = job.scratch(in.pixels() * sizeof(LinePixel));
    const ClBuffer gaps = job.scratch(lines.length * in.depth * sizeof(std::int32_t));
    const auto launch_of = [&](std::string_view kernel, const std::array<std::int64_t, 3>& items) {
      return ClLaunch{
          .source = source, .kernel = kernel, .defines = {{"LINES_PER_BLOCK", lines_per_block}}, .items = items};
    };
    job.launch(launch_of("gather_lines", {lines.length, places.length, in.depth}), {grid, pixels});
    job.launch(launch_of("streak_lines", {lines.length, 1, in.depth}),
               {grid, pixels, gaps, low_.parts(), job.table(std::as_bytes(low_.entries())),
                job.table(std::as_bytes(high_.entries())), blasts_ ? 1 : 0, static_cast<int>(contrast_), threshold_,
                strength_});
    job.launch(launch_of("scatter_lines", {lines.length, places.length, in.depth}),
               {grid, pixels, gaps, blasts_ ? 1 : 0});
  }

private:
  bool is_level() const { return direction_ == Direction::left || direction_ == Direction::right; }
  bool is_backwards() const { return direction_ == Direction::left || direction_ == Direction::top; }
  std::size_t along() const { return is_level() ? 0 : 1; }
  std::size_t across() const { return 1 - along(); }

  std::int64_t place_in_block(std::int64_t line) const {
    return (line - axes_of(input_.wire.bounds()).at(across()).start) % lines_per_block;
  }

  /// Calls `copy(samples, pixel, channels)` for each pixel of a line, with the number of channels as a constant.
  template <class Float, class Copy>
  void copy_line(const BasicFloats<Float>& image, std::int64_t line, std::span<LinePixel> pixels, Copy copy) const {
    Float* const start = is_level() ? image.row(line) : image.at(line, image.region.y);
    const std::ptrdiff_t stride = is_level() ? image.channels : image.row_stride, last = std::ssize(pixels) - 1;
    Float* const first = is_backwards() ? start + last * stride : start;
    const std::ptrdiff_t step = is_backwards() ? -stride : stride;
    const auto run = [&](auto channels) {
      for (std::ptrdiff_t i = 0; i <= last; ++i) copy(first + i * step, pixels[i], channels);
    };
    if (image.channels == 1) run(std::integral_constant<std::size_t, 1>{});
    if (image.channels == 2) run(std::integral_constant<std::size_t, 2>{});
    if (image.channels == 3) run(std::integral_constant<std::size_t, 3>{});
    if (image.channels == 4) run(std::integral_constant<std::size_t, 4>{});
  }

  bool is_edge(const LinePixel& before, const LinePixel& after, Contrast contrast) const {
    std::array<float, 4> drop{};
    (contrast == Contrast::both ? abs(before - after) : before - after).store(drop.data());
    const float sum = first_weight_ * drop[0] + drop[1] + drop[2] + drop[3];
    return (contrast == Contrast::trailing ? -sum : sum) > threshold_;
  }

  /// Starts a streak at each edge, whose colour fades from that before the edge towards what it passes over.
  void blow(std::span<LinePixel> pixels, const LineRandom& random) const {
    constexpr std::size_t edge_width = 3;
    for (std::size_t start = 0; start + edge_width < pixels.size(); ++start) {
      if (!is_edge(pixels[start], pixels[start + edge_width], contrast_)) continue;
      const std::uint32_t longest = random.bits(start, 0) % 3 == 0 ? 4 * strength_ : strength_;
      auto remaining = static_cast<int>(1 + longest * random.low_bits(start, 1) / 65535);
      LinePixel colour = pixels[start];
      // The steps shrink evenly to nothing, and together they lead to the target.
      const auto unit_step_to = [&](const LinePixel& target) {
        return (target - colour) * (2 / static_cast<float>(remaining * remaining + remaining));
      };
      LinePixel unit_step = unit_step_to(pixels[start + edge_width]);
      for (std::size_t i = start + edge_width; remaining > 0 && i + edge_width < pixels.size(); ++i, --remaining) {
        colour = colour + unit_step * static_cast<float>(remaining);
        pixels[i] = (colour * 2 + pixels[i]) * (1.0f / 3);
        if (is_edge(pixels[i], pixels[i + edge_width], Contrast::both))
          unit_step = unit_step_to(pixels[i + edge_width]);
      }
    }
  }

  /// Repeats the pixel before each edge. Returns the number of lines to spare after this one.
  int blast(std::span<LinePixel> pixels, const LineRandom& random) const {
    constexpr std::array<std::uint32_t, 10> most_multiples{4, 4, 4, 4, 3, 3, 2, 2, 2, 2};
    bool leaves_gap = false;
    for (std::size_t start = 0, step = 0; start + 1 < pixels.size(); ++step) {
      std::size_t end = start + 1;
      if (is_edge(pixels[start], pixels[end], contrast_)) {
        const std::size_t multiple = 1 + random.bits(step, 1) % most_multiples.at(random.bits(step, 0) % 10);
        end = std::min(start + strength_ * multiple, pixels.size() - 1);
        std::fill(&pixels[start + 1], &pixels[end], pixels[start]);
        leaves_gap = leaves_gap || random.bits(step, 2) % 10 > 7;
      }
      start = end;
    }
    return leaves_gap ? random.gap() : 0;
  }

  Reading input_;
  bool blasts_;
  Direction direction_;
  Contrast contrast_;
  float threshold_;
  int strength_;
  /// Grey stands for red, green and blue.
  float first_weight_;
  GeglRandom low_, high_;
};

const RegisterOp<Wind> wind;

}  // namespace
}  // namespace kiln::brush
