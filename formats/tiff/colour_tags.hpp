#pragma once

#include "formats/tiff/directory.hpp"
#include "formats/tiff/page.hpp"

namespace kiln::io {

/// The tags by which a page declares its colour space.
struct TiffSpaceTags {
  /// The space for 1 or 3 colours: the profile's, else that of the other tags, else EXIF's. Null for sRGB or none.
  std::shared_ptr<const ColourSpace> space(int colours, const Warn& warn) const;
  /// Whether they say how samples are encoded, and not only what the primaries are.
  bool states_curve() const { return !profile.empty() || !transfer_function.empty() || is_adobe_rgb; }

  friend bool operator==(const TiffSpaceTags&, const TiffSpaceTags&) = default;

  std::vector<std::byte> profile{};
  /// The x and y of white, and of red, green and blue.
  std::vector<double> white{}, primaries{};
  /// One table, or one for each colour, of the light at each value of a sample.
  std::vector<std::vector<std::uint16_t>> transfer_function{};
  bool is_adobe_rgb = false;
};

/// Every tag of a page that bears on what its samples mean. A list is empty where its tag is absent.
struct TiffColourTags {
  /// Moves the handle to the page.
  TiffColourTags(TiffHandle& tiff, const TiffDirectory& page);

  /// Takes from a page that speaks for this one, as a picture does for its levels, what this one leaves unsaid.
  void inherit(const TiffColourTags& first);

  friend bool operator==(const TiffColourTags&, const TiffColourTags&) = default;

  TiffLayout layout;
  TiffSpaceTags space;
  std::vector<std::uint64_t> extra_samples, palette;
  /// For YCbCr: the shares of red, green and blue in Y, and the codes of each sample's black and white.
  std::vector<double> luma, reference_codes;
  /// For ITULab: the least and greatest value of each sample.
  std::vector<double> lab_ranges;
  /// ImageJ's description, which may calibrate the values, and kiln's mark.
  std::string imagej, mark;
};

}  // namespace kiln::io
