#include "kernels/noise_rgb.hpp"
#include "ops/colour/models.hpp"
#include "ops/noise/gegl_random.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/engine/random.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace kiln {
namespace {

// Gaussian numbers come from Kinderman and Monahan's ratio of uniforms. Of two 16-bit numbers, let p be twice the
// first less 65535, and q the second. Then z = p / q sqrt(2 / e) is a deviate if z^2 <= -4 ln(q / 65535).

/// The greatest |p| that passes for each q, so that every device decides alike.
const std::vector<std::uint16_t>& widest_accepted() {
  static const auto widest = [] {
    std::vector<std::uint16_t> table(65536);
    for (std::size_t q = 1; q < table.size(); ++q) {
      const auto number = static_cast<double>(q);
      table[q] = static_cast<std::uint16_t>(number * std::sqrt(-2 * std::numbers::e * std::log(number / 65535)));
    }
    return table;
  }();
  return widest;
}

/// Draws the ratios p / q for a short run of pixels. Each pixel reads its own numbers, by a counter from 0.
class Deviates {
public:
  static constexpr std::uint32_t longest_run = 512, most_per_pixel = 4;

  explicit Deviates(const GeglRandom& random) : random_(random) {}

  void start(std::int32_t x, std::int32_t y, std::uint32_t pixels) { x_ = x, y_ = y, pixels_ = pixels, drawn_ = 0; }

  /// Uniform ones, for which q is 65535. The result has `most_per_pixel` floats for each pixel.
  const float* uniform(std::uint32_t each) {
    const std::uint16_t* numbers = draw(each);
    for (std::size_t n = 0; n < each; ++n) {
      for (std::size_t i = 0; i < pixels_; ++i) {
        ratios_[i * most_per_pixel + n] = static_cast<float>(2 * numbers[n * longest_run + i] - 65535) / 65535;
      }
    }
    return ratios_.data();
  }

  /// A quarter of the tries fail. No branch depends on which, and a pixel leaves the list once it has enough.
  const float* gaussian(std::uint32_t each) {
    const std::uint16_t* widest = widest_accepted().data();
    for (std::uint32_t i = 0; i < pixels_; ++i) waiting_[i] = {i, i * most_per_pixel};
    for (std::size_t count = pixels_; count > 0;) {
      const std::uint16_t* numbers = draw(2);
      std::size_t kept = 0;
      for (const Search& search : std::span{waiting_}.first(count)) {
        const int p = 2 * numbers[search.number] - 65535;
        std::uint32_t divisor = search.number + longest_run;
        for (; numbers[divisor] == 0; divisor += longest_run) [[unlikely]] {
            numbers = draw(1);
          }
        const int q = numbers[divisor];
        ratios_[search.ratio] = static_cast<float>(p) / static_cast<float>(q);
        const std::uint32_t passed = std::abs(p) <= widest[q] ? 1 : 0, found = search.ratio % most_per_pixel + passed;
        waiting_[kept] = {divisor + longest_run, search.ratio + passed};
        kept += found < each ? 1 : 0;
      }
      count = kept;
    }
    return ratios_.data();
  }

private:
  /// The indices of a pixel's next number, and of the ratio that it seeks.
  struct Search {
    std::uint32_t number, ratio;
  };

  /// Draws some more numbers for each pixel, and returns all that were drawn.
  const std::uint16_t* draw(std::uint32_t more) {
    numbers_.resize(std::max(numbers_.size(), std::size_t{drawn_ + more} * longest_run));
    for (; more > 0; --more, ++drawn_) {
      random_.fill_row(x_, y_, drawn_, std::span{numbers_}.subspan(std::size_t{drawn_} * longest_run, pixels_));
    }
    return numbers_.data();
  }

  const GeglRandom& random_;
  std::int32_t x_ = 0, y_ = 0;
  std::uint32_t pixels_ = 0, drawn_ = 0;
  /// By counter, and then by pixel.
  std::vector<std::uint16_t> numbers_;
  std::array<Search, longest_run> waiting_{};
  std::array<float, std::size_t{longest_run} * most_per_pixel> ratios_{};
};

class AddNoise final : public AreaOp {
public:
  AddNoise(const Params& params, Reading input) : input_(std::move(input)), random_(seed_of(params), 0) {
    const Format& format = input_.format;
    const bool independent = params.boolean("independent"), gaussian = params.boolean("gaussian");
    settings_.gaussian = gaussian ? 1 : 0;
    settings_.correlated = params.boolean("correlated") ? 1 : 0;
    settings_.height = input_.wire.bounds().height;
    if (format.is_data()) {
      settings_.most = std::numeric_limits<float>::infinity();
      settings_.least = -settings_.most;
    }
    constexpr std::array names{"red", "green", "blue", "alpha"};
    for (int c = 0; c < format.channels(); ++c) {
      const bool is_alpha = c == format.colours;
      const int named = is_alpha ? 3 : independent ? c : 0;
      settings_.headroom.at(c) = is_alpha ? 0 : 2;
      settings_.amounts.at(c) =
          static_cast<float>(params.number(names.at(named)) * (gaussian ? std::sqrt(2 / std::numbers::e) : 1));
      settings_.deviate_of.at(c) = independent ? named : static_cast<int>(is_alpha);
      if (settings_.amounts.at(c) != 0) settings_.deviates = settings_.deviate_of.at(c) + 1;
    }
  }

