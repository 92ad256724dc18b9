#include <kiln/support/length_units.hpp>

#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

/// A unit is `factor` times 10 to the `exponent` metres. The two are apart so that 300 nm is exactly 0.3 um.
struct LengthUnit {
  std::string_view name;
  int exponent;
  double factor = 1;
  /// Other spellings, with spaces between them.
  std::string_view synonyms{};
};

/// Those of OME's schema.
constexpr LengthUnit length_units[]{
    {"Ym", 24},
    {"Zm", 21},
    {"Em", 18},
    {"Pm", 15},
    {"Tm", 12},
    {"Gm", 9},
    {"Mm", 6},
    {"km", 3, 1, "kilometer kilometre"},
    {"hm", 2},
    {"dam", 1},
    {"m", 0, 1, "meter metre"},
    {"dm", -1},
    {"cm", -2, 1, "centimeter centimetre"},
    {"mm", -3, 1, "millimeter millimetre"},
    {"um", -6, 1, "\u00b5m \u03bcm micron micrometer micrometre"},
    {"nm", -9, 1, "nanometer nanometre"},
    {"\u00c5", -10, 1, "\u212b A angstrom \u00e5ngstr\u00f6m \u00c5ngstr\u00f6m"},
    {"pm", -12, 1, "picometer picometre"},
    {"fm", -15},
    {"am", -18},
    {"zm", -21},
    {"ym", -24},
    {"thou", -7, 254},
    {"pt", -4, 254.0 / 72},
    {"li", -4, 254.0 / 12},
    {"in", -4, 254, "inch inches"},
    {"ft", -4, 3048, "foot feet"},
    {"yd", -4, 9144, "yard"},
    {"mi", -3, 1609344, "mile"},
    {"ua", 0, 149597870700, "au"},
    {"ly", 0, 9460730472580800},
    {"pc", 16, 3.0856775814913673},
};

const LengthUnit* find_length_unit(std::string_view name) {
  // A word may be capitalised or plural. A symbol may not, since "Mm" and "mm" differ.
  const std::string word = name.size() > 3 ? canonical_name(name) : std::string{name};
  for (const auto& unit : length_units) {
    const auto matches = [&](std::string_view synonym) {
      return name == synonym || word == synonym || (synonym.size() > 3 && word == std::string{synonym} + 's');
    };
    if (unit.name == name || std::ranges::any_of(words_of(unit.synonyms), matches)) return &unit;
  }
  return nullptr;
}

}  // namespace

std::string plain_length_unit(std::string_view unit) {
  if (unit == "pixel" || unit == "pixels" || unit == "reference frame") return {};
  const LengthUnit* known = find_length_unit(unit);
  // A word such as "inch" stays as it is, since the program that wrote it may know no other.
  return std::string{known != nullptr && known->factor == 1 ? known->name : unit};
}

std::optional<double> converted_length(double length, std::string_view from, std::string_view to) {
  if (from == to) return length;
  const LengthUnit *source = find_length_unit(from), *target = find_length_unit(to);
  if (source == nullptr || target == nullptr) return std::nullopt;
  const double scaled = length * source->factor / target->factor;
  const int shift = source->exponent - target->exponent;
  return shift >= 0 ? scaled * std::pow(10, shift) : scaled / std::pow(10, -shift);
}

std::optional<std::string> ome_length_unit(std::string_view unit) {
  if (plain_length_unit(unit).empty()) return "pixel";
  const LengthUnit* known = find_length_unit(unit);
  if (known == nullptr) return std::nullopt;
  return std::string{known->name == "um" ? "\u00b5m" : known->name};
}

}  // namespace kiln
