#include "ops/io/exif.hpp"

#include "ops/io/file.hpp"

#include <libexif/exif-data.h>

#include <algorithm>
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

/// The value of a tag of the main image.
std::optional<double> number_of(ExifData& exif, ExifTag tag) {
  const auto* entry = exif_content_get_entry(exif.ifd[EXIF_IFD_0], tag);
  if (entry == nullptr || entry->size < exif_format_get_size(entry->format)) return std::nullopt;
  const auto order = exif_data_get_byte_order(&exif);
  if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(entry->data, order);
  if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(entry->data, order);
  if (entry->format != EXIF_FORMAT_RATIONAL) return std::nullopt;
  const auto ratio = exif_get_rational(entry->data, order);
  return ratio.denominator == 0 ? 0 : static_cast<double>(ratio.numerator) / ratio.denominator;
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

SharedBytes updated_exif(std::span<const std::byte> bytes, const Region& bounds) {
  const Exif exif = parse_exif(bytes);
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
constexpr std::string_view stale_properties[]{"Thumbnails",  "Orientation",     "ImageWidth",
                                              "ImageLength", "PixelXDimension", "PixelYDimension"};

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

std::optional<std::array<double, 2>> exif_resolution(std::span<const std::byte> exif) {
  const Exif parsed = parse_exif(exif);
  const auto x = number_of(*parsed, EXIF_TAG_X_RESOLUTION), y = number_of(*parsed, EXIF_TAG_Y_RESOLUTION);
  constexpr double inches = 2, centimetres = 3;
  const double unit = number_of(*parsed, EXIF_TAG_RESOLUTION_UNIT).value_or(inches);
  if (x.value_or(0) <= 0 || y.value_or(0) <= 0 || (unit != inches && unit != centimetres)) return std::nullopt;
  const double per_inch = unit == inches ? 1 : 2.54;
  return std::array{*x * per_inch, *y * per_inch};
}

void update_exif_and_xmp(ImageInfo& image, const Warn& warn) {
  auto& metadata = image.metadata;
  if (metadata.exif) metadata.exif = updated_exif(*metadata.exif, image.bounds);
  if (metadata.xmp) {
    metadata.xmp = updated_xmp(*metadata.xmp);
    if (!metadata.xmp) warn("the XMP metadata is not well-formed XML, and is left out");
  }
}

}  // namespace kiln::io
