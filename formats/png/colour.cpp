#include "formats/png/colour.hpp"

#include <fmt/format.h>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/primaries.hpp>

namespace kiln::io {
namespace {

/// The four bytes of the cICP chunk, whose numbers are those of ITU-T H.273.
struct CodePoints {
  static constexpr std::uint8_t unspecified = 2, pq = 16, hlg = 18;
  std::uint8_t primaries, transfer, matrix, full_range;
};

std::optional<Chromaticities> primaries_of(const CodePoints& codes) {
  switch (codes.primaries) {
    case 1:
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

std::optional<ToneCurve> curve_of(const CodePoints& codes) {
  switch (codes.transfer) {
    case 1:  // BT.709, whose curve BT.601 and BT.2020 share
    case 6:
    case 14:
    case 15:
      return ToneCurve{.gamma = 1 / 0.45f, .a = 1 / 1.099f, .b = 0.099f / 1.099f, .c = 1 / 4.5f, .d = 0.081f};
    case 4:
      return ToneCurve::power(2.2f);
    case 5:
      return ToneCurve::power(2.8f);
    case 8:
      return ToneCurve::power(1);
    case 13:
    case CodePoints::unspecified:
      return ToneCurve{};
    default:
      return std::nullopt;
  }
}

/// What keeps the samples from being read as colour, if anything does.
std::string obstacle_in(const CodePoints& codes) {
  if (codes.transfer == CodePoints::pq) return "HDR in the PQ curve";
  if (codes.transfer == CodePoints::hlg) return "HDR in the HLG curve";
  if (!curve_of(codes)) return fmt::format("transfer function {}", codes.transfer);
  if (!primaries_of(codes)) return fmt::format("colour primaries {}", codes.primaries);
  if (codes.matrix != 0) return fmt::format("matrix coefficients {}", codes.matrix);
  return codes.full_range == 0 ? "the narrow range of video" : "";
}

std::shared_ptr<const ColourSpace> space_of_code_points(std::string_view bytes, int colours, const Params& load) {
  if (bytes.size() != sizeof(CodePoints)) return nullptr;
  CodePoints codes{};
  bytes.copy(reinterpret_cast<char*>(&codes), sizeof codes);
  if (codes.primaries == CodePoints::unspecified && codes.transfer == CodePoints::unspecified) return nullptr;
  if (colours == 1) codes.primaries = CodePoints::unspecified;
  const auto primaries = primaries_of(codes);
  const auto curve = curve_of(codes);
  const std::string obstacle = obstacle_in(codes);
  if (primaries && curve && obstacle.empty()) {
    return space_of(*primaries, *curve, fmt::format("cICP {}/{}", codes.primaries, codes.transfer));
  }
  if (load.has("data")) return nullptr;
  throw Error(fmt::format(
      "its cICP chunk declares {}, which kiln does not convert; `load data=true` reads the samples as they are",
      obstacle));
}

std::shared_ptr<const ColourSpace> space_of_iccp(const PngDecoder& file, int colours, const Warn& warn) {
  png_charp name = nullptr;
  png_bytep icc = nullptr;
  png_uint_32 size = 0;
  int compression = 0;
  if (png_get_iCCP(file.png, file.info, &name, &compression, &icc, &size) == 0) return nullptr;
  return space_of_profile(std::as_bytes(std::span{icc, size}), colours, warn);
}

std::shared_ptr<const ColourSpace> space_of_plain_chunks(const PngDecoder& file, int colours) {
  if (png_get_valid(file.png, file.info, PNG_INFO_sRGB | PNG_INFO_gAMA | PNG_INFO_cHRM) == 0) return nullptr;
  auto space = std::make_shared<ColourSpace>();
  if (png_get_valid(file.png, file.info, PNG_INFO_sRGB) != 0) return space;
  if (double encoding = 0; png_get_gAMA(file.png, file.info, &encoding) != 0) {
    space->curve = ToneCurve::power(static_cast<float>(1 / encoding));
    space->name = fmt::format("gamma {:.3g}", 1 / encoding);
  }
  std::array<double, 8> xy{};
  if (colours == 3 &&
      png_get_cHRM(file.png, file.info, xy.data(), &xy[1], &xy[2], &xy[3], &xy[4], &xy[5], &xy[6], &xy[7]) != 0) {
    space->to_xyz = matrix_of_chromaticities(xy);
    if (space->to_xyz != ColourSpace{}.to_xyz) space->name += " with its own primaries";
  }
  return space;
}

}  // namespace

std::shared_ptr<const ColourSpace> declared_png_space(const PngDecoder& file, std::string_view code_points, int colours,
                                                      const LoadRequest& request) {
  auto coded = space_of_code_points(code_points, colours, request.params);
  auto profiled = space_of_iccp(file, colours, request.warn);
  // Where the two agree, the profile is kept so that it can be saved again.
  if (profiled && (!coded || same_colours(*coded, *profiled))) return profiled;
  return coded ? coded : space_of_plain_chunks(file, colours);
}

}  // namespace kiln::io
