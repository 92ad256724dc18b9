#include "formats/tiff/photometric.hpp"

#include "formats/tiff/calibration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/mark.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace kiln::io {
namespace {

/// The first `count` whole numbers.
std::vector<int> first_samples(int count) {
  std::vector<int> samples(count);
  std::iota(samples.begin(), samples.end(), 0);
  return samples;
}

/// Takes the first sample of each pixel from `white`.
template <class Sample>
TiffRowStep inverting_step(double white, int channels) {
  return [white = static_cast<Sample>(white), channels](const std::byte* from, std::byte* to, std::size_t width) {
    const std::size_t count = width * channels;
    auto* samples = static_cast<Sample*>(std::memcpy(to, from, count * sizeof(Sample)));
    for (std::size_t i = 0; i < count; i += channels) samples[i] = static_cast<Sample>(white - samples[i]);
  };
}

/// Scales samples from 0..`white` to the range of their type.
template <class Sample>
TiffRowStep stretching_step(double white, int channels) {
  const double factor = std::numeric_limits<Sample>::max() / white;
  return [factor, channels](const std::byte* from, std::byte* to, std::size_t width) {
    std::ranges::transform(std::span{reinterpret_cast<const Sample*>(from), width * channels},
                           reinterpret_cast<Sample*>(to),
                           [&](Sample sample) { return static_cast<Sample>(std::llrint(sample * factor)); });
  };
}

template <class Sample>
TiffRowStep table_step(std::vector<float> table) {
  return [table = std::move(table)](const std::byte* from, std::byte* to, std::size_t width) {
    std::ranges::transform(std::span{reinterpret_cast<const Sample*>(from), width}, reinterpret_cast<float*>(to),
                           [&](Sample sample) { return table[sample]; });
  };
}

/// The greatest sample of an unsigned page, or 1 for floats.
double white_of(const TiffLayout& layout) {
  return layout.sample_format == SAMPLEFORMAT_IEEEFP ? 1 : std::exp2(layout.bits) - 1;
}

TiffRowStep inversion_of(const TiffLayout& layout, int channels) {
  switch (layout.sample_type()) {
    case SampleType::u8:
      return inverting_step<std::uint8_t>(white_of(layout), channels);
    case SampleType::u16:
      return inverting_step<std::uint16_t>(white_of(layout), channels);
    case SampleType::u32:
      return inverting_step<std::uint32_t>(white_of(layout), channels);
    case SampleType::f32:
      return inverting_step<float>(1, channels);
    case SampleType::f64:
      return inverting_step<double>(1, channels);
    default:
      throw Error("a TIFF with white as zero and signed or half samples can be read only with `load data=true`");
  }
}

/// Whether unsigned samples have fewer bits than their type.
bool has_spare_bits(const TiffLayout& layout) {
  return layout.sample_format == SAMPLEFORMAT_UINT && layout.bits != 8 * size_of(layout.sample_type());
}

}  // namespace

TiffPhotometric::TiffPhotometric(TiffColourTags tags, const Choices& choices, const Warn& warn)
    : tags_(std::move(tags)) {
  if (tags_.layout.samples < colour_samples())
    throw Error("the TIFF header has too few samples per pixel for its kind of colour");
  if (tags_.layout.photometric == PHOTOMETRIC_YCBCR) steps_.push_back(step_from_ycbcr(tags_));
  if (choices.sample || (choices.data ? *choices.data : looks_like_data(choices))) {
    prepare_data(choices);
  } else {
    prepare_colour(warn);
  }
}

bool TiffPhotometric::is_bilevel() const {
  const TiffLayout& layout = tags_.layout;
  return is_grey() && layout.samples == 1 && layout.bits == 1 && layout.sample_format == SAMPLEFORMAT_UINT;
}

bool TiffPhotometric::is_lab() const {
  return tags_.layout.photometric >= PHOTOMETRIC_CIELAB && tags_.layout.photometric <= PHOTOMETRIC_ITULAB;
}

int TiffPhotometric::colour_samples() const {
  if (is_lab()) return tags_.layout.samples < 3 ? 1 : 3;
  switch (tags_.layout.photometric) {
    case PHOTOMETRIC_SEPARATED:
      return 4;
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_YCBCR:
    case PHOTOMETRIC_LOGLUV:
      return 3;
    default:
      return 1;
  }
}

std::optional<TiffPhotometric::AlphaSample> TiffPhotometric::alpha_sample() const {
  const int colours = colour_samples(), extras = tags_.layout.samples - colours;
  const auto& kinds = tags_.extra_samples;
  // Some programs write RGBA without the tag that explains the fourth sample.
  if (kinds.empty() && extras == 1 && tags_.layout.photometric == PHOTOMETRIC_RGB) return {{colours, Alpha::straight}};
  for (int i = 0; i < std::min<std::ptrdiff_t>(extras, std::ssize(kinds)); ++i) {
    if (kinds[i] == EXTRASAMPLE_ASSOCALPHA) return {{colours + i, Alpha::premultiplied}};
    if (kinds[i] == EXTRASAMPLE_UNASSALPHA) return {{colours + i, Alpha::straight}};
  }
  return std::nullopt;
}

