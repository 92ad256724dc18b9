#include "formats/heif/module/tile.hpp"

#include "formats/heif/bits.hpp"
#include "formats/heif/module/parameter_set.hpp"

#include <fmt/format.h>
#include <libheif/heif.h>
#include <kiln/formats/owned.hpp>

#include <new>
#include <string>

namespace kiln::io::heif {
namespace {

void check(const heif_error& result) {
  if (result.code == heif_error_Ok) return;
  if (result.code == heif_error_Memory_allocation_error && result.subcode != heif_suberror_Security_limit_exceeded) {
    throw std::bad_alloc{};
  }
  throw Error(fmt::format("the file is damaged, or libheif cannot decode it ({})", result.message));
}

/// Some systems keep libheif's decoders in plugins, which this loads.
void require_decoder() {
  static const bool has_decoder = (heif_init(nullptr), heif_have_decoder_for_format(heif_compression_HEVC) != 0);
  if (!has_decoder) throw Error("libheif has no decoder for HEVC; install libheif-plugin-libde265");
}

/// A file that holds only this image. It declares the identity matrix and the full range, so that the samples stay as
/// they are where libheif insists on converting them to RGB.
std::string file_of_one_image(std::string_view configuration, const ParameterSet& set, std::string_view data) {
  const std::string zero = big_endian(0, 4), item = big_endian(1, 2), one_item = big_endian(1, 2);
  const std::string colours = "nclx" + big_endian(CodePoints::srgb_primaries, 2) +
                              big_endian(CodePoints::srgb_curve, 2) + big_endian(Coding::identity_matrix, 2) + '\x80';
  const std::string properties = box("hvcC", configuration) +
                                 box("ispe", zero + big_endian(set.width, 4) + big_endian(set.height, 4)) +
                                 box("colr", colours);
  // The item has these three properties, of which the first is essential.
  const std::string associations = zero + big_endian(1, 4) + item + "\x03\x81\x02\x03";
  const std::string entry = big_endian(2 << 24, 4) + item + big_endian(0, 2) + "hvc1" + '\0';
  const std::string description = box("hdlr", zero + zero + "pict" + std::string(13, '\0')) + box("pitm", zero + item) +
                                  box("iinf", zero + one_item + box("infe", entry)) +
                                  box("iprp", box("ipco", properties) + box("ipma", associations));
  const auto header = [&](std::size_t offset) {
    // Offsets and sizes take four bytes. The item lies in this file, in one piece.
    const std::string location = zero + big_endian(0x4400, 2) + one_item + item + big_endian(0, 2) + big_endian(1, 2) +
                                 big_endian(offset, 4) + big_endian(data.size(), 4);
    return box("ftyp", "heic" + zero + "mif1heic") + box("meta", zero + description + box("iloc", location));
  };
  return header(header(0).size() + BoxHeader::shortest) + box("mdat", data);
}

std::shared_ptr<heif_image> decoded(const std::string& file) {
  require_decoder();
  const Owned<heif_context, heif_context_free> context{heif_context_alloc()};
  check(heif_context_read_from_memory_without_copy(context.get(), file.data(), file.size(), nullptr));
  heif_image_handle* handle = nullptr;
  check(heif_context_get_primary_image_handle(context.get(), &handle));
  const Owned<heif_image_handle, heif_image_handle_release> owner{handle};
  heif_image* image = nullptr;
  check(heif_decode_image(handle, &image, heif_colorspace_undefined, heif_chroma_undefined, nullptr));
  return {image, &heif_image_release};
}

Plane plane_of(const heif_image& image, heif_channel channel) {
  int stride = 0;
  const std::uint8_t* data = heif_image_get_plane_readonly(&image, channel, &stride);
  return {data, stride};
}

/// The chroma of an image that libheif has converted to RGB, by repeating each sample over the pixels that it covers.
Plane repeated_chroma(const heif_image& image, heif_channel channel, const ParameterSet& set) {
  const Plane plane = plane_of(image, channel);
  return {plane.data, plane.row_stride * (set.has_half_height_chroma ? 2 : 1), set.has_half_width_chroma};
}

}  // namespace

DecodedTile::DecodedTile(const Container& file, const Item& image, std::int64_t x, std::int64_t y) {
  const ParameterSet set = parameter_set_of(image);
  const std::string data = file.data_of(image);
  check_for_gaps(data);
  image_ = decoded(file_of_one_image(image.property("hvcC").value_or(""), set, data));
  const bool is_rgb = heif_image_get_colorspace(image_.get()) == heif_colorspace_RGB;
  const heif_channel luma = is_rgb ? heif_channel_G : heif_channel_Y;
  planes_ = {.region = {x, y, 0, heif_image_get_width(image_.get(), luma), heif_image_get_height(image_.get(), luma)},
             .bits = heif_image_get_bits_per_pixel_range(image_.get(), luma),
             .luma = plane_of(*image_, luma)};
  if (is_rgb) {
    planes_.blue_chroma = repeated_chroma(*image_, heif_channel_B, set);
    planes_.red_chroma = repeated_chroma(*image_, heif_channel_R, set);
    planes_.has_half_width_chroma = set.has_half_width_chroma;
    planes_.has_half_height_chroma = set.has_half_height_chroma;
  } else {
    const heif_chroma chroma = heif_image_get_chroma_format(image_.get());
    planes_.blue_chroma = plane_of(*image_, heif_channel_Cb);
    planes_.red_chroma = plane_of(*image_, heif_channel_Cr);
    planes_.has_half_width_chroma = chroma == heif_chroma_420 || chroma == heif_chroma_422;
    planes_.has_half_height_chroma = chroma == heif_chroma_420;
  }
}

}  // namespace kiln::io::heif
