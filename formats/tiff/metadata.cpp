#include "formats/tiff/metadata.hpp"

#include "formats/iptc.hpp"
#include "formats/tiff/description.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tiff.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/notes.hpp>
#include <kiln/formats/orientation.hpp>
#include <kiln/formats/pixel_aspect.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io {
namespace {

struct TextTag {
  std::string_view keyword;
  std::uint16_t tag;
};

/// A comment is written as the description if there is no other.
constexpr TextTag text_tags[]{{"Title", TIFFTAG_DOCUMENTNAME},
                              {"Description", TIFFTAG_IMAGEDESCRIPTION},
                              {"Page name", TIFFTAG_PAGENAME},
                              {"Author", TIFFTAG_ARTIST},
                              {"Copyright", TIFFTAG_COPYRIGHT}};

/// The records without the zeros that pad them to a whole number of 32-bit words.
std::span<const std::byte> without_padding(std::span<const std::byte> iptc) {
  // A record is a marker, two bytes of name, two of length, and its value.
  constexpr std::size_t header = 5;
  constexpr std::byte marker{0x1c};
  std::size_t end = 0;
  while (end + header <= iptc.size() && iptc[end] == marker)
    end += header + std::to_integer<std::size_t>(iptc[end + 3]) * 256 + std::to_integer<std::size_t>(iptc[end + 4]);
  const auto is_zero = [](std::byte byte) { return byte == std::byte{}; };
  return end <= iptc.size() && std::ranges::all_of(iptc.subspan(end), is_zero) ? iptc.first(end) : iptc;
}

}  // namespace

std::optional<std::array<double, 2>> tiff_pixels_per_unit(const TiffDirectory& page) {
  const auto x = page.numbers(TIFFTAG_XRESOLUTION), y = page.numbers(TIFFTAG_YRESOLUTION);
  if (x.empty()) return std::nullopt;
  // libtiff writes the fraction that is nearest to a float, so more digits than a float's would be noise.
  const std::array<double, 2> both{static_cast<float>(x[0]), static_cast<float>(y.empty() ? x[0] : y[0])};
  const auto is_usable = [](double pixels) { return pixels > 0 && std::isfinite(pixels); };
  return std::ranges::all_of(both, is_usable) ? std::optional{both} : std::nullopt;
}

Metadata tiff_geometry(const TiffDirectory& page) {
  Metadata metadata;
  if (const auto pixels = tiff_pixels_per_unit(page)) {
    const auto [x, y] = *pixels;
    const auto unit = page.integer(TIFFTAG_RESOLUTIONUNIT).value_or(RESUNIT_INCH);
    const double per_inch = unit == RESUNIT_CENTIMETER ? 2.54 : 1;
    if (unit == RESUNIT_NONE) {
      set_pixel_aspect(metadata, y / x);
    } else {
      metadata.resolution = {x * per_inch, y * per_inch};
    }
  }
  const auto orientation = page.integer(TIFFTAG_ORIENTATION).value_or(ORIENTATION_TOPLEFT);
  if (orientation > ORIENTATION_TOPLEFT && orientation <= ORIENTATION_LEFTBOT)
    metadata.file.orientation = static_cast<int>(orientation);
  return metadata;
}

void read_tiff_notes(const TiffDirectory& page, Metadata& metadata) {
  for (const auto& [keyword, tag] : text_tags) {
    const auto text = page.text(tag);
    if (trimmed(text).empty() || (tag == TIFFTAG_IMAGEDESCRIPTION && dialect_of(text) != StackDialect::none)) continue;
    add_note(metadata, keyword, text);
  }
  if (const auto xmp = page.bytes(TIFFTAG_XMLPACKET); !xmp.empty()) metadata.xmp = shared_bytes(xmp);
  const bool has_own_tag = page.has(TIFFTAG_RICHTIFFIPTC);
  const auto stored = page.bytes(has_own_tag ? TIFFTAG_RICHTIFFIPTC : TIFFTAG_PHOTOSHOP);
  const auto iptc = without_padding(has_own_tag ? std::span{stored} : bytes_of(iptc_in_resources(text_of(stored))));
  if (!iptc.empty()) metadata.iptc = shared_bytes(iptc);
}

bool has_photoshop_layers(const TiffDirectory& page) {
  // The layers' block comes early in the tag. Its name depends on the depth, and is reversed in little-endian files.
  constexpr std::uint16_t image_source_data = 37724;
  constexpr std::uint64_t start_bytes = 4096;
  const auto start = page.bytes(image_source_data, start_bytes);
  return std::ranges::any_of(words_of("8BIMLayr 8BIMLr16 8BIMLr32 MIB8ryaL MIB861rL MIB823rL"),
                             [&](auto name) { return text_of(start).find(name) != std::string_view::npos; });
}

std::string description_among(const Metadata& metadata) {
  for (const std::string_view wanted : {"Description", "Comment"}) {
    for (const auto& [keyword, text] : metadata.text) {
      // Another program may have copied a stack's description here, and that would misdescribe this file.
      if (keyword == wanted && dialect_of(text) == StackDialect::none) return text;
    }
  }
  return {};
}

TiffFields tiff_note_fields(const Metadata& metadata, const Warn& warn) {
  TiffFields fields;
  const auto description = description_among(metadata);
  if (!description.empty()) fields[TIFFTAG_IMAGEDESCRIPTION] = TiffField::of_text(description);

  std::vector<std::string> left_out;
  for (const auto& [keyword, text] : metadata.text) {
    const auto* known = std::ranges::find(text_tags, keyword, &TextTag::keyword);
    if (known != std::end(text_tags) && known->tag != TIFFTAG_IMAGEDESCRIPTION && !fields.contains(known->tag)) {
      fields[known->tag] = TiffField::of_text(text);
    } else if (text != description) {
      left_out.push_back(in_quotes(keyword));
    }
  }
  if (!left_out.empty()) warn(fmt::format("TIFF has no tag for the text under {}", fmt::join(left_out, ", ")));

  if (metadata.xmp) fields[TIFFTAG_XMLPACKET] = TiffField::of(TIFF_BYTE, *metadata.xmp);
  if (metadata.iptc) fields[TIFFTAG_RICHTIFFIPTC] = TiffField::of(TIFF_UNDEFINED, *metadata.iptc);
  return fields;
}

}  // namespace kiln::io
