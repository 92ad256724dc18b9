#pragma once

#include <kiln/engine/error.hpp>
#include <kiln/engine/format.hpp>

#include <span>

namespace kiln::io {

/// The space that a profile describes, for an image with 1 or 3 colours. It keeps the profile's bytes. A curve or
/// matrix that is sRGB's but for rounding becomes exactly that. Null, after a warning, when the profile is unusable.
KILN_API std::shared_ptr<const ColourSpace> space_of_profile(std::span<const std::byte> icc, int colours,
                                                             const Warn& warn);

/// 1 or 3. Throws Error unless it is a profile that pixels can be converted to.
KILN_API int colours_of_output_profile(std::span<const std::byte> icc);

/// A profile for pixels in this format: the one that they came with if it still applies, or else a new one.
KILN_API std::vector<std::byte> profile_of(const Format& format);

/// Whether the format says more than an untagged file does, which is sRGB in integers and linear sRGB in floats.
KILN_API bool needs_profile(const Format& format);

/// Converts CMYK samples to sRGB of the same type, through a profile if there is one and as ideal inks otherwise.
class KILN_API CmykToRgb {
public:
  /// `rgb` is u8 or u16. If it has alpha, a fifth sample is passed through.
  CmykToRgb(std::span<const std::byte> icc, Format rgb, const Warn& warn);

  void operator()(const std::byte* cmyk, std::byte* rgb, std::size_t pixels) const;

private:
  Format format_;
  std::shared_ptr<void> transform_;
};

}  // namespace kiln::io
