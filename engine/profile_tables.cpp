#include "engine/profile_tables.hpp"

#include <lcms2.h>
#include <kiln/engine/colour_cube.hpp>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/view.hpp>

namespace kiln {
namespace {

/// Samples along each side of the colour cube. Those of a profile's own grid of 9 or 17 are among them.
constexpr int cube_side = 49;

struct CubeLookup {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Table<F> cube) {
    return look_up_in_cube(in, cube_side, cube);
  }
};

using OpenProfile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;

OpenProfile opened(const ColourSpace& space) {
  return {cmsOpenProfileFromMem(space.icc.data(), static_cast<cmsUInt32Number>(space.icc.size())), &cmsCloseProfile};
}

std::vector<std::byte> raw_tag(const OpenProfile& profile, cmsTagSignature tag) {
  std::vector<std::byte> bytes(cmsReadRawTag(profile.get(), tag, nullptr, 0));
  if (!bytes.empty()) cmsReadRawTag(profile.get(), tag, bytes.data(), bytes.size());
  return bytes;
}

/// Converts in place, from a space's encoded values to XYZ or the other way. False if the profile cannot.
bool apply_profile(const ColourSpace& space, bool to_xyz, std::vector<float>& colours) {
  const OpenProfile rgb = opened(space), xyz{cmsCreateXYZProfile(), &cmsCloseProfile};
  const std::unique_ptr<void, decltype(&cmsDeleteTransform)> transform{
      cmsCreateTransform((to_xyz ? rgb : xyz).get(), to_xyz ? TYPE_RGB_FLT : TYPE_XYZ_FLT, (to_xyz ? xyz : rgb).get(),
                         to_xyz ? TYPE_XYZ_FLT : TYPE_RGB_FLT, INTENT_RELATIVE_COLORIMETRIC,
                         cmsFLAGS_BLACKPOINTCOMPENSATION | cmsFLAGS_NOOPTIMIZE),
      &cmsDeleteTransform};
  if (transform) cmsDoTransform(transform.get(), colours.data(), colours.data(), colours.size() / 3);
  return transform != nullptr;
}

std::vector<float> even_cube() {
  std::vector<float> colours;
  for (int index = 0; index < cube_side * cube_side * cube_side; ++index) {
    for (const int step : {index % cube_side, index / cube_side % cube_side, index / cube_side / cube_side}) {
      colours.push_back(static_cast<float>(step) / (cube_side - 1));
    }
  }
  return colours;
}

std::vector<float> converted_colours(const std::vector<float>& colours, const Format& from, const Format& to) {
  std::vector<float> result(colours.size());
  const Region row{.width = std::ssize(colours) / 3, .height = 1};
  convert(ConstPixels::packed(reinterpret_cast<const std::byte*>(colours.data()), row, from),
          Pixels::packed(reinterpret_cast<std::byte*>(result.data()), row, to));
  return result;
}

}  // namespace

bool needs_table(const ColourSpace& space) {
  if (space.icc.empty()) return false;
  const OpenProfile profile = opened(space);
  if (!profile || cmsGetColorSpace(profile.get()) != cmsSigRgbData) return false;
  if (cmsIsMatrixShaper(profile.get()) == 0 || cmsIsTag(profile.get(), cmsSigAToB0Tag) != 0) return true;
  const auto red = raw_tag(profile, cmsSigRedTRCTag);
  return red != raw_tag(profile, cmsSigGreenTRCTag) || red != raw_tag(profile, cmsSigBlueTRCTag);
}

std::optional<TableConversion> table_conversion(const Format& from, const Format& to) {
  if (from.is_data() || to.is_data() || from.space == to.space) return std::nullopt;
  const ColourSpace &source = from.colour_space(), &target = to.colour_space();
  const bool leaves = from.colours == 3 && needs_table(source), enters = to.colours == 3 && needs_table(target);
  if ((!leaves && !enters) || source == target) return std::nullopt;

  const auto with_primaries = [](const std::array<float, 9>& to_xyz) {
    return std::make_shared<const ColourSpace>(ColourSpace{.to_xyz = to_xyz});
  };
  Format input{.light = Light::encoded, .space = leaves ? from.space : with_primaries(source.to_xyz)};
  Format output{.space = with_primaries({1, 0, 0, 0, 1, 0, 0, 0, 1})};
  std::vector<float> cube = even_cube();
  if (!leaves || !apply_profile(source, true, cube)) cube = converted_colours(cube, input, output);
  if (enters && apply_profile(target, false, cube)) output = {.light = Light::encoded, .space = to.space};
  input.alpha = output.alpha = from.has_alpha() ? Alpha::straight : Alpha::none;
  return TableConversion{&formula_of<CubeLookup>(), input, output, std::move(cube)};
}

}  // namespace kiln
