#pragma once

#include <kiln/support/byte_source.hpp>

#include <string>
#include <vector>

namespace kiln::io {

struct PngChunk {
  std::array<char, 4> name{};
  /// Of its contents.
  std::uint32_t size = 0;
  std::uint64_t offset = 0;

  bool is(std::string_view type) const { return type == std::string_view{name.data(), name.size()}; }
  std::string contents(ByteSource& file) const;
};

/// What a walk over a whole PNG file finds. libpng would see what follows the pixels only after decoding them.
struct PngContents {
  /// In the file's order, without IEND.
  std::vector<PngChunk> chunks;
  /// Where the first IDAT chunk starts, and how much all of them hold.
  std::uint64_t pixels_offset = 0, compressed_bytes = 0;
  bool has_end = false;

  /// The first of a type, or null.
  const PngChunk* find(std::string_view type) const;
};

/// Throws Error if the file ends inside any chunk but IEND, which holds nothing.
PngContents walk_png(ByteSource& file);

Error damaged_png(const std::string& cause);

}  // namespace kiln::io
