#pragma once

#include <kiln/engine/image_info.hpp>
#include <kiln/formats/byte_stream.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::io {

struct GifFrame {
  /// What becomes of the frame's region before the next is drawn.
  enum class Disposal : std::uint8_t { keep, clear, restore };

  /// It may hang over the right and the bottom of the screen, and may be empty.
  Region region{};
  Disposal disposal = Disposal::keep;
  std::optional<std::uint8_t> transparent_index{};
  /// Where its image descriptor starts, after the separator.
  std::uint64_t offset = 0;
};

/// What a walk over a whole GIF file finds, without decoding any pixel.
struct GifContents {
  /// As in browsers, it grows to hold the first frame.
  Region screen{};
  /// At least one.
  std::vector<GifFrame> frames{};
  Metadata metadata{};
  std::string profile{};
};

/// Throws Error if the file ends inside any block. It may lack its trailer.
GifContents walk_gif(ByteStream& file);

Error damaged_gif(std::string_view cause);

/// The byte that states a pixel's shape is its width over its height, times the first number, less the second.
inline constexpr double gif_aspect_steps = 64, gif_aspect_offset = 15;

/// The name of the application extension for an ICC profile.
inline constexpr std::string_view gif_profile_name = "ICCRGBG1012";

/// The name of the application extension for XMP. Its packet is stored as plain text, and not in sub-blocks.
inline constexpr std::string_view gif_xmp_name = "XMP DataXMP";

/// The bytes after that packet, which lead a reader of sub-blocks to their last from wherever it lands in them.
std::string gif_xmp_trailer();

}  // namespace kiln::io
