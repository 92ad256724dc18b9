// The samplers of sampling.hpp, compiled for each SIMD level and traced for OpenCL.

#include "engine/shapes/arguments.hpp"
#include "engine/shapes/sampling.hpp"

#include <fmt/format.h>

#include <limits>
#include <map>
#include <mutex>

namespace kiln {
namespace {

using detail::Traced;

/// The pixels around a place that differs for each lane of a vector.
template <class F, class Pixel>
class GatheredTaps {
  using Floats = typename detail::Vectors<F::count>::Floats;

public:
  GatheredTaps(const ConstFloats& image, const Int<F>& x, const Int<F>& y, const Int<F>& z)
      : across_(image.channels), down_(image.row_stride), further_(image.slice_stride) {
    // Vectors find the offsets much sooner, but have only 32 bits.
    const std::int64_t extent = image.region.height * std::abs(down_) + (image.region.depth - 1) * std::abs(further_);
    const Int<F> offset = x * across_ + y * down_ + z * further_;
    if (extent <= std::numeric_limits<std::int32_t>::max()) [[likely]] {
      for (std::size_t lane = 0; lane < F::count; ++lane) middles_[lane] = image.data + offset.lane(lane);
    } else {
      for (std::size_t lane = 0; lane < F::count; ++lane)
        middles_[lane] = image.data + x.lane(lane) * across_ + y.lane(lane) * down_ + z.lane(lane) * further_;
    }
  }

  Pixel unsorted(const Index<F>& dx, const Index<F>& dy, const Index<F>& dz) const {
    const std::ptrdiff_t offset = dx.whole() * across_ + dy.whole() * down_ + dz.whole() * further_;
    return gathered([&](std::size_t lane) { return middles_[lane] + offset; });
  }
  Pixel operator()(const Index<F>& dx, const Index<F>& dy, const Index<F>& dz) const {
    return sorted(unsorted(dx, dy, dz));
  }

  auto mirrored(const Int<F>& x_sign, const Int<F>& y_sign) const {
    std::array<std::ptrdiff_t, F::count> across, down;
    for (std::size_t lane = 0; lane < F::count; ++lane) {
      across[lane] = x_sign.lane(lane) * across_;
      down[lane] = y_sign.lane(lane) * down_;
    }
    return [middles = middles_, across, down](int dx, int dy) {
      return sorted(gathered([&](std::size_t lane) { return middles[lane] + dy * down[lane] + dx * across[lane]; }));
    };
  }

  /// Transposes whole pixels into channels.
  static Pixel sorted(const Pixel& pixels) {
    if constexpr (std::is_same_v<Pixel, F>) {
      return pixels;
    } else {
      const F rg01 = shuffled<0, 4, 1, 5>(pixels.r, pixels.g), rg23 = shuffled<0, 4, 1, 5>(pixels.b, pixels.a);
      const F ba01 = shuffled<2, 6, 3, 7>(pixels.r, pixels.g), ba23 = shuffled<2, 6, 3, 7>(pixels.b, pixels.a);
      return {shuffled<0, 1, 4, 5>(rg01, rg23), shuffled<2, 3, 6, 7>(rg01, rg23), shuffled<0, 1, 4, 5>(ba01, ba23),
              shuffled<2, 3, 6, 7>(ba01, ba23)};
    }
  }

  /// Gives each float of unsorted pixels the weight of its lane.
  static Pixel spread(const F& weight) {
    if constexpr (std::is_same_v<Pixel, F>) {
      return weight;
    } else {
      return {shuffled<0, 0, 0, 0>(weight, weight), shuffled<1, 1, 1, 1>(weight, weight),
              shuffled<2, 2, 2, 2>(weight, weight), shuffled<3, 3, 3, 3>(weight, weight)};
    }
  }

private:
  /// The pixel at `address(lane)` for each lane, unsorted.
  template <class Address>
  static Pixel gathered(const Address& address) {
    if constexpr (std::is_same_v<Pixel, F>) {
      Floats samples{};
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < F::count; ++lane) samples[lane] = *address(lane);
      return F{samples};
    } else {
      // One load takes four floats of a pixel, however many channels it has.
      return {F{every_fourth<F::count>(0, address)}, F{every_fourth<F::count>(1, address)},
              F{every_fourth<F::count>(2, address)}, F{every_fourth<F::count>(3, address)}};
    }
  }

  /// The pixels of the lanes `first`, `first + 4` and so on, side by side.
  template <int Count, class Address>
  static typename detail::Vectors<Count>::Floats every_fourth(std::size_t first, const Address& address) {
    if constexpr (Count == 4) {
      typename detail::Vectors<Count>::Floats pixel;
      std::memcpy(&pixel, address(first), sizeof pixel);
      return pixel;
    } else {
      const auto low = every_fourth<Count / 2>(first, address),
                 high = every_fourth<Count / 2>(first + Count / 2, address);
      return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
        return __builtin_shufflevector(low, high, Lane...);
      }
      (std::make_integer_sequence<int, Count>{});
    }
  }

