#pragma once

#include "formats/raw/module/decoder.hpp"

#include <kiln/engine/params.hpp>

#include <array>

namespace kiln::io {

/// How much of each of the sensor's four channels goes into each channel of an image.
using ChannelWeights = std::array<std::array<float, 4>, 4>;

/// One channel of the image, from the sensor's channels.
template <class Sample>
float weighted_sum(const std::array<float, 4>& weights, const Sample (&channels)[4]) {
  return weights[0] * channels[0] + weights[1] * channels[1] + weights[2] * channels[2] + weights[3] * channels[3];
}

/// Whether LibRaw knows which colours the sensor's channels stand for.
bool has_camera_matrix(const libraw_data_t& raw);

/// The weights that leave a sensor's numbers as they are, in one channel if they are a mosaic.
ChannelWeights weights_for_data(const libraw_data_t& raw);

/// The weights that take developed pixels to linear light with sRGB's primaries, as the parameters `camera-matrix` and
/// `brightness` of `load` ask.
ChannelWeights weights_for_colour(const libraw_data_t& raw, const SensorPixels& pixels, const Params& load);

}  // namespace kiln::io
