#pragma once

#include <kiln/engine/params.hpp>

#include <array>
#include <cstdint>

namespace kiln::io {

inline constexpr Param demosaic_param{
    .name = "demosaic",
    .type = ParamType::choice,
    .initial = "ahd",
    .choices = "linear vng ppg ahd dcb dht aahd",
    .example = "ppg",
    .doc = "For a raw photo: how the two colours that each pixel of the sensor lacks are interpolated."};

/// The choices of `demosaic`, and the numbers by which LibRaw and GEGL know them.
enum class Demosaic : std::uint8_t { linear, vng, ppg, ahd, dcb, dht, aahd };
inline constexpr std::array demosaic_numbers{0, 1, 2, 3, 4, 11, 12};

inline constexpr Param white_balance_param{
    .name = "white-balance",
    .type = ParamType::choice,
    .initial = "camera",
    .choices = "camera auto daylight",
    .example = "auto",
    .doc = "For a raw photo: the balance that the camera chose, one that makes the average grey, or that of daylight."};

enum class WhiteBalance : std::uint8_t { camera, automatic, daylight };

inline constexpr Param brightness_param{
    .name = "brightness",
    .min = 0,
    .max = 1024,
    .example = 2,
    .doc =
        "For a raw photo: a factor on its light. At 1, white is where the sensor saturates. By default the "
        "highlights decide."};

inline constexpr Param camera_matrix_param{
    .name = "camera-matrix",
    .type = ParamType::boolean,
    .initial = true,
    .doc = "For a raw photo: whether to convert the sensor's own red, green and blue to true colours."};

}  // namespace kiln::io