std::optional<ImageInfo> TiffPhotometric::as_marked() const {
  // kiln writes a mark only with these tags, so beside others it was copied by a program that changed the file.
  const bool as_written = (is_grey() || tags_.layout.photometric == PHOTOMETRIC_RGB) &&
                          (is_bilevel() || tags_.layout.bits == 8 * size_of(tags_.layout.sample_type())) &&
                          !tags_.space.states_curve();
  if (!as_written || tags_.layout.samples > 4) return std::nullopt;
  ImageInfo image{{}, {.colours = tags_.layout.samples, .light = Light::data, .type = tags_.layout.sample_type()}};
  apply_mark(tags_.mark, image);
  // Beside bits, a mark speaks of the bytes 0 and 255 that they stand for, so the latter must be its white.
  if (is_bilevel() && image.format.is_data() && image.metadata.full_scale != 255 && !is_stretched(image))
    return std::nullopt;
  return !image.format.is_data() || image.metadata.full_scale ? std::optional{image} : std::nullopt;
}

bool TiffPhotometric::looks_like_data(const Choices& choices) const {
  const TiffLayout& layout = tags_.layout;
  if (const auto marked = as_marked()) return marked->format.is_data();
  if (tags_.space.states_curve() || is_lab()) return false;
  const bool is_measured = choices.is_measured || !tags_.imagej.empty();
  if (layout.photometric == PHOTOMETRIC_PALETTE) return is_measured;

  const auto type = layout.sample_type();
  if (layout.sample_format == SAMPLEFORMAT_INT || type == SampleType::u32) return true;
  if (!is_grey()) return false;
  if (is_measured) return true;
  if (const auto alpha = alpha_sample()) return alpha->place > 1;
  return layout.samples > 1 || type != SampleType::u8 || choices.in_stack;
}

void TiffPhotometric::keep(std::vector<int> samples) {
  kept_ = std::move(samples);
  if (samples_left_out() == 0) return;
  const std::size_t size = size_of(tags_.layout.sample_type()), stride = size * tags_.layout.samples;
  steps_.emplace_back([kept = kept_, size, stride](const std::byte* from, std::byte* to, std::size_t width) {
    for (std::size_t x = 0; x < width; ++x, from += stride) {
      for (const int sample : kept) to = std::copy_n(from + sample * size, size, to);
    }
  });
}

void TiffPhotometric::prepare_data(const Choices& choices) {
  const TiffLayout& layout = tags_.layout;
  if (!choices.sample && layout.samples > 4) {
    throw Error(
        fmt::format("the file has {} channels: choose one with `load channel=N` or `--set input.channel=N`, from "
                    "channel=0 to channel={}",
                    layout.samples, layout.samples - 1));
  }
  keep(choices.sample ? std::vector{*choices.sample} : first_samples(layout.samples));
  format_ = {.colours = static_cast<int>(kept_.size()), .light = Light::data, .type = layout.sample_type()};
  if (has_spare_bits(layout)) full_scale_ = white_of(layout);
  const auto marked = as_marked();
  if (marked && marked->format.is_data()) {
    full_scale_ = marked->metadata.full_scale;
    format_.scale = marked->format.scale;
  }
  if (layout.samples > 1) return;

  if (is_bilevel() && marked && marked->format.is_data()) {
    if (layout.photometric == PHOTOMETRIC_MINISWHITE) steps_.push_back(inversion_of(layout, 1));
    steps_.push_back(stretching_step<std::uint8_t>(1, 1));
  } else if (layout.photometric == PHOTOMETRIC_MINISWHITE) {
    // In a scan the tag says what the numbers mean. Beside measurements it says only how to show them.
    const bool is_scan = (format_.type == SampleType::u8 || format_.type == SampleType::u16) && !choices.data &&
                         !choices.is_measured && tags_.imagej.empty() && !marked;
    if (is_scan) steps_.push_back(inversion_of(layout, 1));
    keeps_white_as_zero_ = !is_scan;
  }
  if (!tags_.imagej.empty()) prepare_calibration();
}

void TiffPhotometric::prepare_calibration() {
  auto calibration = imagej_calibration(ImageJEntries{tags_.imagej}, format_.type, keeps_white_as_zero_);
  if (!calibration) return;
  if (calibration->table.empty()) {
    format_.scale = calibration->scale;
    format_.offset = calibration->offset;
    if (!as_marked() && natural_full_scale(format_) == 0) full_scale_.reset();
    return;
  }
  const auto step = size_of(format_.type) == 1 ? table_step<std::uint8_t> : table_step<std::uint16_t>;
  steps_.push_back(step(std::move(calibration->table)));
  format_.type = SampleType::f32;
  full_scale_ = 0;
  keeps_white_as_zero_ = false;
}

