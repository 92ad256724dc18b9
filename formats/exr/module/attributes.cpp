#include "formats/exr/module/attributes.hpp"

#include "formats/exr/module/conversions.hpp"

#include <ImfIntAttribute.h>
#include <ImfOpaqueAttribute.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <fmt/format.h>
#include <kiln/formats/mark.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/formats/pixel_aspect.hpp>
#include <kiln/formats/primaries.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

/// The attribute by which OpenEXR names a colour space, and its value for a file that holds none.
constexpr const char *space_attribute = "colorInteropID", *data_space = "data";

/// Keys of `Metadata::extra`. The first holds the chromaticities as numbers. The second is followed by the name of an
/// attribute that is no text, and holds its type, a space, and its bytes.
constexpr const char* chromaticities_key = "exr:chromaticities";
constexpr std::string_view attribute_key = "exr:attribute:";

/// Attributes that describe one file's layout or colours, or show its pixels, and so are never copied to another.
constexpr std::string_view own_attributes[]{"acesImageContainerFlag",
                                            "adoptedNeutral",
                                            "channels",
                                            "chromaticities",
                                            "chunkCount",
                                            "colorInteropID",
                                            "compression",
                                            "dataWindow",
                                            "deepImageState",
                                            "displayWindow",
                                            "dwaCompressionLevel",
                                            "idManifest",
                                            "lineOrder",
                                            "maxSamplesPerPixel",
                                            "multiView",
                                            "name",
                                            "oiio:AverageColor",
                                            "oiio:ColorSpace",
                                            "oiio:ConstantColor",
                                            "oiio:SHA-1",
                                            "originalDataWindow",
                                            "pixelAspectRatio",
                                            "preview",
                                            "tiles",
                                            "type",
                                            "version",
                                            "xDensity"};

/// The standard attributes for the notes that other formats have under a keyword.
constexpr std::pair<std::string_view, std::string_view> attributes_of_keywords[]{{"Copyright", "owner"},
                                                                                 {comment_keyword, "comments"}};

bool is_own(std::string_view name) { return std::ranges::count(own_attributes, name) > 0; }

std::string_view space_id(const Imf::Header& header, const Imf::Header& first) {
  for (const auto* part : {&header, &first}) {
    if (const auto* id = part->findTypedAttribute<Imf::StringAttribute>(space_attribute)) return id->value();
  }
  return {};
}

/// For an ID of the Color Interop Forum, as "lin_ap1_scene": a curve, primaries, and the state of the image.
std::shared_ptr<const ColourSpace> space_of_id(std::string_view id) {
  constexpr std::pair<std::string_view, std::string_view> primaries[]{{"rec709", "sRGB"},       {"p3d65", "Display-P3"},
                                                                      {"adobergb", "AdobeRGB"}, {"rec2020", "Rec2020"},
                                                                      {"ap1", "ACEScg"},        {"ap0", "ACES2065-1"}};
  // 0 stands for sRGB's curve.
  constexpr std::pair<std::string_view, float> gammas[]{{"lin", 1},    {"srgb", 0},   {"srgbe", 0}, {"g18", 1.8f},
                                                        {"g22", 2.2f}, {"g24", 2.4f}, {"g26", 2.6f}};
  constexpr Chromaticities xyz_under_d65{0.3127, 0.329, 1, 0, 0, 1, 0, 0};
  auto words = words_of(id.substr(id.rfind(':') + 1), "_");
  words.resize(2);
  const auto* gamma = std::ranges::find_if(gammas, [&](const auto& each) { return each.first == words[0]; });
  const auto* named = std::ranges::find_if(primaries, [&](const auto& each) { return each.first == words[1]; });
  if (gamma == std::end(gammas) || (named == std::end(primaries) && words[1] != "ciexyzd65")) return nullptr;
  const Chromaticities xy = named != std::end(primaries) ? chromaticities_named(named->second) : xyz_under_d65;
  return space_of(xy, gamma->second > 0 ? ToneCurve::power(gamma->second) : ToneCurve{}, std::string{id});
}

void read_chromaticities(const Imf::Header& header, ImageInfo& image) {
  const auto& [red, green, blue, white] = Imf::chromaticities(header);
  const Chromaticities xy{white.x, white.y, red.x, red.y, green.x, green.y, blue.x, blue.y};
  image.format.space = space_of_chromaticities(xy);
  if (image.format.space) image.metadata.extra[chromaticities_key] = fmt::format("{}", fmt::join(xy, " "));
}

/// The flag of an ACES container outranks the ID, and that the chromaticities.
void read_space(const Imf::Header& header, std::string_view id, const Params& load, ImageInfo& image) {
  const auto* aces = header.findTypedAttribute<Imf::IntAttribute>("acesImageContainerFlag");
  if (aces != nullptr && aces->value() == 1) id = "lin_ap0_scene";
  if (const auto space = space_of_id(id)) {
    const bool is_linear = space->curve == ToneCurve::power(1);
    // Linear light gets sRGB's curve when it is saved as integers.
    image.format.space = is_linear ? space_of_chromaticities(chromaticities_of(space->to_xyz)) : space;
    image.format.light = is_linear ? Light::linear : Light::encoded;
    return;
  }
  if (Imf::hasChromaticities(header)) read_chromaticities(header, image);
  const bool is_described = Imf::hasChromaticities(header) && id.substr(id.rfind(':') + 1).starts_with("lin");
  if (id.empty() || id == "unknown" || is_described || load.has("data")) return;
  throw Error(fmt::format(
      "its {} is {}, a colour space that kiln does not convert; `load data=true` reads the samples as they are",
      space_attribute, in_quotes(id)));
}

