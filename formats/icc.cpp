#include <kiln/formats/icc.hpp>

#include <lcms2.h>
#include <kiln/formats/primaries.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Transform = std::unique_ptr<void, decltype(&cmsDeleteTransform)>;
using Matrix = std::array<float, 9>;

constexpr std::array colourant_tags{cmsSigRedColorantTag, cmsSigGreenColorantTag, cmsSigBlueColorantTag};

Profile owned(cmsHPROFILE profile) { return {profile, &cmsCloseProfile}; }

/// Null unless it is a valid profile for these channels.
Profile open_profile(std::span<const std::byte> icc, cmsColorSpaceSignature channels) {
  Profile profile = owned(cmsOpenProfileFromMem(icc.data(), static_cast<cmsUInt32Number>(icc.size())));
  if (profile && cmsGetColorSpace(profile.get()) != channels) profile.reset();
  return profile;
}

cmsColorSpaceSignature signature_for(int colours) { return colours == 1 ? cmsSigGrayData : cmsSigRgbData; }

/// A formula, where one fits the samples: it is faster than a table, and extends beyond 0 to 1.
ToneCurve curve_through(std::vector<float> samples) {
  const auto last = static_cast<float>(samples.size() - 1);
  const auto fits = [&](const ToneCurve& curve, float tolerance) {
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const float v = static_cast<float>(i) / last;
      const float linear = v >= curve.d ? std::pow(curve.a * v + curve.b, curve.gamma) : curve.c * v;
      if (!(std::abs(linear - samples[i]) < tolerance)) return false;
    }
    return true;
  };
  // Compact sRGB profiles trace the curve with as few as 26 points.
  if (fits(ToneCurve{}, 1e-3f)) return {};
  if (fits(ToneCurve::power(1), 1e-4f)) return ToneCurve::power(1);
  auto power = ToneCurve::power(-std::log2(samples[samples.size() / 2]));
  if (fits(power, 1e-4f)) return power;
  return {.table = std::move(samples)};
}

/// Measures the profile on a grey ramp and the primaries, which works however it is built. False if it is not rising.
bool measure(const Transform& to_xyz, int colours, ColourSpace& space) {
  const auto xyz_of = [&](const std::array<float, 3>& colour) {
    std::array<float, 3> xyz{};
    cmsDoTransform(to_xyz.get(), colour.data(), xyz.data(), 1);
    return xyz;
  };
  const auto black = xyz_of({0, 0, 0}), white = xyz_of({1, 1, 1});
  if (!(white[1] > black[1])) return false;

  constexpr int steps = 1024;
  std::vector<float> ramp(steps + 1);
  for (int i = 1; i <= steps; ++i) {
    const float v = static_cast<float>(i) / steps;
    const float linear = (xyz_of({v, v, v})[1] - black[1]) / (white[1] - black[1]);
    ramp[i] = std::max(std::nextafter(ramp[i - 1], 2.0f), linear);
  }
  space.curve = curve_through(std::move(ramp));

  if (colours == 1) return true;
  for (int primary = 0; primary < 3; ++primary) {
    std::array<float, 3> colour{};
    colour[primary] = 1;
    const auto xyz = xyz_of(colour);
    for (int row = 0; row < 3; ++row) space.to_xyz[3 * row + primary] = xyz[row] - black[row];
  }
  space.to_xyz = snapped_to_srgb(space.to_xyz);
  return true;
}

using Curve = std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)>;

Curve to_lcms(const ToneCurve& curve) {
  const double parameters[]{curve.gamma, curve.a, curve.b, curve.c, curve.d, curve.e, curve.f};
  const int kind = curve == ToneCurve::power(curve.gamma) ? 1 : 5;
  return {curve.table.empty() ? cmsBuildParametricToneCurve(nullptr, kind, parameters)
                              : cmsBuildTabulatedToneCurveFloat(nullptr, curve.table.size(), curve.table.data()),
          &cmsFreeToneCurve};
}

std::vector<std::byte> new_profile(int colours, const Matrix& to_xyz, const ToneCurve& tone, const std::string& name) {
  const Curve curve = to_lcms(tone);
  cmsToneCurve* const curves[]{curve.get(), curve.get(), curve.get()};
  const Profile profile = owned(colours == 1 ? cmsCreateGrayProfile(cmsD50_xyY(), curve.get())
                                             : cmsCreateRGBProfile(cmsD50_xyY(), nullptr, curves));
  if (!profile) throw Error("cannot make a colour profile");
  for (int primary = 0; colours == 3 && primary < 3; ++primary) {
    const cmsCIEXYZ xyz{to_xyz[primary], to_xyz[3 + primary], to_xyz[6 + primary]};
    cmsWriteTag(profile.get(), colourant_tags[primary], &xyz);
  }
  const std::unique_ptr<cmsMLU, decltype(&cmsMLUfree)> description{cmsMLUalloc(nullptr, 1), &cmsMLUfree};
  cmsMLUsetASCII(description.get(), "en", "US", name.c_str());
  cmsWriteTag(profile.get(), cmsSigProfileDescriptionTag, description.get());

  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile.get(), nullptr, &size);
  std::vector<std::byte> icc(size);
  if (size == 0 || cmsSaveProfileToMem(profile.get(), icc.data(), &size) == 0)
    throw Error("cannot make a colour profile");
  // A fixed date of creation, so that the same image always gives the same file.
  constexpr std::array<std::uint16_t, 6> date{2000, 1, 1, 0, 0, 0};
  for (std::size_t i = 0; i < date.size(); ++i) {
    icc[24 + 2 * i] = static_cast<std::byte>(date[i] >> 8);
    icc[25 + 2 * i] = static_cast<std::byte>(date[i]);
  }
  return icc;
}

