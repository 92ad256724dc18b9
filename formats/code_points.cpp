#include <kiln/formats/code_points.hpp>

#include <fmt/format.h>
#include <kiln/formats/primaries.hpp>

#include <string>

namespace kiln::io {
namespace {

/// No primaries and no curve have a higher number.
constexpr std::uint16_t last_code_point = 22;

std::optional<Chromaticities> coded_primaries(std::uint16_t code) {
  switch (code) {
    case CodePoints::srgb_primaries:
    case CodePoints::unspecified:
      return chromaticities_named("sRGB");
    case 4:  // BT.470 System M
      return Chromaticities{0.31, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08};
    case 5:  // BT.601 with 625 lines
      return Chromaticities{0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06};
    case 6:  // BT.601 with 525 lines
    case 7:
      return Chromaticities{0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07};
    case 9:
      return chromaticities_named("Rec2020");
    case 10:
      return xyz_chromaticities;
    case 11:  // DCI-P3
      return Chromaticities{0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06};
    case 12:
      return chromaticities_named("Display-P3");
    default:
      return std::nullopt;
  }
}

std::optional<ToneCurve> coded_curve(std::uint16_t code) {
  if (CodePoints{.transfer = code}.has_video_curve()) {
    return ToneCurve{.gamma = 1 / 0.45f, .a = 1 / 1.099f, .b = 0.099f / 1.099f, .c = 1 / 4.5f, .d = 0.081f};
  }
  switch (code) {
    case 4:
      return ToneCurve::power(2.2f);
    case 5:
      return ToneCurve::power(2.8f);
    case CodePoints::linear:
      return ToneCurve::power(1);
    case CodePoints::srgb_curve:
    case CodePoints::unspecified:
      return ToneCurve{};
    default:
      return std::nullopt;
  }
}

/// Names the part of the code points that kiln has no space for.
std::string obstacle_in(CodePoints codes) {
  if (codes.transfer == CodePoints::pq) return "HDR in the PQ curve";
  if (codes.transfer == CodePoints::hlg) return "HDR in the HLG curve";
  if (!coded_curve(codes.transfer)) return fmt::format("transfer function {}", codes.transfer);
  return fmt::format("colour primaries {}", codes.primaries);
}

/// The lowest number, other than `unspecified`, that passes a test.
template <class Test>
std::optional<std::uint16_t> first_code_point(const Test& passes) {
  for (std::uint16_t code = 1; code <= last_code_point; ++code) {
    if (code != CodePoints::unspecified && passes(code)) return code;
  }
  return std::nullopt;
}

}  // namespace

void refuse_unless_data_is_stated(std::string_view declarer, std::string_view what, const Params& load) {
  if (load.has("data")) return;
  throw Error(fmt::format("{} declares {}, which kiln does not convert; `load data=true` reads the samples as they are",
                          declarer, what));
}

std::shared_ptr<const ColourSpace> space_of_code_points(CodePoints codes, int colours, std::string_view declarer,
                                                        const Params& load) {
  if (codes == CodePoints{}) return nullptr;
  if (colours == 1) codes.primaries = CodePoints::unspecified;
  const auto primaries = coded_primaries(codes.primaries);
  const auto curve = coded_curve(codes.transfer);
  if (primaries && curve) {
    return space_of(*primaries, *curve, fmt::format("CICP {}/{}", codes.primaries, codes.transfer));
  }
  refuse_unless_data_is_stated(declarer, obstacle_in(codes), load);
  return nullptr;
}

std::optional<CodePoints> code_points_of(const Format& format) {
  const ColourSpace& space = format.colour_space();
  if (format.is_data() || needs_table(space)) return std::nullopt;
  const auto primaries = first_code_point([&](std::uint16_t code) {
    const auto xy = coded_primaries(code);
    return xy && same_colours({.to_xyz = matrix_of_chromaticities(*xy)}, {.to_xyz = space.to_xyz});
  });
  const ColourSpace encoding{.curve = format.light == Light::linear ? ToneCurve::power(1) : space.curve};
  const auto transfer = first_code_point([&](std::uint16_t code) {
    const auto curve = coded_curve(code);
    return curve && same_colours({.curve = *curve}, encoding);
  });
  if (!primaries || !transfer) return std::nullopt;
  return CodePoints{*primaries, *transfer};
}

}  // namespace kiln::io