  /// Picks from each group of four lanes in the same way: 0 to 3 name those of `a`, and 4 to 7 those of `b`.
  template <int... Picks>
  static F shuffled(const F& a, const F& b) {
    static constexpr std::array picks{Picks...};
    Floats first, second;
    a.store(reinterpret_cast<float*>(&first));
    b.store(reinterpret_cast<float*>(&second));
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return F{__builtin_shufflevector(first, second,
                                       (Lane / 4 * 4 + picks[Lane % 4] % 4 + picks[Lane % 4] / 4 * int{F::count})...)};
    }
    (std::make_integer_sequence<int, F::count>{});
  }

  std::array<const float*, F::count> middles_;
  std::ptrdiff_t across_, down_, further_;
};

/// The Image of sampling.hpp on the CPU.
template <class F, class PixelType>
struct GatheredImage {
  using Pixel = PixelType;

  static Pixel spread(const F& weight) { return GatheredTaps<F, Pixel>::spread(weight); }
  static Pixel sorted(const Pixel& pixels) { return GatheredTaps<F, Pixel>::sorted(pixels); }

  /// Lanes past the end of a run hold any place, so each is kept within the floats that are there.
  GatheredTaps<F, Pixel> around(const Position<F>& at) const {
    const auto inside = [](const Int<F>& pixel, std::int64_t first, std::int64_t length, int margin) {
      return clamp(pixel - first, margin, length - 1 - margin);
    };
    const Region& held = run.image.region;
    const int reach = run.how.reach();
    return {run.image, inside(origin_x + to_int_in_range(at.x), held.x, held.width - 1, reach),
            inside(origin_y + to_int_in_range(at.y), held.y, held.height, reach),
            run.how.volumetric ? inside(to_int_in_range(at.z), held.z, held.depth, reach) : 0};
  }

  const SampleRun& run;
  Int<F> origin_x, origin_y;
};

/// Samples a run on the CPU.
template <Sampler Kind, bool OneChannel>
struct SampleLoop {
  template <class F>
  static void run(const SampleRun& run, std::size_t count) {
    const SamplingLimits<F> limits{{run.low[0], run.low[1], run.low[2]}, {run.high[0], run.high[1], run.high[2]}};
    for (std::size_t x = 0; x < count; x += F::count) {
      const auto entry = [x](const float* plane) { return F::load(plane + x); };
      const GatheredImage<F, std::conditional_t<OneChannel, F, Rgba<F>>> image{
          run, Int<F>{bits_of(entry(run.origins[0]))}, Int<F>{bits_of(entry(run.origins[1]))}};
      const SamplePlace<F> place{{entry(run.at[0]), entry(run.at[1]), entry(run.at[2])},
                                 {entry(run.across[0]), entry(run.across[1])},
                                 {entry(run.down[0]), entry(run.down[1])}};
      const auto pixel = sample_at<Kind>(image, run.how, place, limits);
      if constexpr (OneChannel) {
        pixel.store(run.results[0] + x);
      } else {
        pixel.r.store(run.results[0] + x);
        pixel.g.store(run.results[1] + x);
        pixel.b.store(run.results[2] + x);
        pixel.a.store(run.results[3] + x);
      }
    }
  }
};

/// The pixels around a place in OpenCL. Each has four channels, and the compiler drops those that are not stored.
struct TracedTaps {
  Rgba<Traced> operator()(const Index<Traced>& dx, const Index<Traced>& dy, const Index<Traced>& dz) const {
    const Int<Traced> column = x + dx.whole(), row = y + dy.whole(), slice = z + dz.whole();
    const detail::TracedVariable pixel{
        detail::trace_statement("float4", "tap({0}, {1}, {2})", {column.term(), row.term(), slice.term()})};
    return {Traced::of("{0}.s0", pixel), Traced::of("{0}.s1", pixel), Traced::of("{0}.s2", pixel),
            Traced::of("{0}.s3", pixel)};
  }

  Rgba<Traced> unsorted(int dx, int dy, int dz) const { return (*this)(dx, dy, dz); }

  auto mirrored(const Int<Traced>& x_sign, const Int<Traced>& y_sign) const {
    return [taps = *this, x_sign, y_sign](int dx, int dy) {
      return taps(Index<Traced>{x_sign * dx}, Index<Traced>{y_sign * dy}, 0);
    };
  }

  Int<Traced> x, y, z;
};

/// The Image of sampling.hpp for OpenCL.
struct TracedImage {
  using Pixel = Rgba<Traced>;

