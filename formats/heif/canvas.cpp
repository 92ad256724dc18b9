#include "formats/heif/canvas.hpp"

#include <fmt/format.h>
#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace kiln::io::heif {
namespace {

constexpr std::int64_t rows_per_job = 64;

constexpr RgbMatrix planes_as_they_are{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
constexpr RgbMatrix green_blue_red{{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}};
constexpr RgbMatrix green_and_orange_chroma{{{1, -1, 1}, {1, 1, 0}, {1, -1, -1}}};

/// For luma that has these shares of red and of blue.
constexpr RgbMatrix matrix_of_shares(double red, double blue) {
  const double green = 1 - red - blue;
  return {{{1, 0, 2 * (1 - red)},
           {1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green},
           {1, 2 * (1 - blue), 0}}};
}

std::optional<RgbMatrix> known_matrix(std::uint16_t matrix, std::uint16_t primaries) {
  constexpr std::uint16_t bt709 = 1, bt2020 = 9, display_p3 = 12;
  switch (matrix) {
    case Coding::identity_matrix:
      return green_blue_red;
    case bt709:
      return matrix_of_shares(0.2126, 0.0722);
    case 4:  // FCC
      return matrix_of_shares(0.3, 0.11);
    case CodePoints::unspecified:
    case 5:
    case Coding::bt601_matrix:
      return matrix_of_shares(0.299, 0.114);
    case 7:  // SMPTE 240M
      return matrix_of_shares(0.212, 0.087);
    case 8:
      return green_and_orange_chroma;
    case bt2020:
      return matrix_of_shares(0.2627, 0.0593);
    case 12:  // The shares are the luminances of the primaries.
      if (primaries == display_p3) return matrix_of_shares(0.229, 0.0793);
      if (primaries == bt709 || primaries == bt2020) return known_matrix(primaries, primaries);
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

int largest_sample(int bits) { return (1 << bits) - 1; }

/// A channel of the canvas is the sum of the three planes' samples with these weights, and of the offset.
struct Mixture {
  std::array<float, 3> weights{};
  float offset = 0;
};

/// The ranges are those of ITU-T H.273. The offset includes the half that rounds the sum.
Mixture mixture_for(const RgbMatrix& matrix, int channel, bool is_full_range, int from_bits, int to_bits) {
  const double unit = 1 << (from_bits - 8), full = largest_sample(from_bits);
  const bool has_chroma = matrix != green_blue_red && matrix != planes_as_they_are;
  const double narrow_luma = 219, narrow_chroma = has_chroma && matrix != green_and_orange_chroma ? 224 : narrow_luma;
  const double black = is_full_range ? 0 : 16 * unit, no_chroma = has_chroma ? 128 * unit : black;
  Mixture mixture;
  double offset = 0.5;
  for (int plane = 0; plane < 3; ++plane) {
    const double range = is_full_range ? full : (plane == 0 ? narrow_luma : narrow_chroma) * unit;
    const double weight = matrix.at(channel).at(plane) * largest_sample(to_bits) / range;
    mixture.weights.at(plane) = static_cast<float>(weight);
    offset -= weight * (plane == 0 ? black : no_chroma);
  }
  mixture.offset = static_cast<float>(offset);
  return mixture;
}

template <class Sample>
void load_samples(const Sample* from, bool is_doubled, std::span<float> to) {
  if (is_doubled) {
    for (std::size_t x = 0; x < to.size(); ++x) to[x] = from[2 * x];
  } else {
    std::copy_n(from, to.size(), to.begin());
  }
}

template <class Sample>
void store_samples(std::span<const int> from, Sample* to, int channels) {
  for (std::size_t x = 0; x < from.size(); ++x) to[x * channels] = static_cast<Sample>(from[x]);
}

/// Turns one row of planes after another into channels of the canvas.
class RowMixer {
public:
  RowMixer(const Planes& planes, Pixels out, int bits)
      : planes_(planes),
        out_(std::move(out)),
        largest_(largest_sample(bits)),
        chroma_width_(planes.has_half_width_chroma ? (planes.region.width + 1) / 2 : planes.region.width),
        nearer_(chroma_width_ + 2),
        farther_(chroma_width_),
        sums_(out_.region.width) {
    // Chroma is doubled in pairs, so a row of odd width needs room for one more.
    for (auto& row : rows_) row.resize(planes.region.width + 1);
  }

  void load(std::int64_t y, bool with_chroma) {
    y_ = y;
    load_row(planes_.luma, y - planes_.region.y, std::span{rows_[0]}.first(planes_.region.width));
    if (!with_chroma) return;
    load_chroma(planes_.blue_chroma, rows_[1].data());
    load_chroma(planes_.red_chroma, rows_[2].data());
  }

  void store(int channel, const Mixture& mixture) {
    const std::int64_t left = out_.region.x - planes_.region.x;
    const float *luma = &rows_[0][left], *blue = &rows_[1][left], *red = &rows_[2][left];
    const auto [weights, offset] = mixture;
    const int largest = largest_;
    const std::span sums{sums_};
    for (std::size_t x = 0; x < sums.size(); ++x) {
      const float sum = weights[0] * luma[x] + weights[1] * blue[x] + weights[2] * red[x] + offset;
      sums[x] = std::min(std::max(static_cast<int>(sum), 0), largest);
    }
    if (out_.format.type == SampleType::u8) {
      store_samples(sums, reinterpret_cast<std::uint8_t*>(out_.row(y_)) + channel, out_.format.channels());
    } else {
      store_samples(sums, reinterpret_cast<std::uint16_t*>(out_.row(y_)) + channel, out_.format.channels());
    }
  }

private:
  static float interpolated(float nearer, float farther) { return 0.75f * nearer + 0.25f * farther; }

  void load_row(const Plane& plane, std::int64_t row, std::span<float> to) const {
    const std::uint8_t* from = plane.data + row * plane.row_stride;
    if (planes_.bits > 8) return load_samples(reinterpret_cast<const std::uint16_t*>(from), plane.is_doubled, to);
    load_samples(from, plane.is_doubled, to);
  }

  void load_chroma(const Plane& plane, float* to) {
    const std::int64_t row = y_ - planes_.region.y, width = chroma_width_;
    // Samples that are still to be widened get a copy of the outermost on either side.
    float* samples = planes_.has_half_width_chroma ? &nearer_[1] : to;
    load_row(plane, planes_.has_half_height_chroma ? row / 2 : row, {samples, farther_.size()});
    if (planes_.has_half_height_chroma) {
      const std::int64_t other = row / 2 + (row % 2 == 0 ? -1 : 1), last = (planes_.region.height - 1) / 2;
      load_row(plane, std::clamp<std::int64_t>(other, 0, last), farther_);
      std::transform(samples, samples + width, farther_.begin(), samples, interpolated);
    }
    if (!planes_.has_half_width_chroma) return;
    samples[-1] = samples[0];
    samples[width] = samples[width - 1];
    for (std::int64_t x = 0; x < width; ++x) {
      to[2 * x] = interpolated(samples[x], samples[x - 1]);
      to[2 * x + 1] = interpolated(samples[x], samples[x + 1]);
    }
  }

  const Planes& planes_;
  Pixels out_;
  int largest_;
  std::int64_t chroma_width_, y_ = 0;
  std::array<std::vector<float>, 3> rows_;
  std::vector<float> nearer_, farther_;
  std::vector<int> sums_;
};

/// Fills as many channels as there are mixtures, from `first_channel` on.
void mix(const Planes& planes, const Pixels& out, int bits, int first_channel, const std::vector<Mixture>& mixtures) {
  const Region& part = out.region;
  parallel_for((part.height + rows_per_job - 1) / rows_per_job, [&](std::size_t job) {
    RowMixer mixer{planes, out, bits};
    const std::int64_t top = part.y + static_cast<std::int64_t>(job) * rows_per_job;
    for (std::int64_t y = top; y < std::min(top + rows_per_job, part.bottom()); ++y) {
      mixer.load(y, mixtures.size() > 1);
      int channel = first_channel;
      for (const Mixture& mixture : mixtures) mixer.store(channel++, mixture);
    }
  });
}

Pixels part_covered(const Pixels& canvas, const Region& part, const Planes& planes) {
  if (!planes.region.contains(part)) throw damaged("a picture is smaller than its header says");
  return canvas.part(part);
}

}  // namespace

RgbMatrix rgb_matrix_of(const Coding& coding, const Params& load) {
  if (coding.is_grey) return planes_as_they_are;
  if (const auto matrix = known_matrix(coding.matrix, coding.codes.primaries)) return *matrix;
  refuse_unless_data_is_stated("it", fmt::format("matrix coefficients {}", coding.matrix), load);
  return planes_as_they_are;
}

void Canvas::paint_colour(const Planes& planes, const Region& part, const RgbMatrix& matrix, bool is_full_range) const {
  const int colours = pixels_.format.colours;
  if (colours == 3 && planes.blue_chroma.data == nullptr) throw damaged("a picture lacks its colour");
  std::vector<Mixture> mixtures(colours);
  for (int channel = 0; channel < colours; ++channel) {
    mixtures[channel] =
        mixture_for(colours == 1 ? planes_as_they_are : matrix, channel, is_full_range, planes.bits, bits_);
  }
  mix(planes, part_covered(pixels_, part, planes), bits_, 0, mixtures);
}

void Canvas::paint_alpha(const Planes& planes, const Region& part) const {
  const Mixture luma = mixture_for(planes_as_they_are, 0, true, planes.bits, bits_);
  mix(planes, part_covered(pixels_, part, planes), bits_, pixels_.format.colours, {luma});
}

void Canvas::make_opaque() const {
  const std::size_t sample = size_of(pixels_.format.type), pixel = pixels_.format.pixel_bytes();
  const std::size_t size = pixels_.region.pixels() * pixel;
  // Words above the largest sample are stretched to full alpha too.
  for (std::size_t at = pixel - sample; at < size; at += pixel) std::fill_n(pixels_.data + at, sample, std::byte{0xff});
}

void Canvas::finish() const {
  if (bits_ <= 8) return;
  const auto samples = static_cast<std::size_t>(pixels_.region.pixels() * pixels_.format.channels());
  const int largest = largest_sample(bits_);
  const double factor = double{UINT16_MAX} / largest;
  for (std::uint16_t& sample : std::span{reinterpret_cast<std::uint16_t*>(pixels_.data), samples}) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the product is never negative, and this form is vectorised.
    sample = static_cast<std::uint16_t>(std::min<int>(sample, largest) * factor + 0.5);
  }
}

}  // namespace kiln::io::heif
