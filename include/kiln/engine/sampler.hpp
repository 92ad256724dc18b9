#pragma once

// The samplers, which read an image between its pixels. A remap only has to name one. An area op that works out its own
// places, as the transforms do, runs one through SampleRun and `sampler_source`.

#include <kiln/engine/area_op.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <compare>
#include <cstdint>
#include <string>

namespace kiln {

/// How an image is read between its pixels.
enum class Sampler : std::uint8_t {
  /// The nearest pixel, unchanged.
  nearest,
  linear,
  /// A soft cubic.
  cubic,
  /// A sharp curve that passes through the pixels and never overshoots them. It cannot mix slices.
  nohalo,
  /// Mitchell's cubic, on a scale of brightness that keeps its overshoot small. It cannot mix slices.
  lohalo,
  /// A sharp cubic that passes through the pixels, and may overshoot.
  catmull_rom
};

/// The `choices` of a parameter that picks a Sampler.
inline constexpr const char* sampler_choices = "nearest linear cubic nohalo lohalo catmull-rom";

/// `linear` and `cubic` average a grid of samples, which has at most this many along each side. The others take one.
constexpr int most_samples(Sampler sampler) {
  return sampler == Sampler::linear ? 4 : sampler == Sampler::cubic ? 5 : 1;
}

/// The choices that decide which code samples an image.
struct KILN_API Sampling {
  /// How far the mean over an ellipse reaches from its middle pixel.
  static constexpr int ellipse_reach = 13;

  /// `format` is the one in which the image is read.
  Sampling(Sampler kind, const Format& format, bool averaging = false)
      : sampler(kind),
        channels(format.channels()),
        colours(format.is_data() ? 0 : format.colours),
        averages(averaging && kind != Sampler::nearest) {}

  Sampler sampler;
  /// How many channels a pixel has, and how many of the first ones hold light.
  int channels, colours;
  /// Whether a sample averages its footprint: the part of the image that one pixel of the output covers.
  bool averages;
  bool volumetric = false;
  /// `loop` or `mirror` if places beyond the limits are folded back into them, and otherwise `clamp`.
  Edge folding = Edge::clamp;

  bool averages_grid() const { return averages && most_samples(sampler) > 1; }
  bool averages_ellipse() const { return averages && !averages_grid(); }

  /// How far it reads from the pixel at or before a place, or before each sample of a grid.
  int reach() const {
    return averages_ellipse() ? ellipse_reach : sampler == Sampler::nearest ? 0 : sampler == Sampler::linear ? 1 : 2;
  }
  /// The `AreaLayout::work` of sampling one channel.
  double work() const;
  /// What becomes of `Metadata::overshoot`.
  double overshoot_after(double before) const;

  // NOLINTNEXTLINE(modernize-use-nullptr, readability-implicit-bool-conversion): these are about the compiler's code.
  friend auto operator<=>(const Sampling&, const Sampling&) = default;
};

/// Samples a job's first input at a run of places. The caller fills in planes of floats, with an entry for each place.
/// Pixels lie at whole numbers. The input must hold all that the places reach, and one more column.
class KILN_API SampleRun {
public:
  /// The entries of each plane.
  static constexpr std::int64_t longest = 256;

  SampleRun(Job& job, const Sampling& sampling);

  /// Sets x or y of a place more finely than one float can.
  void set_place(std::size_t index, std::size_t axis, double place) const {
    const Region& held = image.region;
    const double within = axis == 0
                              ? std::clamp(place, static_cast<double>(held.x), static_cast<double>(held.right()))
                              : std::clamp(place, static_cast<double>(held.y), static_cast<double>(held.bottom()));
    const double whole = std::floor(within);
    origins[axis][index] = std::bit_cast<float>(static_cast<std::int32_t>(whole));
    at[axis][index] = static_cast<float>(within - whole);
  }

  /// Fills `results` for the first `count` places, rounded up to whole vectors. A place that is NaN gives zero.
  void sample(std::size_t count) const { loop_(*this, count); }
  /// The same, but it then writes exactly `count` interleaved pixels.
  void sample_into(float* pixels, std::size_t count) const;

  Sampling how;
  /// Its region is counted like the places.
  ConstFloats image;
  /// The least and the greatest x, y and z that are sampled as they are. They reach equally far past both ends of an
  /// image that is folded.
  std::array<float, 3> low{-0x1p30f, -0x1p30f, -0x1p30f}, high{0x1p30f, 0x1p30f, 0x1p30f};
  /// The x, y and z of each place.
  std::array<float*, 3> at{};
  /// The bits of the integers from which its x and y count. They start as 0.
  std::array<float*, 2> origins{};
  /// For an average: how far its x and y move for a step of one pixel across and down the output.
  std::array<float*, 2> across{}, down{};
  /// A plane for each channel.
  std::array<float*, 4> results{};

private:
  Simd simd_;
  void (*loop_)(const SampleRun& run, std::size_t count);
};

/// OpenCL C that defines the same sampler for input 0. `at` counts from `origin`, and the rest is as in SampleRun:
///
///     pixel sample(IMAGES, int4 origin, float4 at, float2 across, float2 down, float4 low, float4 high)
KILN_API const std::string& sampler_source(const Sampling& how);

}  // namespace kiln
