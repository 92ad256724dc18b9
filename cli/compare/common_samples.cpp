#include "cli/compare/common_samples.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kiln::cli {
namespace {

/// Data that meets a picture is grey, grey and alpha, RGB or RGBA.
int colours_as_picture(const Format& format) { return format.channels() < 3 ? 1 : 3; }
bool has_alpha_as_picture(const Format& format) { return format.channels() % 2 == 0; }

/// Stored colours can be compared only if they mean the same. Otherwise the second is converted to floats that do.
Format comparable_format(const Format& second, const Format& first) {
  if (first.is_data() || second.is_data()) return second;
  const Alpha alpha = first.has_alpha() && second.has_alpha() ? first.alpha : second.alpha;
  if (first.light == second.light && first.colour_space() == second.colour_space() && alpha == second.alpha) {
    return second;
  }
  return {.colours = second.colours, .alpha = alpha, .light = first.light, .space = first.space};
}

std::vector<int> picture_channels(const Format& format, int colours, bool has_alpha) {
  std::vector<int> channels(colours);
  if (colours_as_picture(format) > 1) std::iota(channels.begin(), channels.end(), 0);
  if (has_alpha) channels.push_back(has_alpha_as_picture(format) ? format.channels() - 1 : SampleMapping::opaque);
  return channels;
}

}  // namespace

std::vector<double> SampleMapping::samples_of(const ConstPixels& pixels) const {
  const std::size_t count = pixels.region.pixels(), stored_channels = format.channels();
  // As data, integers keep their numbers.
  ConstPixels numbers = pixels;
  if (!format.is_data()) numbers.format = {.colours = format.channels(), .light = Light::data, .type = format.type};
  const Format doubles{.colours = format.channels(), .light = Light::data, .type = SampleType::f64};
  std::vector<double> stored(count * stored_channels);
  convert(numbers, Pixels::packed(reinterpret_cast<std::byte*>(stored.data()), pixels.region, doubles));
  // With the product first, 16 bits that were made from 8 come back exactly.
  if (white != common_white) {
    for (double& sample : stored) sample = sample * common_white / white;
  }
  if (channels.size() == stored_channels) return stored;

  std::vector<double> samples;
  samples.reserve(count * channels.size());
  for (std::size_t i = 0; i < stored.size(); i += stored_channels) {
    for (const int channel : channels) samples.push_back(channel == opaque ? common_white : stored[i + channel]);
  }
  return samples;
}

CommonSamples common_samples(const ImageInfo& first, const ImageInfo& second) {
  SampleMapping a{first.format}, b{comparable_format(second.format, first.format)};
  if (a.format.is_data() && b.format.is_data()) {
    a.channels.resize(a.format.colours);
    std::iota(a.channels.begin(), a.channels.end(), 0);
    b.channels = a.channels;
    return {a, b};
  }
  a.white = white_of(first);
  b.white = white_of({second.bounds, b.format, second.metadata});
  // Data without a full scale meets the picture's stored numbers.
  if (a.white == 0 || b.white == 0) a.white = b.white = std::max(a.white, b.white);
  a.common_white = b.common_white = a.white;
  const int colours = std::max(colours_as_picture(a.format), colours_as_picture(b.format));
  const bool has_alpha = has_alpha_as_picture(a.format) || has_alpha_as_picture(b.format);
  a.channels = picture_channels(a.format, colours, has_alpha);
  b.channels = picture_channels(b.format, colours, has_alpha);
  return {a, b, has_alpha && a.format.alpha != Alpha::premultiplied};
}

double white_of(const ImageInfo& image) {
  const SampleType type = image.format.type;
  if (image.format.is_data()) return full_scale_of(image);
  if (!is_integer(type)) return 1;
  const bool is_signed = type == SampleType::i8 || type == SampleType::i16 || type == SampleType::i32;
  return std::ldexp(1, static_cast<int>(8 * size_of(type)) - (is_signed ? 1 : 0)) - 1;
}

}  // namespace kiln::cli
