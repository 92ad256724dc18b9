#include "formats/raw/module/colour.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

namespace kiln::io {
namespace {

constexpr ChannelWeights unmixed{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

ChannelWeights camera_matrix(const libraw_data_t& raw) {
  ChannelWeights weights = unmixed;
  for (int colour = 0; colour < 3; ++colour) {
    std::copy_n(raw.color.rgb_cam[colour], raw.idata.colors, weights[colour].begin());
  }
  return weights;
}

ChannelWeights scaled(ChannelWeights weights, double factor) {
  for (auto& row : weights) {
    for (float& weight : row) weight = static_cast<float>(weight * factor);
  }
  return weights;
}

/// The level that only the brightest thousandth of the pixels exceed in any colour.
float highlight_level(const SensorPixels& pixels, const ChannelWeights& weights, int colours) {
  constexpr std::size_t pixels_per_highlight = 1000;
  constexpr double enough_samples = 1 << 17;
  const auto step = static_cast<std::int64_t>(std::ceil(std::sqrt(pixels.width * pixels.height / enough_samples)));
  std::vector<float> levels;
  for (std::int64_t y = 0; y < pixels.height; y += step) {
    for (std::int64_t x = 0; x < pixels.width; x += step) {
      float& level = levels.emplace_back(0);
      for (int colour = 0; colour < colours; ++colour) {
        level = std::max(level, weighted_sum(weights[colour], pixels.data[y * pixels.width + x]));
      }
    }
  }
  const auto highlight = levels.begin() + static_cast<std::ptrdiff_t>(levels.size() / pixels_per_highlight);
  std::ranges::nth_element(levels, highlight, std::greater{});
  return *highlight;
}

/// Cameras leave room above white, so a photo is dark unless its highlights are raised to white. The gain has a limit,
/// so that a night stays a night. A DNG file states by how many stops more its camera underexposes.
double automatic_brightness(const libraw_data_t& raw, float highlight) {
  constexpr float most_stops = 2, most_baseline_stops = 6;
  const float baseline = std::clamp(raw.color.dng_levels.baseline_exposure, 0.0f, most_baseline_stops);
  return 1 / std::clamp(highlight, std::exp2(-most_stops - baseline), 1.0f);
}

}  // namespace

bool has_camera_matrix(const libraw_data_t& raw) { return camera_matrix(raw) != unmixed; }

ChannelWeights weights_for_data(const libraw_data_t& raw) {
  return raw.idata.filters != 0 ? ChannelWeights{{{1, 1, 1, 1}}} : unmixed;
}

ChannelWeights weights_for_colour(const libraw_data_t& raw, const SensorPixels& pixels, const Params& load) {
  const bool is_converted = raw.idata.colors >= 3 && load.boolean("camera-matrix");
  const ChannelWeights weights = scaled(is_converted ? camera_matrix(raw) : unmixed, 1.0 / UINT16_MAX);
  if (load.has("brightness")) return scaled(weights, load.number("brightness"));
  return scaled(weights, automatic_brightness(raw, highlight_level(pixels, weights, std::min(raw.idata.colors, 3))));
}

}  // namespace kiln::io
