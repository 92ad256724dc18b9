#include "engine/shapes/sampler_code.hpp"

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
    for (std::size_t lane = 0; lane < F::count; ++lane) {
      middles_[lane] = image.data + x.lane(lane) * across_ + y.lane(lane) * down_ + z.lane(lane) * further_;
    }
  }

  Pixel operator()(const Index<F>& dx, const Index<F>& dy, const Index<F>& dz) const {
    const std::ptrdiff_t offset = dx.whole() * across_ + dy.whole() * down_ + dz.whole() * further_;
    return gathered([&](std::size_t lane) { return middles_[lane] + offset; });
  }

  auto mirrored(const Int<F>& x_sign, const Int<F>& y_sign) const {
    std::array<std::ptrdiff_t, F::count> across, down;
    for (std::size_t lane = 0; lane < F::count; ++lane) {
      across[lane] = x_sign.lane(lane) * across_;
      down[lane] = y_sign.lane(lane) * down_;
    }
    return [middles = middles_, across, down](int dx, int dy) {
      return gathered([&](std::size_t lane) { return middles[lane] + dy * down[lane] + dx * across[lane]; });
    };
  }

private:
  /// The pixel at `address(lane)` for each lane.
  template <class Address>
  static Pixel gathered(const Address& address) {
    if constexpr (std::is_same_v<Pixel, F>) {
      Floats samples{};
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < F::count; ++lane) samples[lane] = *address(lane);
      return F{samples};
    } else {
      // One load takes four floats of a pixel, however many channels it has. Transposing then sorts them by channel.
      const Floats p0 = every_fourth<F::count>(0, address), p1 = every_fourth<F::count>(1, address);
      const Floats p2 = every_fourth<F::count>(2, address), p3 = every_fourth<F::count>(3, address);
      const Floats rg01 = shuffled<0, 4, 1, 5>(p0, p1), rg23 = shuffled<0, 4, 1, 5>(p2, p3);
      const Floats ba01 = shuffled<2, 6, 3, 7>(p0, p1), ba23 = shuffled<2, 6, 3, 7>(p2, p3);
      return {F{shuffled<0, 1, 4, 5>(rg01, rg23)}, F{shuffled<2, 3, 6, 7>(rg01, rg23)},
              F{shuffled<0, 1, 4, 5>(ba01, ba23)}, F{shuffled<2, 3, 6, 7>(ba01, ba23)}};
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
  static Floats shuffled(const Floats& a, const Floats& b) {
    static constexpr std::array picks{Picks...};
    return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
      return __builtin_shufflevector(a, b,
                                     (Lane / 4 * 4 + picks[Lane % 4] % 4 + picks[Lane % 4] / 4 * int{F::count})...);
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

  int channels() const { return floats.channels; }

  /// Lanes past the end of a run hold any place, so each is kept within the floats that are there.
  GatheredTaps<F, Pixel> around(const Position<F>& at) const {
    const auto inside = [](const F& place, std::int64_t first, std::int64_t length, int margin) {
      return clamp(to_int_in_range(place) - first, margin, length - 1 - margin);
    };
    const Region& held = floats.region;
    return {floats, inside(at.x, held.x, held.width - 1, how.reach()), inside(at.y, held.y, held.height, how.reach()),
            inside(at.z, held.z, held.depth, how.volumetric ? how.reach() : 0)};
  }

  ConstFloats floats;
  Sampling how;
};

/// Samples a run on the CPU.
template <bool OneChannel>
struct SampleLoop {
  template <class F>
  static void run(const SampleRun& given) {
    // A local copy cannot alias the results.
    const SampleRun run = given;
    const GatheredImage<F, std::conditional_t<OneChannel, F, Rgba<F>>> image{run.image, run.how};
    const float* limit = run.limits;
    const SamplingLimits<F> limits{{limit[0], limit[1], limit[2]}, {limit[3], limit[4], limit[5]}};
    for (std::size_t x = 0; x < run.count; x += F::count) {
      const auto position = [&](const std::array<float*, 3>& planes) {
        return Position<F>{F::load(planes[0] + x), F::load(planes[1] + x), F::load(planes[2] + x)};
      };
      SamplePlace<F> place{position(run.at)};
      if (run.how.averages) {
        place.across = position(run.sides[0]) - position(run.sides[1]);
        place.down = position(run.sides[2]) - position(run.sides[3]);
      }
      const auto pixel = sample_at(image, run.how, place, limits);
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

  static int channels() { return 4; }
  static TracedTaps around(const Position<Traced>& at) {
    return {to_int_in_range(at.x), to_int_in_range(at.y), to_int_in_range(at.z)};
  }
};

std::string traced_sampler(const Sampling& how) {
  detail::start_trace();
  const auto position = [](const std::string& name) {
    const auto component = [&](const char* axis) { return Traced{detail::trace_operand("float", name + axis)}; };
    return Position<Traced>{component(".x"), component(".y"), component(".z")};
  };
  const Rgba<Traced> pixel =
      sample_at(TracedImage{}, how, SamplePlace<Traced>{position("at"), position("across"), position("down")},
                SamplingLimits<Traced>{position("low"), position("high")});
  return detail::finish_trace({pixel.r.term(), pixel.g.term(), pixel.b.term(), pixel.a.term()}).body;
}

}  // namespace

void sample_run(const SampleRun& run, Simd simd) {
  using Function = void (*)(const SampleRun&);
  const auto& levels = run.image.channels == 1 ? detail::AtEachLevel<SampleLoop<true>, Function>::all
                                               : detail::AtEachLevel<SampleLoop<false>, Function>::all;
  levels.at(static_cast<std::size_t>(simd))(run);
}

const std::string& sampler_source(const Sampling& how) {
  static std::mutex mutex;
  static std::map<Sampling, std::string> sources;
  const std::scoped_lock lock{mutex};
  std::string& source = sources[how];
  if (source.empty()) source = traced_sampler(how);
  return source;
}

}  // namespace kiln