  static Traced spread(const Traced& weight) { return weight; }
  static Pixel sorted(const Pixel& pixel) { return pixel; }
  static TracedTaps around(const Position<Traced>& at) {
    return {to_int_in_range(at.x), to_int_in_range(at.y), to_int_in_range(at.z)};
  }
};

/// The body of a function that returns a float4.
template <Sampler Kind>
std::string traced_sampler(const Sampling& how) {
  detail::start_trace();
  const auto named = [](const std::string& name) { return Traced{detail::trace_operand("float", name)}; };
  const auto in_slice = [&](const std::string& name) {
    return Position<Traced>{named(name + ".x"), named(name + ".y")};
  };
  const auto position = [&](const std::string& name) {
    return Position<Traced>{named(name + ".x"), named(name + ".y"), named(name + ".z")};
  };
  const Rgba<Traced> pixel =
      sample_at<Kind>(TracedImage{}, how, SamplePlace<Traced>{position("at"), in_slice("across"), in_slice("down")},
                      SamplingLimits<Traced>{position("low"), position("high")});
  return detail::finish_trace({pixel.r.term(), pixel.g.term(), pixel.b.term(), pixel.a.term()}).body;
}

/// All that the engine has of one Sampler.
struct SamplerCode {
  using Loop = void (*)(const SampleRun& run, std::size_t count);

  std::array<Loop, simd_levels> for_one_channel, for_several;
  std::string (*trace)(const Sampling& how);
  /// Roughly how many operations one channel takes.
  double work;
  /// The greatest sum of the magnitudes of its weights along one axis.
  double gain;
};

template <Sampler Kind>
constexpr SamplerCode code_for(double work, double gain) {
  return {detail::AtEachLevel<SampleLoop<Kind, true>, SamplerCode::Loop>::all,
          detail::AtEachLevel<SampleLoop<Kind, false>, SamplerCode::Loop>::all, &traced_sampler<Kind>, work, gain};
}

const SamplerCode& code_of(Sampler sampler) {
  static constexpr std::array all{code_for<Sampler::nearest>(4, 1),          code_for<Sampler::linear>(12, 1),
                                  code_for<Sampler::cubic>(60, 13.0 / 12),   code_for<Sampler::nohalo>(450, 1),
                                  code_for<Sampler::lohalo>(450, 41.0 / 36), code_for<Sampler::catmull_rom>(40, 1.25)};
  return all.at(static_cast<std::size_t>(sampler));
}

}  // namespace

double Sampling::work() const {
  // How much an average takes depends on the places, so these are typical figures.
  constexpr double samples_in_grid = 4, work_of_ellipse = 200;
  return code_of(sampler).work * (volumetric ? 3 : 1) * (averages_grid() ? samples_in_grid : 1) +
         (averages_ellipse() ? work_of_ellipse : 0);
}

double Sampling::overshoot_after(double before) const {
  const double gain = std::pow(code_of(sampler).gain, volumetric ? 3 : 2);
  return before * gain + (gain - 1) / 2;
}

SampleRun::SampleRun(Job& job, const Sampling& sampling)
    : how(sampling),
      image(job.input()),
      simd_(job.simd()),
      loop_((how.channels == 1 ? code_of(how.sampler).for_one_channel : code_of(how.sampler).for_several)
                .at(static_cast<std::size_t>(simd_))) {
  for (const std::span<float*> planes : std::initializer_list<std::span<float*>>{at, origins, across, down, results}) {
    for (float*& plane : planes) std::fill_n(plane = plane_of(longest, job), longest, 0.0f);
  }
}

void SampleRun::sample_into(float* pixels, std::size_t count) const {
  sample(count);
  sample_loops(simd_).interleave(results.data(), pixels, how.channels, count);
}

const std::string& sampler_source(const Sampling& how) {
  static std::mutex mutex;
  static std::map<Sampling, std::string> sources;
  const std::scoped_lock lock{mutex};
  std::string& source = sources[how];
  if (!source.empty()) return source;
  constexpr const char* pattern = R"(#pragma OPENCL FP_CONTRACT OFF
#define tap(dx, dy, dz) (float4)(load(origin.x + (dx), origin.y + (dy), origin.z + (dz)){padding})
static inline float4 padded_sample({parameters}) {{
{body}}}
static inline pixel sample({parameters}) {{
  return padded_sample(PASS_IMAGES, origin, at, across, down, low, high).s{channels};
}}
)";
  return source = fmt::format(
             pattern, fmt::arg("padding", std::string_view{", 0, 0, 0"}.substr(3 * (how.channels - 1UL))),
             fmt::arg("parameters",
                      "IMAGES, int4 origin, float4 at, float2 across, float2 down, float4 low, float4 high"),
             fmt::arg("body", code_of(how.sampler).trace(how)),
             fmt::arg("channels", std::string_view{"0123"}.substr(0, how.channels)));
}

}  // namespace kiln
