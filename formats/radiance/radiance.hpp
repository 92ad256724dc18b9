#pragma once

#include <kiln/engine/file_format.hpp>

#include <array>

namespace kiln::io {

/// Three mantissas and their exponent: a channel is its mantissa times 2^(exponent - rgbe_bias).
using Rgbe = std::array<std::uint8_t, 4>;
inline constexpr int rgbe_bias = 136;

/// The header's factors by which the pixels have been multiplied since they were physical values. The pixels are read
/// as they are stored, which is how they are meant to be seen, and `Metadata::extra` carries the factors to the writer.
inline constexpr const char *radiance_exposure_key = "radiance:exposure",
                            *radiance_correction_key = "radiance:colour-correction";

/// The standard variables of the header that hold notes.
inline constexpr std::array<std::string_view, 6> radiance_notes{"CAPDATE", "GMT",      "LATLONG",
                                                                "OWNER",   "SOFTWARE", "VIEW"};

/// Whether rows this wide may be stored as runs, one channel after another.
constexpr bool allows_runs(std::size_t width) { return width >= 8 && width <= 0x7fff; }

std::unique_ptr<Reader> open_radiance(const LoadRequest& request);

}  // namespace kiln::io
