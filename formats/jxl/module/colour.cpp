#include "formats/jxl/module/colour.hpp"

#include <fmt/format.h>
#include <jxl/encode.h>
#include <kiln/formats/code_points.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/primaries.hpp>

#include <algorithm>
#include <utility>

namespace kiln::io {
namespace {

using SharedSpace = std::shared_ptr<const ColourSpace>;

SharedSpace space_with_gamma(double gamma) {
  return space_of(chromaticities_named("sRGB"), ToneCurve::power(static_cast<float>(gamma)),
                  fmt::format("gamma {:.3g}", gamma));
}

/// The declared curve, on sRGB's primaries. It is null for PQ and HLG, if they are not refused.
SharedSpace space_with_curve(const JxlColorEncoding& encoding, const Params& load) {
  constexpr double cinema_gamma = 2.6;
  if (encoding.transfer_function == JXL_TRANSFER_FUNCTION_GAMMA) return space_with_gamma(1 / encoding.gamma);
  if (encoding.transfer_function == JXL_TRANSFER_FUNCTION_DCI) return space_with_gamma(cinema_gamma);
  if (encoding.transfer_function == JXL_TRANSFER_FUNCTION_SRGB) return std::make_shared<const ColourSpace>();
  if (encoding.transfer_function == JXL_TRANSFER_FUNCTION_LINEAR) return named_space("scRGB");
  // The other curves have the numbers of their code points.
  const CodePoints codes{CodePoints::srgb_primaries, static_cast<std::uint16_t>(encoding.transfer_function)};
  return space_of_code_points(codes, 3, "its header", load);
}

SharedSpace space_of_encoding(const JxlColorEncoding& encoding, const Params& load) {
  SharedSpace curved = space_with_curve(encoding, load);
  if (!curved || encoding.color_space != JXL_COLOR_SPACE_RGB) return curved;
  const Chromaticities xy{encoding.white_point_xy[0],    encoding.white_point_xy[1],     encoding.primaries_red_xy[0],
                          encoding.primaries_red_xy[1],  encoding.primaries_green_xy[0], encoding.primaries_green_xy[1],
                          encoding.primaries_blue_xy[0], encoding.primaries_blue_xy[1]};
  const SharedSpace primaries = space_of_chromaticities(xy);
  if (!primaries) return curved;
  return space_of(xy, curved->curve, fmt::format("{} with the curve of {}", primaries->name, curved->name));
}

}  // namespace

Format in_declared_jxl_space(Format format, const JxlHeader& header, const LoadRequest& request) {
  format.space = header.encoding ? space_of_encoding(*header.encoding, request.params)
                                 : space_of_profile(header.icc, format.colours, request.warn);
  // The colours of a lossy file can be decoded only to a matrix and a curve, which merely approximate such a profile.
  if (header.is_xyb() && needs_table(format.colour_space())) {
    ColourSpace plain = *format.space;
    plain.icc.clear();
    format.space = std::make_shared<const ColourSpace>(std::move(plain));
  }
  const bool is_linear = !is_integer(format.type) && format.colour_space().curve == ToneCurve::power(1);
  format.light = is_linear ? Light::linear : Light::encoded;
  // Every file declares some space. Where that is the one of an untagged file, it must not count against the mark.
  if (!needs_profile(format)) format.space = nullptr;
  return format;
}

std::optional<JxlColorEncoding> jxl_encoding_of(const Format& format) {
  const ColourSpace &space = format.colour_space(), srgb;
  JxlColorEncoding encoding{};
  JxlColorEncodingSetToSRGB(&encoding, format.colours == 1 ? JXL_TRUE : JXL_FALSE);
  if (format.light == Light::linear || space.curve == ToneCurve::power(1)) {
    encoding.transfer_function = JXL_TRANSFER_FUNCTION_LINEAR;
  } else if (space.curve == ToneCurve::power(space.curve.gamma) && space.curve.gamma > 1) {
    encoding.transfer_function = JXL_TRANSFER_FUNCTION_GAMMA;
    encoding.gamma = 1.0 / space.curve.gamma;
  } else if (space.curve != srgb.curve) {
    return std::nullopt;
  }
  if (format.colours == 1 || space.to_xyz == srgb.to_xyz) return encoding;

  const Chromaticities xy = chromaticities_of(space.to_xyz);
  if (!std::ranges::all_of(xy, [](double value) { return value > 0 && value < 1; })) return std::nullopt;
  // libjxl recognises the numbers that it has names for.
  encoding.white_point = JXL_WHITE_POINT_CUSTOM;
  encoding.primaries = JXL_PRIMARIES_CUSTOM;
  std::copy_n(xy.data(), 2, encoding.white_point_xy);
  std::copy_n(&xy[2], 2, encoding.primaries_red_xy);
  std::copy_n(&xy[4], 2, encoding.primaries_green_xy);
  std::copy_n(&xy[6], 2, encoding.primaries_blue_xy);
  return encoding;
}

}  // namespace kiln::io
