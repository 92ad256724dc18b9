#pragma once

#include "formats/heif/boxes.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace kiln::io::heif {

/// Throws Error unless something that a video codec's header must have is so.
inline void require_valid_header(bool condition) {
  if (!condition) throw damaged("the header of a coded picture is not valid");
}

/// HEVC and AV1 have no checksum, and most decoders paint on through damage. But coded pixels never have a long run of
/// zeros, so this throws Error for the gaps that a failed download or a bad card leaves.
inline void check_for_gaps(std::string_view data) {
  constexpr std::size_t shortest_gap = 256;
  if (data.find(std::string(shortest_gap, '\0')) != std::string_view::npos)
    throw damaged("part of a picture is missing");
}

/// Reads the fields of a header of HEVC or AV1 in order. Reading past its end throws Error.
class Bits {
public:
  explicit Bits(std::string_view bytes) : bytes_(bytes) {}

  void skip(std::int64_t bits) { position_ += bits; }

  bool flag() {
    require_valid_header(position_ / 8 < std::ssize(bytes_));
    const int bit = static_cast<std::uint8_t>(bytes_[position_ / 8]) >> (7 - position_ % 8) & 1;
    ++position_;
    return bit != 0;
  }

  std::int64_t number(std::int64_t bits) {
    std::int64_t value = 0;
    while (bits-- > 0) value = 2 * value + (flag() ? 1 : 0);
    return value;
  }

  /// An exponential Golomb code, which must not be above `most`.
  std::int64_t code(std::int64_t most = UINT32_MAX) {
    int zeros = 0;
    while (!flag()) ++zeros;
    require_valid_header(zeros < 32);
    const std::int64_t value = (std::int64_t{1} << zeros) - 1 + number(zeros);
    require_valid_header(value <= most);
    return value;
  }

  void skip_codes(std::int64_t count) {
    while (count-- > 0) code();
  }

private:
  std::string_view bytes_;
  std::int64_t position_ = 0;
};

}  // namespace kiln::io::heif
