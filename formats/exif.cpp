#include <kiln/formats/exif.hpp>

#include "formats/iptc.hpp"

#include <libexif/exif-data.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/pixel_aspect.hpp>
#include <kiln/formats/primaries.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <pugixml.hpp>
#include <set>
#include <sstream>
#include <utility>

namespace kiln::io {
namespace {

using Exif = std::unique_ptr<ExifData, decltype(&exif_data_unref)>;
using SharedBytes = std::shared_ptr<const std::vector<std::byte>>;

Exif parse_exif(std::span<const std::byte> bytes) {
  Exif exif{exif_data_new(), &exif_data_unref};
  if (!exif) throw std::bad_alloc{};
  // Following the specification would invent tags. Unknown tags stay ignored, since they may hold previews.
  exif_data_unset_option(exif.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  const auto block = std::string{exif_signature}.append(text_of(bytes));
  exif_data_load_data(exif.get(), reinterpret_cast<const unsigned char*>(block.data()), block.size());
  return exif;
}

/// The values of the tags ResolutionUnit and ColorSpace. The standard lacks one for Adobe RGB, but some cameras
/// write 2.
constexpr int exif_no_unit = 1, exif_inches = 2, exif_centimetres = 3;
constexpr int exif_srgb = 1, exif_adobe_rgb = 2, exif_uncalibrated = 0xffff;

/// The InteroperabilityIndex by which cameras declare Adobe RGB, and its counterpart for sRGB.
constexpr std::string_view adobe_rgb_index = "R03", srgb_index = "R98";

/// One of a tag's values.
std::optional<double> number_of(ExifData& exif, ExifTag tag, ExifIfd directory = EXIF_IFD_0, std::size_t index = 0) {
  const auto* entry = exif_content_get_entry(exif.ifd[directory], tag);
  if (entry == nullptr || entry->size < (index + 1) * exif_format_get_size(entry->format)) return std::nullopt;
  const auto* value = entry->data + index * exif_format_get_size(entry->format);
  const auto order = exif_data_get_byte_order(&exif);
  if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(value, order);
  if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(value, order);
  if (entry->format != EXIF_FORMAT_RATIONAL) return std::nullopt;
  const auto ratio = exif_get_rational(value, order);
  return ratio.denominator == 0 ? 0 : static_cast<double>(ratio.numerator) / ratio.denominator;
}

/// The three letters of the InteroperabilityIndex, or nothing.
std::span<char> interoperability_index(ExifData& exif) {
  auto* entry = exif_content_get_entry(exif.ifd[EXIF_IFD_INTEROPERABILITY], EXIF_TAG_INTEROPERABILITY_INDEX);
  if (entry == nullptr || entry->size < srgb_index.size()) return {};
  return {reinterpret_cast<char*>(entry->data), srgb_index.size()};
}

std::shared_ptr<const ColourSpace> declared_in(ExifData& exif) {
  const auto space = number_of(exif, EXIF_TAG_COLOR_SPACE, EXIF_IFD_EXIF);
  if (space == exif_srgb) return nullptr;
  if (space == exif_adobe_rgb || std::ranges::equal(interoperability_index(exif), adobe_rgb_index)) {
    return named_space("AdobeRGB");
  }
  Chromaticities xy{};
  for (std::size_t i = 0; i < xy.size(); ++i) {
    const auto number = i < 2 ? number_of(exif, EXIF_TAG_WHITE_POINT, EXIF_IFD_0, i)
                              : number_of(exif, EXIF_TAG_PRIMARY_CHROMATICITIES, EXIF_IFD_0, i - 2);
    if (!number) return nullptr;
    xy[i] = *number;
  }
  constexpr double least_gamma = 0.1, most_gamma = 10;
  const double gamma = number_of(exif, EXIF_TAG_GAMMA, EXIF_IFD_EXIF).value_or(0);
  if (gamma < least_gamma || gamma > most_gamma) return space_of_chromaticities(xy);
  return space_of(xy, ToneCurve::power(static_cast<float>(gamma)), "EXIF's primaries and gamma");
}

void remove_tag(ExifContent* directory, int tag) {
  if (auto* entry = exif_content_get_entry(directory, static_cast<ExifTag>(tag))) {
    exif_content_remove_entry(directory, entry);
  }
}

/// Changes a tag that is present, or removes it if it cannot hold the value.
void update_tag(ExifData& exif, ExifIfd directory, ExifTag tag, std::int64_t value) {
  auto* entry = exif_content_get_entry(exif.ifd[directory], tag);
  if (entry == nullptr) return;
  const auto order = exif_data_get_byte_order(&exif);
  if (entry->format == EXIF_FORMAT_SHORT && entry->size == 2 && value <= 0xffff) {
    exif_set_short(entry->data, order, static_cast<ExifShort>(value));
  } else if (entry->format == EXIF_FORMAT_LONG && entry->size == 4) {
    exif_set_long(entry->data, order, static_cast<ExifLong>(value));
  } else {
    remove_tag(exif.ifd[directory], tag);
  }
}

/// Changes the resolution tags that are present.
void update_resolution(ExifData& exif, const Metadata& metadata) {
  if (!metadata.resolution && metadata.pixel_aspect == 1) return;
  const auto densities = metadata.resolution.value_or(std::array{1.0, metadata.pixel_aspect});
  update_tag(exif, EXIF_IFD_0, EXIF_TAG_RESOLUTION_UNIT, metadata.resolution ? exif_inches : exif_no_unit);
  for (const auto tag : {EXIF_TAG_X_RESOLUTION, EXIF_TAG_Y_RESOLUTION}) {
    auto* entry = exif_content_get_entry(exif.ifd[EXIF_IFD_0], tag);
    if (entry == nullptr || entry->format != EXIF_FORMAT_RATIONAL || entry->size != sizeof(ExifRational)) continue;
    const double density = densities[tag == EXIF_TAG_X_RESOLUTION ? 0 : 1];
    const ExifLong denominator = density == std::round(density) ? 1 : 10000;
    const auto numerator = static_cast<ExifLong>(std::min<double>(std::round(density * denominator), UINT32_MAX));
    exif_set_rational(entry->data, exif_data_get_byte_order(&exif), {numerator, denominator});
  }
}

/// Leaves no tag that names another colour space than the one that the pixels are saved in.
void update_colour_space(ExifData& exif, const Format& format) {
  const auto is_saved_in = [&](const std::shared_ptr<const ColourSpace>& space) {
    return format.light == Light::encoded && same_colours(format.colour_space(), space ? *space : ColourSpace{});
  };
  const bool is_srgb = is_saved_in(nullptr);
  if (!is_saved_in(declared_in(exif))) {
    for (const int tag : {EXIF_TAG_WHITE_POINT, EXIF_TAG_PRIMARY_CHROMATICITIES, EXIF_TAG_TRANSFER_FUNCTION}) {
      remove_tag(exif.ifd[EXIF_IFD_0], tag);
    }
    remove_tag(exif.ifd[EXIF_IFD_EXIF], EXIF_TAG_GAMMA);
  }
  update_tag(exif, EXIF_IFD_EXIF, EXIF_TAG_COLOR_SPACE, is_srgb ? exif_srgb : exif_uncalibrated);
  const std::span index = interoperability_index(exif);
  if (!index.empty() && (is_srgb || is_saved_in(named_space("AdobeRGB")))) {
    std::ranges::copy(is_srgb ? srgb_index : adobe_rgb_index, index.begin());
  } else {
    remove_tag(exif.ifd[EXIF_IFD_INTEROPERABILITY], EXIF_TAG_INTEROPERABILITY_INDEX);
  }
}

SharedBytes updated_exif(std::span<const std::byte> bytes, const ImageInfo& image) {
  const Exif exif = parse_exif(bytes);
  const Region& bounds = image.bounds;
  update_resolution(*exif, image.metadata);
  update_colour_space(*exif, image.format);
  update_tag(*exif, EXIF_IFD_0, EXIF_TAG_ORIENTATION, 1);
  update_tag(*exif, EXIF_IFD_0, EXIF_TAG_IMAGE_WIDTH, bounds.width);
  update_tag(*exif, EXIF_IFD_0, EXIF_TAG_IMAGE_LENGTH, bounds.height);
  update_tag(*exif, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, bounds.width);
  update_tag(*exif, EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION, bounds.height);

  // Cameras keep previews in their maker notes, and editors in these resource blocks.
  for (auto* directory : exif->ifd) {
    for (const int tag : {EXIF_TAG_MAKER_NOTE, EXIF_TAG_IMAGE_RESOURCES, EXIF_TAG_XML_PACKET})
      remove_tag(directory, tag);
  }
  auto* thumbnail = exif->ifd[EXIF_IFD_1];
  while (thumbnail->count > 0) exif_content_remove_entry(thumbnail, thumbnail->entries[0]);
  std::free(std::exchange(exif->data, nullptr));
  exif->size = 0;

  unsigned char* saved = nullptr;
  unsigned size = 0;
  exif_data_save_data(exif.get(), &saved, &size);
  const std::unique_ptr<unsigned char, decltype(&std::free)> owner{saved, &std::free};
  if (size <= exif_signature.size()) return nullptr;
  return shared_bytes(std::as_bytes(std::span{saved, size}).subspan(exif_signature.size()));
}

/// The starts of the XMP namespaces whose properties hold or point to other pictures.
constexpr std::string_view picture_namespaces[]{"http://ns.adobe.com/xap/1.0/g/img/",
                                                "http://ns.adobe.com/hdr-gain-map/",
                                                "http://ns.adobe.com/xmp/note/",
                                                "http://ns.apple.com/HDRGainMap/",
                                                "http://ns.apple.com/pixeldatainfo/",
                                                "http://ns.google.com/photos/1.0/audio/",
                                                "http://ns.google.com/photos/1.0/camera/",
                                                "http://ns.google.com/photos/1.0/container/",
                                                "http://ns.google.com/photos/1.0/depthmap/",
                                                "http://ns.google.com/photos/1.0/image/",
                                                "http://ns.google.com/photos/dd/"};

/// Properties that hold a thumbnail or describe the pixels as they were stored.
constexpr std::string_view stale_properties[]{"Thumbnails",      "Orientation",     "ImageWidth",    "ImageLength",
                                              "PixelXDimension", "PixelYDimension", "ColorSpace",    "ICCProfile",
                                              "XResolution",     "YResolution",     "ResolutionUnit"};

SharedBytes updated_xmp(std::span<const std::byte> bytes) {
  pugi::xml_document packet;
  if (!packet.load_buffer(bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_pi)) return nullptr;

  std::set<std::string, std::less<>> picture_prefixes;
  for (const auto& found : packet.select_nodes("//*")) {
    for (const auto& attribute : found.node().attributes()) {
      const std::string_view name = attribute.name(), uri = attribute.value();
      const auto starts_uri = [&](std::string_view start) { return uri.starts_with(start); };
      if (name.starts_with("xmlns:") && std::ranges::any_of(picture_namespaces, starts_uri)) {
        picture_prefixes.emplace(name.substr(6));
      }
    }
  }
  const auto is_stale = [&](std::string_view name) {
    const auto colon = name.find(':');
    return picture_prefixes.contains(name.substr(0, colon)) ||
           std::ranges::count(stale_properties, name.substr(colon + 1)) > 0;
  };

  // Backward, so that nothing is removed before what it contains.
  auto parts = packet.select_nodes("//* | //@*");
  parts.sort(true);
  for (const auto& part : parts) {
    if (!part.attribute().empty() && is_stale(part.attribute().name()))
      part.parent().remove_attribute(part.attribute());
    if (!part.node().empty() && is_stale(part.node().name())) part.parent().remove_child(part.node());
  }
  std::ostringstream text;
  packet.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return shared_bytes(bytes_of(text.view()));
}

}  // namespace

int exif_orientation(std::span<const std::byte> exif) {
  return static_cast<int>(std::min(number_of(*parse_exif(exif), EXIF_TAG_ORIENTATION).value_or(1), 255.0));
}

void take_exif_resolution(Metadata& metadata) {
  if (!metadata.exif || metadata.resolution || metadata.pixel_aspect != 1) return;
  const Exif exif = parse_exif(*metadata.exif);
  const double x = number_of(*exif, EXIF_TAG_X_RESOLUTION).value_or(0);
  const double y = number_of(*exif, EXIF_TAG_Y_RESOLUTION).value_or(0);
  if (x <= 0 || y <= 0) return;
  const auto unit = number_of(*exif, EXIF_TAG_RESOLUTION_UNIT).value_or(exif_inches);
  if (unit == exif_inches || unit == exif_centimetres) {
    const double per_inch = unit == exif_inches ? 1 : 2.54;
    metadata.resolution = {x * per_inch, y * per_inch};
  } else {
    set_pixel_aspect(metadata, y / x);
  }
}

void take_exif(std::span<const std::byte> block, Metadata& metadata) {
  using namespace std::string_view_literals;
  const std::size_t header = std::min(text_of(block).find("II*\0"sv), text_of(block).find("MM\0*"sv));
  if (header == std::string_view::npos) return;
  metadata.exif = shared_bytes(block.subspan(header));
  take_exif_resolution(metadata);
}

std::shared_ptr<const ColourSpace> exif_colour_space(std::span<const std::byte> exif) {
  return declared_in(*parse_exif(exif));
}

void update_exif_and_xmp(ImageInfo& image, const Warn& warn) {
  auto& metadata = image.metadata;
  if (metadata.exif) metadata.exif = updated_exif(*metadata.exif, image);
  if (metadata.iptc) metadata.iptc = shared_bytes(bytes_of(iptc_without_previews(text_of(*metadata.iptc))));
  if (metadata.xmp) {
    metadata.xmp = updated_xmp(*metadata.xmp);
    if (!metadata.xmp) warn("the XMP metadata is not well-formed XML, and is left out");
  }
}

}  // namespace kiln::io
