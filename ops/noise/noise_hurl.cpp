#include "kernels/noise_hurl.hpp"
#include "ops/noise/gegl_random.hpp"
#include "ops/noise/hurl_loop.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/random.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// A pixel has a counter for its pick, and the next three for its colours.
constexpr std::uint32_t counters_per_pixel = 4;

/// The largest of the 65536 random numbers that GEGL's test in floats lets through. An integer decides alike
/// everywhere.
std::int32_t last_picked_at(double percent) {
  const auto is_picked = [&](std::int32_t bits) { return 100 * (static_cast<float>(bits) / 65535) <= percent; };
  std::int32_t last = std::min(static_cast<std::int32_t>(percent * 655.35) + 1, 65535);
  while (!is_picked(last)) --last;
  return last;
}

class NoiseHurl final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "noise-hurl",
                               .summary = "Gives a share of the pixels random colours.",
                               .tolerance = 0,
                               .unit_range = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "pct-random", .initial = 50, .min = 0, .max = 100, .unit = "%", .example = 5,
       .doc = "The chance that a pixel is picked in one round."},
      {.name = "repeat", .type = ParamType::integer, .initial = 1, .min = 1, .max = 100, .example = 3,
       .doc = "The number of rounds."},
      seed_param};
  // clang-format on

  explicit NoiseHurl(const Expansion& node)
      : input_{node.input(), node.input().format().working(Light::encoded, Alpha::straight)},
        random_(seed_of(node.params()), counters_per_pixel),
        last_picked_(last_picked_at(node.params().number("pct-random"))),
        repeat_(static_cast<std::int32_t>(node.params().integer("repeat"))),
        width_(node.input().bounds().width),
        height_(node.input().bounds().height),
        n_per_repeat_(counters_per_pixel * width_ * height_ * node.input().bounds().depth) {
    if (!node.input().bounds().bounded()) throw Error("its input is unbounded: crop it first");
  }

  AreaLayout layout() const override {
    return {.inputs = {input_},
            .outputs = {{input_.wire.bounds(), input_.format, input_.wire.metadata()}},
            .work = 12.0 * repeat_};
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    const HurlLoop hurl = hurl_loop(job.simd(), out.channels);
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      for (std::int64_t x = out.region.x; x < out.region.right(); x += run_length) {
        const auto count = static_cast<std::size_t>(std::min(run_length, out.region.right() - x));
        // A volume counts as its slices stacked.
        const auto row = static_cast<std::int32_t>(y + height_ * out.region.z);
        hurl_run(hurl, static_cast<std::int32_t>(x), row, job.input().at(x, y), out.at(x, y), count);
      }
    }
  }

  void cl_process(ClJob& job) const override {
    static const std::string source = with_random_numbers(kernels::noise_hurl);
    constexpr int rows_per_item = 4;  // with 1 an H100 takes a tenth longer
    const Region out = job.region();
    std::array<std::array<std::uint32_t, 3>, 4> steps{};
    for (int c = 0; c < input_.format.colours; ++c) steps.at(c) = random_.steps_for(counter_of(c));
    job.launch({.source = source,
                .kernel = "noise_hurl",
                .defines = {{"COLOURS", input_.format.colours}, {"ROWS", rows_per_item}},
                .items = {out.width, divide_up(out.height, rows_per_item), out.depth}},
               {random_.parts(), steps, job.table(std::as_bytes(random_.entries())), last_picked_, repeat_, width_,
                height_, n_per_repeat_});
  }

private:
  static constexpr std::int64_t run_length = 1024;

  /// How far a channel's counter is past that of the pick. Grey takes the place of blue.
  std::int32_t counter_of(int channel) const { return input_.format.colours == 1 ? 3 : channel + 1; }

  /// The last round that picks a pixel gives its colour.
  void hurl_run(HurlLoop hurl, std::int32_t x, std::int32_t row, const float* in, float* out, std::size_t count) const {
    const int colours = input_.format.colours;
    std::array<std::array<std::uint16_t, run_length>, 5> numbers;
    HurlRun run{numbers[0].data(), last_picked_};
    for (int c = 0; c < colours; ++c) run.values.at(c) = numbers.at(c + 1).data();

    std::uint32_t n = counters_per_pixel * (x + width_ * row);
    for (int round = 0; round < repeat_; ++round, n += n_per_repeat_) {
      random_.fill_row(x, row, n, {numbers[0].data(), count});
      for (int c = 0; c < colours; ++c) random_.fill_row(x, row, n + counter_of(c), {numbers.at(c + 1).data(), count});
      hurl(run, round == 0 ? in : out, out, count);
    }
  }

  Reading input_;
  GeglRandom random_;
  std::int32_t last_picked_, repeat_;
  // Counters wrap at 32 bits, as GEGL's do.
  std::uint32_t width_, height_, n_per_repeat_;
};

const RegisterOp<NoiseHurl> noise_hurl;

}  // namespace
}  // namespace kiln
