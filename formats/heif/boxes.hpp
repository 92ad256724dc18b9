#pragma once

#include <kiln/engine/error.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// HEIC and AVIF files are both HEIF files (ISO/IEC 23008-12), which are made of nested boxes (ISO/IEC 14496-12).
// So is Canon's CR3. What this folder exports is for the modules of HEIC and AVIF.

namespace kiln::io::heif {

/// `cause` completes "the file is damaged: ".
KILN_API Error damaged(std::string_view cause);

/// Reads the big-endian fields of a box in order. Reading past its end throws Error.
class KILN_API Fields {
public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  std::string_view bytes(std::uint64_t count);
  /// An unsigned number of up to 8 bytes.
  std::uint64_t number(std::uint64_t size);
  /// Text that ends with a zero byte, or with the box.
  std::string_view text();
  /// The first four bytes of a full box, without their flags.
  std::uint64_t version() { return number(4) >> 24; }

private:
  std::string_view rest_;
};

struct Box {
  std::string_view type, contents;
};

/// The start of a box. Its size counts the header too.
struct BoxHeader {
  static constexpr std::size_t shortest = 8, longest = 16;

  std::string_view type;
  std::uint64_t size = 0, header_size = 0;
};

/// The header with which these bytes start. A box that states no size takes all the `room` that is left.
BoxHeader header_of(std::string_view bytes, std::uint64_t room);

/// The boxes that follow one another in these bytes.
std::vector<Box> boxes_in(std::string_view bytes);

/// The bytes of a number and of a box, as a file holds them.
KILN_API std::string big_endian(std::uint64_t number, int size);
KILN_API std::string box(std::string_view type, std::string_view contents);

/// Whether a file that starts with these bytes claims one of the brands, which are separated by spaces.
bool has_brand(std::string_view start, std::string_view brands);

inline constexpr std::string_view avif_brands = "avif avis";

}  // namespace kiln::io::heif
