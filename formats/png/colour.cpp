#include "formats/png/colour.hpp"

#include <fmt/format.h>
#include <kiln/formats/code_points.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/primaries.hpp>

namespace kiln::io {
namespace {

std::shared_ptr<const ColourSpace> space_of_cicp(std::string_view chunk, int colours, const Params& load) {
  constexpr std::string_view declarer = "its cICP chunk";
  if (chunk.size() != 4) return nullptr;
  const auto field = [&](std::size_t index) { return static_cast<std::uint8_t>(chunk[index]); };
  const CodePoints codes{.primaries = field(0), .transfer = field(1)};
  const int matrix = field(2);
  const bool is_full_range = field(3) != 0;
  auto space = space_of_code_points(codes, colours, declarer, load);
  if (!space || (matrix == 0 && is_full_range)) return space;
  refuse_unless_data_is_stated(
      declarer, matrix != 0 ? fmt::format("matrix coefficients {}", matrix) : "the narrow range of video", load);
  return nullptr;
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
  auto coded = space_of_cicp(code_points, colours, request.params);
  auto profiled = space_of_iccp(file, colours, request.warn);
  // Where the two agree, the profile is kept so that it can be saved again.
  if (profiled && (!coded || same_colours(*coded, *profiled))) return profiled;
  return coded ? coded : space_of_plain_chunks(file, colours);
}

}  // namespace kiln::io