void TiffPhotometric::prepare_colour(const Warn& warn) {
  const TiffLayout& layout = tags_.layout;
  const auto found = alpha_sample();
  const Alpha alpha = found ? found->kind : Alpha::none;
  auto samples = first_samples(colour_samples());
  if (found) samples.push_back(found->place);
  keep(std::move(samples));
  if (samples_left_out() > 0) {
    warn(fmt::format("only {} of its {} channels are colour or alpha; `load channel=N` reads any other", kept_.size(),
                     layout.samples));
  }

  const auto take = [&](TiffConversion conversion) {
    format_ = std::move(conversion.format);
    steps_.push_back(std::move(conversion.step));
  };
  switch (layout.photometric) {
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
      take(conversion_from_lab(tags_, colour_samples(), alpha));
      return;
    case PHOTOMETRIC_LOGLUV:
    case PHOTOMETRIC_LOGL:
      if (layout.sample_type() != SampleType::f32 || alpha != Alpha::none)
        throw Error("a TIFF in LogLuv must have SGILog compression");
      format_ = {.colours = 1};
      if (colour_samples() == 3) take(conversion_from_xyz());
      return;
    case PHOTOMETRIC_SEPARATED:
      prepare_range(alpha);
      if (format_.type != SampleType::u8 && format_.type != SampleType::u16)
        throw Error("CMYK is read only with 8 or 16 bits per sample");
      steps_.emplace_back(CmykToRgb{tags_.space.profile, format_, warn});
      return;
    case PHOTOMETRIC_PALETTE:
      take(conversion_from_palette(tags_, alpha));
      break;
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB:
    case PHOTOMETRIC_YCBCR:
      prepare_range(alpha);
      break;
    default:
      throw Error(
          fmt::format("its picture is a camera's raw data or has another colour model that kiln cannot show "
                      "(PhotometricInterpretation {}); `load data=true` reads the samples",
                      layout.photometric));
  }
  format_.space = tags_.space.space(format_.colours, warn);
  const bool has_curve = format_.space && tags_.space.states_curve() && format_.space->curve != ToneCurve::power(1);
  if (!is_integer(format_.type) && !has_curve) format_.light = Light::linear;
}

/// Makes black 0, and white the greatest value of the type.
void TiffPhotometric::prepare_range(Alpha alpha) {
  const TiffLayout& layout = tags_.layout;
  const int channels = static_cast<int>(kept_.size());
  format_ = {.colours = is_grey() ? 1 : 3, .alpha = alpha, .light = Light::encoded, .type = layout.sample_type()};
  if (layout.photometric == PHOTOMETRIC_MINISWHITE) steps_.push_back(inversion_of(layout, channels));
  if (!has_spare_bits(layout)) return;
  constexpr std::array by_size{stretching_step<std::uint8_t>, stretching_step<std::uint16_t>,
                               stretching_step<std::uint32_t>};
  steps_.push_back(by_size.at(size_of(format_.type) / 2)(white_of(layout), channels));
}

void TiffPhotometric::describe(Metadata& metadata) const {
  const TiffLayout& layout = tags_.layout;
  metadata.full_scale = full_scale_;
  metadata.alpha_is_guessed = format_.has_alpha() && !is_integer(format_.type);
  if (as_marked()) metadata.file.mark = tags_.mark;
  metadata.file.white_is_zero = keeps_white_as_zero_;
  if (const auto unit = ImageJEntries{tags_.imagej}.text("vunit"); !unit.empty()) metadata.extra[value_unit_key] = unit;

  // A model is named only where its samples can be saved again as they are, which takes at most four channels.
  const auto alpha = alpha_sample();
  const int channels = colour_samples() + (alpha && alpha->kind == Alpha::straight ? 1 : 0);
  const bool is_cmyk = layout.photometric == PHOTOMETRIC_SEPARATED;
  const bool can_be_copied =
      channels == layout.samples && channels <= 4 && samples_left_out() == 0 && !has_spare_bits(layout);
  if (!can_be_copied || !(is_cmyk || (is_lab() && tags_.lab_ranges.empty()))) return;
  metadata.file.colour_model = is_cmyk ? ColourModel::cmyk : ColourModel::lab;
  metadata.file.model_profile = tags_.space.profile;
  if (is_cmyk) return;
  metadata.extra[stored_photometric_key] = fmt::to_string(layout.photometric);
  if (tags_.space.white.size() == 2)
    metadata.extra[white_point_key] = fmt::format("{}", fmt::join(tags_.space.white, " "));
}

void TiffPhotometric::convert_row(const std::byte* samples, std::byte* pixels, std::size_t width) {
  if (steps_.empty()) std::memcpy(pixels, samples, width * format_.pixel_bytes());
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    std::byte* result = pixels;
    if (i + 1 < steps_.size()) {
      // Only the last step makes a pixel larger.
      rows_.at(i % 2).resize(width * tags_.layout.samples * size_of(tags_.layout.sample_type()));
      result = rows_.at(i % 2).data();
    }
    steps_[i](samples, result, width);
    samples = result;
  }
}

}  // namespace kiln::io
