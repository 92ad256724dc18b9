#pragma once

#include "formats/heif/container.hpp"
#include "formats/heif/framing.hpp"

#include <kiln/engine/file_format.hpp>
#include <kiln/formats/code_points.hpp>

namespace kiln::io::heif {

/// What a picture's samples mean.
struct Coding {
  /// Two of the matrices of ITU-T H.273. With the first, the planes hold green, blue and red.
  static constexpr std::uint16_t identity_matrix = 0, bt601_matrix = 6;

  int bits = 8;
  bool is_grey = false;
  std::uint16_t matrix = CodePoints::unspecified;
  bool is_full_range = false;
  CodePoints codes{};
  /// An ICC profile, or nothing.
  std::string_view profile{};
};

/// What a picture is to kiln, by its headers. Throws Error if its colours cannot be converted.
KILN_API ImageInfo described(const Framing& framing, const Coding& coding, Alpha alpha, const LoadRequest& request);

/// Adds a picture's EXIF and XMP, and what they say of its resolution and its colour space.
KILN_API void add_metadata(const Container& file, const Item& picture, ImageInfo& image);

/// Refuses a `page` that the file does not have, and warns of any other pictures unless `page` picks one.
KILN_API const Item& chosen_picture(const Container& file, const LoadRequest& request);

/// For `FileContents::unread`, when one of `Container::pictures` is read.
KILN_API std::string beside_picture(const Container& file);

}  // namespace kiln::io::heif
