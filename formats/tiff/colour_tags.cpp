#include "formats/tiff/colour_tags.hpp"

#include "formats/tiff/description.hpp"
#include "formats/tiff/exif_directories.hpp"
#include "formats/tiff/software.hpp"

#include <lcms2.h>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/icc.hpp>
#include <kiln/formats/primaries.hpp>

#include <algorithm>

namespace kiln::io {
namespace {

constexpr std::uint16_t decode_tag = 433;

std::vector<std::vector<std::uint16_t>> transfer_tables(const TiffDirectory& page, int bits) {
  if (bits > 16) return {};
  const auto all = page.integers(TIFFTAG_TRANSFERFUNCTION);
  const std::ptrdiff_t size = std::ptrdiff_t{1} << bits;
  if (std::ssize(all) != size && std::ssize(all) != 3 * size) return {};
  std::vector<std::vector<std::uint16_t>> tables;
  for (auto start = all.begin(); start != all.end(); start += size) tables.emplace_back(start, start + size);
  return tables;
}

/// That is the one space which EXIF's own directories can name.
bool declares_adobe_rgb(const TiffDirectory& page) {
  if (!page.has(TIFFTAG_EXIFIFD)) return false;
  const auto exif = exif_of_tiff(page, [](const std::string& /*message*/) {});
  return exif && exif_colour_space(*exif);
}

using OwnedCurve = std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)>;

OwnedCurve curve_of_table(const std::vector<std::uint16_t>& table) {
  // Little CMS limits a curve's length. This many points divide a 16-bit table evenly.
  constexpr std::size_t most_points = 4370;
  std::vector<std::uint16_t> points(std::min(table.size(), most_points));
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = table[i * (table.size() - 1) / (points.size() - 1)];
  return {cmsBuildTabulatedToneCurve16(nullptr, points.size(), points.data()), &cmsFreeToneCurve};
}

/// A profile that says the same as these tags. It is empty if they make no sense.
std::vector<std::byte> profile_of_tables(const std::vector<std::vector<std::uint16_t>>& tables, int colours,
                                         const Chromaticities& xy) {
  const OwnedCurve red = curve_of_table(tables.front()), green = curve_of_table(tables[tables.size() / 2]),
                   blue = curve_of_table(tables.back());
  cmsToneCurve* const curves[]{red.get(), green.get(), blue.get()};
  const cmsCIExyY white{xy[0], xy[1], 1};
  const cmsCIExyYTRIPLE primaries{{xy[2], xy[3], 1}, {xy[4], xy[5], 1}, {xy[6], xy[7], 1}};
  const std::unique_ptr<void, decltype(&cmsCloseProfile)> profile{
      colours == 1 ? cmsCreateGrayProfile(cmsD50_xyY(), red.get()) : cmsCreateRGBProfile(&white, &primaries, curves),
      &cmsCloseProfile};
  cmsUInt32Number size = 0;
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) return {};
  std::vector<std::byte> icc(size);
  cmsSaveProfileToMem(profile.get(), icc.data(), &size);
  // Without the time of its making, the same tags always give the same profile.
  constexpr std::size_t date_offset = 24;
  constexpr std::array<std::uint8_t, 12> date{2000 / 256, 2000 % 256, 0, 1, 0, 1};
  std::ranges::copy(std::as_bytes(std::span{date}), &icc[date_offset]);
  return icc;
}

}  // namespace

std::shared_ptr<const ColourSpace> TiffSpaceTags::space(int colours, const Warn& warn) const {
  if (!profile.empty()) return space_of_profile(profile, colours, warn);
  if (is_adobe_rgb && colours == 3 && transfer_function.empty()) return named_space("AdobeRGB");

  Chromaticities xy = chromaticities_named("sRGB");
  if (white.size() == 2 && white[1] > 0) std::ranges::copy(white, xy.begin());
  if (primaries.size() == 6) std::ranges::copy(primaries, &xy[2]);
  if (!transfer_function.empty())
    return space_of_profile(profile_of_tables(transfer_function, colours, xy), colours, warn);
  return colours == 3 && primaries.size() == 6 ? space_of_chromaticities(xy) : nullptr;
}

TiffColourTags::TiffColourTags(TiffHandle& tiff, const TiffDirectory& page)
    : layout(tiff.go_to(page.offset())),
      space{.profile = page.bytes(TIFFTAG_ICCPROFILE),
            .white = page.numbers(TIFFTAG_WHITEPOINT),
            .primaries = page.numbers(TIFFTAG_PRIMARYCHROMATICITIES),
            .transfer_function = transfer_tables(page, std::max<int>(layout.bits, 1)),
            .is_adobe_rgb = layout.samples >= 3 && declares_adobe_rgb(page)},
      extra_samples(page.integers(TIFFTAG_EXTRASAMPLES)),
      palette(page.integers(TIFFTAG_COLORMAP)),
      luma(page.numbers(TIFFTAG_YCBCRCOEFFICIENTS)),
      reference_codes(page.numbers(TIFFTAG_REFERENCEBLACKWHITE)),
      lab_ranges(page.numbers(decode_tag)),
      imagej(page.text(TIFFTAG_IMAGEDESCRIPTION)),
      mark(SoftwareNote::of(page).mark) {
  if (dialect_of(imagej) != StackDialect::imagej) imagej.clear();
}

void TiffColourTags::inherit(const TiffColourTags& first) {
  if (layout.samples != first.layout.samples || layout.bits != first.layout.bits) return;
  if (space == TiffSpaceTags{}) space = first.space;
  if (extra_samples.empty()) extra_samples = first.extra_samples;
  if (imagej.empty()) imagej = first.imagej;
  if (mark.empty()) mark = first.mark;
}

}  // namespace kiln::io
