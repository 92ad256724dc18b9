#include "formats/heif/description.hpp"

#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/exif.hpp>
#include <kiln/formats/icc.hpp>

#include <algorithm>

namespace kiln::io::heif {
namespace {

/// The channels that a profile is for. Encoders store grey pictures as colour, and give grey ones an RGB profile.
int colours_of_profile(std::string_view profile) {
  constexpr std::size_t colour_space_field = 16;
  return profile.substr(std::min(colour_space_field, profile.size())).starts_with("GRAY") ? 1 : 3;
}

std::shared_ptr<const ColourSpace> declared_space(const Coding& coding, int colours, const LoadRequest& request) {
  CodePoints codes = coding.codes;
  if (!coding.profile.empty() && !codes.is_hdr()) {
    auto space = space_of_profile(bytes_of(coding.profile), colours_of_profile(coding.profile), request.warn);
    if (space) return space;
  }
  // Video encoders name their own curve for photos that are in sRGB's, and browsers show them so.
  if (codes.has_video_curve()) codes.transfer = CodePoints::srgb_curve;
  // The number 0 is reserved, and some encoders leave it where they know nothing.
  if (codes.primaries == 0) codes.primaries = CodePoints::unspecified;
  if (codes.transfer == 0) codes.transfer = CodePoints::unspecified;
  return space_of_code_points(codes, colours, "it", request.params);
}

}  // namespace

ImageInfo described(const Framing& framing, const Coding& coding, Alpha alpha, const LoadRequest& request) {
  const int colours = coding.is_grey ? 1 : colours_of_profile(coding.profile);
  ImageInfo image{{.width = framing.kept().width, .height = framing.kept().height},
                  {.colours = colours,
                   .alpha = alpha,
                   .light = Light::encoded,
                   .type = coding.bits > 8 ? SampleType::u16 : SampleType::u8,
                   .space = declared_space(coding, colours, request)}};
  // The orientation in EXIF only repeats this one.
  image.metadata.file.orientation = framing.orientation();
  return image;
}

void add_metadata(const Container& file, const Item& picture, ImageInfo& image) {
  Metadata& metadata = image.metadata;
  for (const Item* item : picture.sources("cdsc")) {
    if (item->type == "Exif" && !metadata.exif) take_exif(bytes_of(file.data_of(*item)), metadata);
    if (item->content_type == "application/rdf+xml" && item->content_encoding.empty() && !metadata.xmp) {
      metadata.xmp = shared_bytes(bytes_of(file.data_of(*item)));
    }
  }
  if (metadata.exif && !image.format.space) image.format.space = exif_colour_space(*metadata.exif);
}

const Item& chosen_picture(const Container& file, const LoadRequest& request) {
  expect_only_frames(request.params);
  if (file.pictures().empty()) {
    throw file.has_sequence()
        ? Error{"it holds only a sequence of frames, which kiln reads from AVIF but not from HEIC"}
        : Error{"the file is truncated or damaged: it holds no picture"};
  }
  return *file.pictures().at(chosen_frame(request, std::ssize(file.pictures()), "picture"));
}

std::string beside_picture(const Container& file) {
  if (file.has_sequence()) return "its sequence of frames";
  return file.has_video() ? "its video" : its_other(std::ssize(file.pictures()) - 1, "picture");
}

}  // namespace kiln::io::heif
