#include <kiln/engine/equivalents.hpp>

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace kiln {
namespace {

/// An Equivalent whose chain has {0} to {3} for the numbers in the value. A percentage becomes a fraction.
struct EquivalentRule {
  std::string_view words, value, chain, note{};
};

constexpr std::string_view resizing_words = "resize thumbnail scale geometry size adaptive-resize";

/// The first rule that fits is taken. A whole number in `value` fits only whole numbers.
// clang-format off
constexpr EquivalentRule equivalent_rules[]{
    {"thumbnail thumb vipsthumbnail contain", "256x256", "resize width={0} height={1} fit=inside"},
    {"thumbnail thumb vipsthumbnail", "256", "resize width={0} height={0} fit=inside"},
    {"scale rescale zoom sample", "50%", "resize scale={0}"},
    {resizing_words, "800x600", "resize width={0} height={1} fit=inside"},
    {resizing_words, "800x600>", "resize width={0} height={1} fit=inside enlarge=false"},
    {resizing_words, "800x600^", "resize width={0} height={1} fit=cover"},
    {resizing_words, "800x600!", "resize width={0} height={1}"},
    {resizing_words, "800x", "resize width={0}"},
    {resizing_words, "x600", "resize height={0}"},
    {resizing_words, "50%", "resize scale={0}"},
    {"resize scale geometry size width", "800", "resize width={0}"},
    {"height", "600", "resize height={0}"},
    {"resize scale rescale zoom", "0.5", "resize scale={0}"},
    {"shrink reduce downscale", "", "resize scale=0.5"},
    {"enlarge upscale magnify", "", "resize scale=2"},
    {"cover fit smartcrop", "400x400", "resize width={0} height={1} fit=cover"},
    {"crop extract extract-area", "400x300+10+20", "crop x={2} y={3} width={0} height={1}"},
    {"crop", "400x300", "crop width={0} height={1}"},
    {"extent", "800x600", "pad width={0} height={1}"},
    {"border extend expand embed frame", "20", "pad all={0} color=white"},
    {"pad", "20", "pad all={0}"},
    {"autocrop find-trim getbbox", "", "trim"},
    {"trim", "10%", "trim tolerance={0}"},
    {"+append concat hstack arrayjoin montage", "", "join aux=[ load path=other.png ]"},
    {"append vstack", "", "join direction=down aux=[ load path=other.png ]"},
    {"mirror fliphor flip-horizontal flip-left-right hflip fliplr", "", "flop"},
    {"flipver flip-vertical flip-top-bottom vflip flipud", "", "flip"},
    {"flip", "vertical", "flip"},
    {"flip", "horizontal", "flop"},
    {"transpose", "", "rotate-on-center degrees=90 flip"},
    {"rotate rot turn", "90", "rotate-on-center degrees=-{0}", "kiln's angles are anticlockwise"},
    {"rotate", "1.5", "rotate-on-center degrees=-{0}", "kiln's angles are anticlockwise"},
    {"rotate", "-1.5", "rotate-on-center degrees={0}", "kiln's angles are anticlockwise"},
    {"affine distort perspective similarity", "", "transform transform='matrix(1,0,0.2,1,0,0)'"},
    {"replicate", "", "tile crop width=2000 height=2000"},

    {"blur gaussblur gaussian-blur smooth soften", "2.5", "gaussian-blur std-dev={0}"},
    {"blur gaussian-blur", "0x2.5", "gaussian-blur std-dev={1}"},
    {"sharpen unsharp", "1.5", "unsharp-mask std-dev={0} scale=1"},
    {"sharpen unsharp", "0x1.5", "unsharp-mask std-dev={1} scale=1"},
    {"denoise despeckle", "", "noise-reduction"},
    {"rank median-filter", "", "median-blur radius=1"},
    {"pixelate", "16", "pixelize size-x={0} size-y={0}"},
    {"sobel canny find-edges", "", "edge-sobel"},
    {"conv convolve", "", "convolution-matrix c2=1 c3=2 c4=1"},
    {"morphology morph max-filter", "", "dilate"},
    {"min-filter", "", "erode"},
    {"shadow", "", "dropshadow x=8 y=8 radius=6"},
    {"swirl implode", "", "whirl-pinch whirl=90"},
    {"paint oil-paint", "", "oilify"},
    {"noise gaussnoise grain", "", "noise-rgb"},

    {"grayscale greyscale desaturate b-w", "", "gray"},
    {"colorspace colourspace to-colorspace to-colourspace profile icc-transform", "srgb", "convert-space space-name=sRGB"},
    {"colorspace colourspace", "gray", "gray"},
    {"colourspace", "b-w", "gray"},
    {"monochrome bilevel binarize", "", "gray dither red-levels=2 green-levels=2 blue-levels=2"},
    {"negate negative invert", "", "invert-gamma"},
    {"normalize normalise auto-level autocontrast contrast-stretch", "", "stretch-contrast perceptual=true"},
    {"equalize equalise hist-equal hist-local", "", "clahe"},
    {"level", "10%,90%", "curves rgb='{0},0 {1},1'"},
    {"modulate", "", "exposure exposure=0.3 saturation scale=1.2 hue-chroma hue=10"},
    {"saturate", "", "saturation scale=1.2"},
    {"hue", "", "hue-chroma hue=30"},
    {"brightness brighten", "", "exposure exposure=0.5"},
    {"contrast linear", "", "brightness-contrast contrast=1.2"},
    {"sigmoidal-contrast curve tone-curve", "", "curves rgb='0,0 0.25,0.2 0.75,0.8 1,1'"},
    {"clut hald-clut maplut lut3d color3dlut", "", "lut path=look.cube"},
    {"sepia-tone", "", "sepia"},
    {"tint colorize colourise", "", "gimp:colorize"},
    {"white-balance", "", "color-temperature intended-temperature=5500"},
    {"recomb color-matrix", "", "channel-mixer"},
    {"separate extract-channel extract-band getchannel", "", "component-extract component=rgb-r"},
    {"fx evaluate", "", "expression formula='in * 0.5'"},

    {"composite composite2 alpha-composite watermark paste insert", "", "place anchor=center aux=[ load path=logo.png ]"},
    {"blend dissolve", "", "mix ratio=0.5 aux=[ load path=other.png ]"},
    {"remove-alpha", "", "flatten color=white"},
    {"mask putalpha", "", "opacity aux=[ load path=mask.png ]"},
    {"transparent", "", "color-to-alpha color=white"},
    {"annotate caption draw-text", "", "place anchor=bottom margin=20 aux=[ text string=Hello size=48 color=white ]"},

    {"auto-orient autorot autorotate exif-transpose", "", "", "leave it out, since kiln turns a photo upright as it loads it"},
    {"repage +repage", "", "", "leave it out, since a saved picture keeps no offset"},
    {"fuzz", "", "", "give the op a tolerance, as in 'trim tolerance=0.1' for 10%"},
    {"gravity", "", "", "pad, place and join take an anchor, and 'resize fit=cover' keeps the middle"},
    {"density dpi", "", "", "to paint a drawing at another size, put 'resize width=1000' straight after it"},
    {"strip", "", "", "metadata is left out anyway, and the flag --strip, or 'save strip=true', also drops the profile"},
    {"quality q", "", "", "use the flag --quality, or 'save quality=80'"},
    {"depth bitdepth", "", "", "use the flag --type, or 'save type=u16'"},
    {"colors colours quantize quantise palette", "", "", "use the flag --colors, or 'save colors=64'"},
    {"interlace", "", "", "use the flag --progressive, or 'save progressive=true'"},
    {"compress", "", "", "use the flag --compression, or 'save compression=zstd'"},
    {"convert magick copy", "", "", "the output's extension chooses its format, as in 'kiln in.png -o out.jpg'"},
    {"identify vipsheader", "", "", "use the command 'kiln info FILE'"},
    {"mogrify", "", "", "use the command 'kiln batch', which 'kiln help batch' describes"},
};
// clang-format on

/// A value such as "800x600>", taken apart into its form, "#x#>", and its numbers.
struct ValueParts {
  std::string form;
  std::vector<double> numbers;
};

ValueParts parts_of_value(std::string_view value) {
  const std::string spelling = canonical_name(value);
  ValueParts parts;
  for (std::string_view rest = spelling; !rest.empty();) {
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789."));
    const std::optional<double> number = read_number(digits);
    parts.form += number ? '#' : rest.front();
    rest.remove_prefix(number ? digits.size() : 1);
    if (number) parts.numbers.push_back(rest.starts_with('%') ? *number / 100 : *number);
  }
  return parts;
}

bool fits_rule(const ValueParts& given, const EquivalentRule& rule) {
  const auto is_alike = [](double ours, double theirs) {
    return ours != std::trunc(ours) || theirs == std::trunc(theirs);
  };
  // A small number on its own is a factor, as in `resize 2`.
  constexpr double least_width = 10;
  const bool is_factor = given.numbers.size() == 1 && given.form == "#" && given.numbers.front() < least_width;
  if (is_factor && rule.chain.starts_with("resize width=")) return false;
  const ValueParts example = parts_of_value(rule.value);
  return given.form == example.form && std::ranges::equal(example.numbers, given.numbers, is_alike);
}

/// The value must fit the rule.
Equivalent applied(const EquivalentRule& rule, std::string_view value) {
  std::array<std::string, 4> numbers;
  std::ranges::transform(parts_of_value(value).numbers, numbers.begin(),
                         [](double number) { return fmt::format("{:.10g}", number); });
  return {rule.words, rule.value, fmt::format(fmt::runtime(rule.chain), numbers[0], numbers[1], numbers[2], numbers[3]),
          rule.note};
}

/// The spelling that `extractArea`, `extract_area` and `-extract-area` share.
std::string without_separators(std::string_view word) {
  std::string letters = canonical_name(word);
  std::erase(letters, '-');
  return letters;
}

}  // namespace

std::vector<Equivalent> all_equivalents() {
  std::vector<Equivalent> all;
  for (const EquivalentRule& rule : equivalent_rules) all.push_back(applied(rule, rule.value));
  return all;
}

std::optional<Equivalent> find_equivalent(std::string_view word, std::string_view value) {
  const std::string wanted = without_separators(word);
  const ValueParts given = parts_of_value(value);
  for (const EquivalentRule& rule : equivalent_rules) {
    if (std::ranges::count(words_of(rule.words), wanted, without_separators) == 0) continue;
    if (value.empty()) return applied(rule, rule.value);
    if (fits_rule(given, rule)) return applied(rule, value);
  }
  return std::nullopt;
}

std::string advice_from(const Equivalent& equivalent) {
  const std::string note = equivalent.note.empty() ? "" : fmt::format("; {}", equivalent.note);
  return equivalent.chain.empty() ? note : fmt::format("{}; did you mean '{}'?", note, equivalent.chain);
}

}  // namespace kiln
