#include "formats/texture/ktx2_colour.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>
#include <kiln/formats/primaries.hpp>

namespace kiln::io::ktx2 {
namespace {

struct NamedPrimaries {
  std::string_view name;
  Chromaticities xy;
};

/// In the order of their codes, from 1.
constexpr NamedPrimaries named_primaries[]{
    {"sRGB", {0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06}},
    {"BT.601 EBU", {0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06}},
    {"BT.601 SMPTE", {0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07}},
    {"BT.2020", {0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046}},
    {"CIE XYZ", {1 / 3.0, 1 / 3.0, 1, 0, 0, 1, 0, 0}},
    {"ACES", {0.32168, 0.33767, 0.7347, 0.2653, 0, 1, 0.0001, -0.077}},
    {"ACEScc", {0.32168, 0.33767, 0.713, 0.293, 0.165, 0.83, 0.128, 0.044}},
    {"NTSC 1953", {0.31, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08}},
    {"PAL 525", {0.3101, 0.3162, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07}},
    {"Display P3", {0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}},
    {"Adobe RGB", {0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06}},
};

struct NamedTransfer {
  std::string_view name;
  /// Empty for a curve that reaches far above white, which a `ToneCurve` cannot.
  std::optional<ToneCurve> curve{};
};

/// In the order of their codes, from 0.
const std::vector<NamedTransfer>& named_transfers() {
  const auto video = [](float alpha, float slope, float knee) {
    return ToneCurve{.gamma = 1 / 0.45f, .a = 1 / alpha, .b = (alpha - 1) / alpha, .c = 1 / slope, .d = knee};
  };
  static const std::vector<NamedTransfer> transfers{
      {"usual", ToneCurve{}},
      {"linear", ToneCurve{}},
      {"sRGB", ToneCurve{}},
      {"ITU", video(1.099f, 4.5f, 0.081f)},
      {"NTSC", ToneCurve::power(2.2f)},
      {"S-Log"},
      {"S-Log2"},
      {"BT.1886", ToneCurve::power(2.4f)},
      {"HLG"},
      {"HLG"},
      {"PQ"},
      {"PQ"},
      {"DCI P3", ToneCurve::power(2.6f)},
      {"PAL", ToneCurve::power(2.5f)},
      {"PAL 625", ToneCurve::power(2.8f)},
      {"ST 240", video(1.1115f, 4, 0.0913f)},
      {"ACEScc"},
      {"ACEScct"},
      {"Adobe RGB", ToneCurve::power(563 / 256.0f)},
  };
  return transfers;
}

std::string name_of(const ColourCodes& codes) {
  return fmt::format("KTX2's {} primaries and {} curve", named_primaries[codes.primaries - 1].name,
                     named_transfers()[codes.transfer].name);
}

[[noreturn]] void refuse_colour(std::string_view what) {
  throw Error(fmt::format("its colours have {}, which kiln cannot convert; `load data=true` reads the numbers", what));
}

}  // namespace

std::shared_ptr<const ColourSpace> space_of(const ColourCodes& codes) {
  if (codes.primaries == ColourCodes::no_primaries || codes.primaries > std::size(named_primaries)) {
    refuse_colour(fmt::format("primaries number {}", codes.primaries));
  }
  if (codes.transfer >= named_transfers().size()) refuse_colour(fmt::format("curve number {}", codes.transfer));
  const auto& [name, curve] = named_transfers()[codes.transfer];
  if (!curve) refuse_colour(fmt::format("the {} curve", name));
  return std::make_shared<const ColourSpace>(
      ColourSpace{.name = name_of(codes),
                  .to_xyz = matrix_of_chromaticities(named_primaries[codes.primaries - 1].xy),
                  .curve = *curve});
}

std::optional<ColourCodes> codes_of(const std::shared_ptr<const ColourSpace>& space) {
  // A profile may have any name.
  if (!space || !space->icc.empty()) return std::nullopt;
  for (std::size_t primaries = 1; primaries <= std::size(named_primaries); ++primaries) {
    for (std::size_t transfer = 0; transfer < named_transfers().size(); ++transfer) {
      const ColourCodes codes{static_cast<std::uint8_t>(primaries), static_cast<std::uint8_t>(transfer)};
      if (name_of(codes) == space->name) return codes;
    }
  }
  return std::nullopt;
}

}  // namespace kiln::io::ktx2
