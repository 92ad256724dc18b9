#pragma once

#include <kiln/engine/format.hpp>
#include <kiln/engine/params.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

// Coding-independent code points (CICP) are the numbers by which ITU-T H.273 names primaries and curves.

namespace kiln::io {

struct CodePoints {
  static constexpr std::uint16_t unspecified = 2;
  static constexpr std::uint16_t srgb_primaries = 1;
  static constexpr std::uint16_t linear = 8, srgb_curve = 13, pq = 16, hlg = 18;

  std::uint16_t primaries = unspecified, transfer = unspecified;

  bool is_hdr() const { return transfer == pq || transfer == hlg; }
  /// Whether the curve is that of BT.709, which BT.601 and BT.2020 share.
  bool has_video_curve() const { return transfer == 1 || transfer == 6 || transfer == 14 || transfer == 15; }

  friend bool operator==(const CodePoints&, const CodePoints&) = default;
};

/// Throws an Error that reads "`declarer` declares `what`, which kiln does not convert", with the remedy, unless `load`
/// is told whether the samples are data.
KILN_API void refuse_unless_data_is_stated(std::string_view declarer, std::string_view what, const Params& load);

/// The space that code points declare for an image with 1 or 3 colours. Null if they specify nothing.
/// PQ, HLG and unknown numbers are refused as above, or else give null. `declarer` is as "its cICP chunk".
KILN_API std::shared_ptr<const ColourSpace> space_of_code_points(CodePoints codes, int colours,
                                                                 std::string_view declarer, const Params& load);

/// The code points that mean the same colours as this format, if there are any.
KILN_API std::optional<CodePoints> code_points_of(const Format& format);

}  // namespace kiln::io