template <class Sample>
void mix_ideal_inks(const Sample* cmyk, Sample* rgb, std::size_t pixels, int channels) {
  constexpr std::uint32_t full = std::numeric_limits<Sample>::max();
  for (std::size_t i = 0; i < pixels; ++i, cmyk += channels + 1, rgb += channels) {
    for (int c = 0; c < 3; ++c) rgb[c] = static_cast<Sample>(((full - cmyk[c]) * (full - cmyk[3]) + full / 2) / full);
    if (channels == 4) rgb[3] = cmyk[4];
  }
}

}  // namespace

std::shared_ptr<const ColourSpace> space_of_profile(std::span<const std::byte> icc, int colours, const Warn& warn) {
  const Profile profile = open_profile(icc, signature_for(colours)), xyz = owned(cmsCreateXYZProfile());
  const Transform to_xyz{profile
                             ? cmsCreateTransform(profile.get(), colours == 1 ? TYPE_GRAY_FLT : TYPE_RGB_FLT, xyz.get(),
                                                  TYPE_XYZ_FLT, INTENT_RELATIVE_COLORIMETRIC, cmsFLAGS_NOOPTIMIZE)
                             : nullptr,
                         &cmsDeleteTransform};
  ColourSpace space;
  space.icc.assign(icc.begin(), icc.end());
  if (!to_xyz || !measure(to_xyz, colours, space)) {
    warn("its colour profile is damaged or meant for other channels, and is ignored");
    return nullptr;
  }
  std::array<char, 128> name{};
  cmsGetProfileInfoASCII(profile.get(), cmsInfoDescription, "en", "US", name.data(), name.size() - 1);
  space.name = name[0] != 0 ? name.data() : "unnamed profile";
  return std::make_shared<const ColourSpace>(std::move(space));
}

int colours_of_output_profile(std::span<const std::byte> icc) {
  if (open_profile(icc, cmsSigCmykData)) throw Error("it is a CMYK profile; kiln converts from CMYK, but not to it");
  for (const int colours : {1, 3}) {
    const Profile profile = open_profile(icc, signature_for(colours));
    if (!profile) continue;
    if (cmsIsMatrixShaper(profile.get()) != 0 || cmsIsTag(profile.get(), cmsSigBToA0Tag) != 0) return colours;
    throw Error("the profile only tells what a device's values mean, and has no table for converting to them");
  }
  throw Error("it is not an ICC profile for RGB or grey");
}

std::vector<std::byte> profile_of(const Format& format) {
  const ColourSpace& space = format.colour_space();
  if (format.light == Light::linear && space.curve != ToneCurve::power(1)) {
    return new_profile(format.colours, space.to_xyz, ToneCurve::power(1), space.name + ", linear");
  }
  if (open_profile(space.icc, signature_for(format.colours))) return space.icc;
  return new_profile(format.colours, space.to_xyz, space.curve, space.name);
}

bool needs_profile(const Format& format) {
  if (format.is_data()) return false;
  const ColourSpace &space = format.colour_space(), srgb;
  const bool linear = format.light == Light::linear;
  return !space.icc.empty() || space.to_xyz != srgb.to_xyz || linear == is_integer(format.type) ||
         (!linear && space.curve != srgb.curve);
}

CmykToRgb::CmykToRgb(std::span<const std::byte> icc, Format rgb, const Warn& warn) : format_(std::move(rgb)) {
  if (icc.empty()) return;
  const Profile inks = open_profile(icc, cmsSigCmykData), srgb = owned(cmsCreate_sRGBProfile());
  const cmsUInt32Number samples = BYTES_SH(size_of(format_.type)) | EXTRA_SH(format_.has_alpha() ? 1 : 0);
  auto* transform =
      inks ? cmsCreateTransform(inks.get(), COLORSPACE_SH(PT_CMYK) | CHANNELS_SH(4) | samples, srgb.get(),
                                COLORSPACE_SH(PT_RGB) | CHANNELS_SH(3) | samples, INTENT_RELATIVE_COLORIMETRIC,
                                cmsFLAGS_BLACKPOINTCOMPENSATION | cmsFLAGS_COPY_ALPHA)
           : nullptr;
  if (transform == nullptr) {
    warn("its CMYK profile is damaged, and is ignored");
    return;
  }
  transform_ = {transform, &cmsDeleteTransform};
}

void CmykToRgb::operator()(const std::byte* cmyk, std::byte* rgb, std::size_t pixels) const {
  if (transform_) {
    cmsDoTransform(transform_.get(), cmyk, rgb, static_cast<cmsUInt32Number>(pixels));
  } else if (format_.type == SampleType::u8) {
    mix_ideal_inks(reinterpret_cast<const std::uint8_t*>(cmyk), reinterpret_cast<std::uint8_t*>(rgb), pixels,
                   format_.channels());
  } else {
    mix_ideal_inks(reinterpret_cast<const std::uint16_t*>(cmyk), reinterpret_cast<std::uint16_t*>(rgb), pixels,
                   format_.channels());
  }
}

}  // namespace kiln::io