void read_other_attributes(const Imf::Header& header, Metadata& metadata) {
  for (auto each = header.begin(); each != header.end(); ++each) {
    const std::string_view name = each.name();
    const Imf::Attribute& attribute = each.attribute();
    // An attribute of an unknown type may hold a preview.
    if (is_own(name) || dynamic_cast<const Imf::OpaqueAttribute*>(&attribute) != nullptr) continue;
    if (const auto* text = dynamic_cast<const Imf::StringAttribute*>(&attribute)) {
      const auto* known = std::ranges::find_if(attributes_of_keywords, [&](auto pair) { return pair.second == name; });
      add_note(metadata, known != std::end(attributes_of_keywords) ? known->first : name, text->value());
    } else {
      Imf::StdOSStream bytes;
      attribute.writeValueTo(bytes, Imf::EXR_VERSION);
      metadata.extra[std::string{attribute_key}.append(name)] = fmt::format("{} {}", attribute.typeName(), bytes.str());
    }
  }
}

void write_space(Imf::Header& header, const ImageInfo& image) {
  if (image.format.is_data()) return header.insert(space_attribute, Imf::StringAttribute{data_space});
  const auto& to_xyz = image.format.colour_space().to_xyz;
  if (to_xyz == ColourSpace{}.to_xyz) return;
  // The file's own numbers tell its white too, which the matrix has lost.
  Chromaticities xy{};
  const auto noted = image.metadata.extra.find(chromaticities_key);
  const auto words = words_of(noted != image.metadata.extra.end() ? std::string_view{noted->second} : "");
  for (std::size_t i = 0; i < xy.size() && i < words.size(); ++i) xy[i] = read_number(words[i]).value_or(0);
  if (matrix_of_chromaticities(xy) != to_xyz) xy = chromaticities_of(to_xyz);
  const auto point = [&](int i) { return Imath::V2f{static_cast<float>(xy[i]), static_cast<float>(xy[i + 1])}; };
  Imf::addChromaticities(header, {point(2), point(4), point(6), point(0)});
}

void write_other_attributes(Imf::Header& header, const Metadata& metadata) {
  for (const auto& [key, value] : metadata.extra) {
    if (!key.starts_with(attribute_key)) continue;
    const std::string type = value.substr(0, value.find(' ')), contents = value.substr(value.find(' ') + 1);
    Imf::StdISStream bytes;
    bytes.str(contents);
    const std::unique_ptr<Imf::Attribute> attribute{Imf::Attribute::newAttribute(type.c_str())};
    attribute->readValueFrom(bytes, static_cast<int>(contents.size()), Imf::EXR_VERSION);
    header.insert(key.substr(attribute_key.size()), *attribute);
  }
}

/// A note whose keyword cannot name a text attribute joins the comments. Notes under one keyword get a line each.
void write_notes(Imf::Header& header, const Metadata& metadata) {
  constexpr std::size_t longest_name = 255;
  std::map<std::string, std::string> texts;
  for (const auto& note : metadata.text) {
    const auto* known =
        std::ranges::find_if(attributes_of_keywords, [&](auto pair) { return pair.first == note.first; });
    const std::string name = as_utf8(known != std::end(attributes_of_keywords) ? known->second : note.first);
    const bool is_free = !name.empty() && name.size() <= longest_name && !is_own(name) && name != mark_keyword &&
                         header.find(name) == header.end();
    std::string& text = texts[is_free ? name : "comments"];
    if (!text.empty()) text += '\n';
    text += as_utf8(as_comment(is_free ? comment_keyword : note.first, note.second));
  }
  for (const auto& [name, text] : texts) {
    header.erase(name);
    header.insert(name, Imf::StringAttribute{text});
  }
}

}  // namespace

bool holds_data(const Imf::Header& header, const Imf::Header& first) { return space_id(header, first) == data_space; }

void read_exr_attributes(const Imf::Header& header, const Imf::Header& first, const Params& load, ImageInfo& image) {
  Metadata& metadata = image.metadata;
  if (!image.format.is_data()) read_space(header, space_id(header, first), load, image);
  if (header.displayWindow() != header.dataWindow()) metadata.display_window = region_of_window(header.displayWindow());
  const double density = Imf::hasXDensity(header) ? Imf::xDensity(header) : 0;
  if (density > 0 && std::isfinite(density)) {
    metadata.resolution = {density, density * header.pixelAspectRatio()};
  } else {
    set_pixel_aspect(metadata, header.pixelAspectRatio());
  }
  read_other_attributes(header, metadata);
}

Imf::Header exr_header_of(const ImageInfo& image, const Params& save) {
  const Metadata& metadata = image.metadata;
  Imf::Header header{exr_window(metadata.display_window.value_or(image.bounds)), exr_window(image.bounds),
                     static_cast<float>(pixel_aspect_of(metadata))};
  if (metadata.resolution) Imf::addXDensity(header, static_cast<float>((*metadata.resolution)[0]));
  write_space(header, image);
  if (save.boolean("keep-metadata")) write_other_attributes(header, metadata);
  write_notes(header, metadata);
  if (const auto mark = mark_for(image, image.format.is_data()); !mark.empty()) {
    header.erase(mark_keyword);
    header.insert(mark_keyword, Imf::StringAttribute{mark});
  }
  return header;
}

}  // namespace kiln::io