  AreaLayout layout() const override {
    return {.inputs = {input_},
            .outputs = {{input_.wire.bounds(), input_.format, input_.wire.metadata()}},
            .work = settings_.gaussian != 0 ? 100.0 : 20.0};
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    const Region& region = out.region;
    const auto deviates = std::make_unique<Deviates>(random_);
    float* changes = job.scratch(std::size_t{Deviates::longest_run} * out.channels).data();
    const std::span headroom = job.scratch(std::size_t{Deviates::longest_run} * out.channels);
    for (std::size_t i = 0; i < headroom.size(); ++i) headroom[i] = settings_.headroom[i % out.channels];
    for (std::int64_t y = region.y; y < region.bottom(); ++y) {
      for (std::int64_t x = region.x; x < region.right(); x += Deviates::longest_run) {
        const auto pixels = std::min<std::size_t>(Deviates::longest_run, region.right() - x);
        // A volume counts as its slices stacked.
        deviates->start(static_cast<std::int32_t>(x), static_cast<std::int32_t>(y + settings_.height * region.z),
                        pixels);
        const float* ratios =
            settings_.gaussian != 0 ? deviates->gaussian(settings_.deviates) : deviates->uniform(settings_.deviates);
        for (int c = 0; c < out.channels; ++c) {
          const float amount = settings_.amounts.at(c);
          const int which = settings_.deviate_of.at(c);
          for (std::size_t i = 0; i < pixels; ++i)
            changes[i * out.channels + c] = ratios[i * Deviates::most_per_pixel + which] * amount;
        }
        apply(job.simd(), changes, headroom.data(), job.input().at(x, y), out.at(x, y), pixels * out.channels);
      }
    }
  }

  void cl_process(ClJob& job) const override {
    static const std::string source = with_random_numbers(kernels::noise_rgb);
    const Region out = job.region();
    job.launch({.source = source, .kernel = "noise_rgb", .items = {out.width, out.height, out.depth}},
               {random_.parts(), std::array{random_.steps_for(1), random_.steps_for(2)},
                job.table(std::as_bytes(random_.entries())), settings_,
                job.table(std::as_bytes(std::span{widest_accepted()}))});
  }

private:
  /// The kernel has the same fields.
  struct Settings {
    /// For each channel, which of the pixel's ratios it takes, and times what.
    std::array<float, 4> amounts{};
    /// For each channel, how many times its excess over `most` a value may end above that. It is 0 for alpha.
    std::array<float, 4> headroom{};
    std::array<std::int32_t, 4> deviate_of{};
    std::int32_t deviates = 1, gaussian = 0, correlated = 0;
    float least = 0, most = 1;
    std::uint32_t height = 0;
  };

  void apply(Simd simd, const float* changes, const float* headroom, const float* in, float* out,
             std::size_t samples) const {
    vectorised(simd, [=, given = settings_]<class F>() {
      for_each_vector<F>(samples, [&](std::size_t i, std::size_t n) {
        const F value = F::load(in + i, n), change = F::load(changes + i, n);
        const F noisy = value + change * (given.correlated != 0 ? value : F{0.5f});
        const F ceiling = given.most + F::load(headroom + i, n) * max(value - given.most, 0);
        where(change == 0, value, clamp(noisy, given.least, ceiling)).store(out + i, n);
      });
    });
  }

  Reading input_;
  GeglRandom random_;
  Settings settings_;
};

constexpr Param amount_param(const char* name, double initial, double example, const char* doc) {
  return {.name = name, .initial = initial, .min = 0, .max = 1, .example = example, .doc = doc};
}

struct NoiseRgb {
  static constexpr OpInfo info{
      .name = "noise-rgb", .summary = "Adds grain. A colour within 0 and 1 stays within them.", .unit_range = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "correlated", .type = ParamType::boolean, .initial = false, .doc = "The noise grows with the value."},
      {.name = "independent", .type = ParamType::boolean, .initial = true,
       .doc = "Each colour channel has noise of its own. Otherwise all have that of red."},
      {.name = "linear", .type = ParamType::boolean, .initial = true,
       .doc = "Adds to linear light, not to encoded values."},
      {.name = "gaussian", .type = ParamType::boolean, .initial = true, .doc = "The noise is Gaussian, not uniform."},
      amount_param("red", 0.2, 0.3, "For red: twice the standard deviation, or the width of the uniform range."),
      amount_param("green", 0.2, 0.1, "The same for green."),
      amount_param("blue", 0.2, 0.4, "The same for blue."),
      amount_param("alpha", 0, 0.1, "The same for alpha."),
      seed_param};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const Wire& input = node.input();
    Format linear = input.format().working(Light::linear, Alpha::straight);
    if (!linear.is_data() && given.boolean("independent")) linear.colours = 3;
    if (!linear.is_data() && given.number("alpha") > 0) linear.alpha = Alpha::straight;
    if (linear.is_data() || given.boolean("linear")) return node.add_area<AddNoise>(given, Reading{input, linear});
    const Wire noisy = node.add_area<AddNoise>(given, Reading{input, colour::with_srgb_curve(linear)});
    return node.add_copy(noisy, linear, input.bounds());
  }
};

const RegisterOp<NoiseRgb> noise_rgb;

}  // namespace
}  // namespace kiln
