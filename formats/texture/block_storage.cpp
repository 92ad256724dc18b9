#include "formats/texture/block_storage.hpp"

#include "formats/texture/texture.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

namespace kiln::io {
namespace {

bool has_signed_variant(BlockFormat format) {
  return format == BlockFormat::bc4 || format == BlockFormat::bc5 || format == BlockFormat::bc6h;
}

/// The type that an image's numbers have, or had before they were computed.
SampleType type_of_numbers(const ImageInfo& image) {
  return is_integer(image.format.type) ? image.format.type : image.metadata.file_type;
}

/// The light in which a picture's file has its numbers.
Light light_of_numbers(const ImageInfo& picture) {
  if (!picture.metadata.computed) return picture.format.light;
  const bool is_encoded = is_integer(picture.metadata.file_type) || picture.metadata.file.encoded_floats;
  return is_encoded ? Light::encoded : Light::linear;
}

void refuse_exact_integers(const ImageInfo& image, BlockFormat compression) {
  if (!image.format.is_data() || !is_integer(image.format.type)) return;
  const std::optional<Coding> coding = remembered_coding(image);
  if (!image.metadata.labels && size_of(image.format.type) < 4 && coding != Coding::uint && coding != Coding::sint) {
    return;
  }
  throw Error(fmt::format(
      "{} would change these {}, which a GPU must read exactly; save them with compression=none, or make a picture of "
      "them with `{}`",
      name_of(compression), image.metadata.labels ? "labels" : "integers",
      image.metadata.labels ? "label-colors" : "window"));
}

/// One channel is repeated in a format that has three. Three may be one that is repeated, or a normal whose z is
/// left out. Alpha may turn out to be opaque, and so may the fourth channel that a normal map has kept of it.
bool can_hold_channels(BlockFormat compression, int colours) {
  if (compression == BlockFormat::bc5) return colours > 1;
  if (colours == 4) return compression == BlockFormat::bc3 || compression == BlockFormat::bc7;
  return colours != 2;
}

bool takes_sign(const ImageInfo& image, BlockFormat compression, const Params& save) {
  if (save.has("signed")) return save.boolean("signed");
  if (save.has("type") && is_integer(save.choice<SampleType>("type"))) {
    return is_signed(save.choice<SampleType>("type"));
  }
  if (has_signed_type(image)) return true;
  if (compression != BlockFormat::bc6h) return false;
  if (const auto original = noted_blocks(image.metadata); original && original->compression == BlockFormat::bc6h) {
    return original->coding() == Coding::sfloat;
  }
  return image.format.is_data() && !is_integer(type_of_numbers(image));
}

Coding coding_for(const ImageInfo& image, BlockFormat compression, const Params& save, const ToneCurve& curve) {
  const bool with_sign = takes_sign(image, compression, save);
  if (with_sign && !has_signed_variant(compression)) {
    throw Error(fmt::format("{} cannot hold signed values; bc4, bc5 and bc6h can", name_of(compression)));
  }
  if (compression == BlockFormat::bc6h) return with_sign ? Coding::sfloat : Coding::ufloat;
  if (has_signed_variant(compression)) return with_sign ? Coding::snorm : Coding::unorm;
  if (image.format.is_data()) return remembered_coding(image) == Coding::srgb ? Coding::srgb : Coding::unorm;
  return curve == ToneCurve{} && !image.metadata.extra.contains(unorm_colour_key) ? Coding::srgb : Coding::unorm;
}

/// Data of so many channels, whose full scale stands for what a GPU reads as 1. Signed bytes have no full scale.
Format data_in(const Texel& texel, int channels, double full_scale) {
  Format format{.colours = channels, .light = Light::data, .type = texel.type()};
  if (texel.coding() != Coding::snorm) format.scale = full_scale / largest_sample(format.type);
  return format;
}

BlockStorage data_storage(const ImageInfo& image, const Texel& texel, const Params& save) {
  // The user's type keeps the numbers.
  const bool changes_type = save.has("type") && texel.type() != image.format.type;
  const double unit = changes_type ? largest_sample(texel.type()) : unit_of(image);
  const int channels = texel.channels() < 3 ? texel.channels() : std::max(image.format.colours, 3);
  return {texel, data_in(texel, channels, unit), unit};
}

/// For BC4 and BC5.
BlockStorage numbers_storage(const ImageInfo& picture, const Texel& texel) {
  const Light light = light_of_numbers(picture);
  const bool is_grey = light == Light::encoded && texel.channels() == 1;
  const double full_scale = light == Light::encoded ? largest_sample(SampleType::u8) : 1;
  return {texel, is_grey ? Format::grey8() : data_in(texel, texel.channels(), full_scale), 1, light};
}

BlockStorage colour_storage(const ImageInfo& picture, const Texel& texel, std::shared_ptr<const ColourSpace> space) {
  return {texel,
          {.alpha = picture.format.has_alpha() && texel.channels() == 4 ? Alpha::straight : Alpha::none,
           .light = is_integer(texel.type()) ? Light::encoded : Light::linear,
           .type = texel.type(),
           .space = std::move(space)}};
}

}  // namespace

std::optional<BlockFormat> block_format_named(std::string_view compression) {
  using enum BlockFormat;
  for (const BlockFormat format : {bc1, bc2, bc3, bc4, bc5, bc6h, bc7}) {
    if (canonical_name(name_of(format)) == compression) return format;
  }
  return std::nullopt;
}

double largest_sample(SampleType type) {
  if (!is_integer(type) || size_of(type) > 2) return 1;
  return (1 << (8 * size_of(type) - (is_signed(type) ? 1 : 0))) - 1;
}

bool has_signed_type(const ImageInfo& image) {
  const Format& format = image.format;
  const SampleType type = type_of_numbers(image);
  const bool is_calibrated = format.scale != 1 || format.offset != 0;
  return format.is_data() && full_scale_of(image) == 0 && !is_calibrated &&
         (type == SampleType::i8 || type == SampleType::i16);
}

double unit_of(const ImageInfo& data) {
  if (full_scale_of(data) > 0) return full_scale_of(data);
  return has_signed_type(data) ? largest_sample(type_of_numbers(data)) : 1;
}

std::string_view compressions_for(const Format& format) {
  if (format.has_alpha() || format.colours == 4) return "bc7 or bc3";
  if (format.colours == 1) return "bc4";
  return format.colours == 2 ? "bc5" : "bc7 or bc1";
}

BlockStorage choose_block_storage(const ImageInfo& image, BlockFormat compression, const Params& save,
                                  const std::shared_ptr<const ColourSpace>& space) {
  const Format& format = image.format;
  refuse_exact_integers(image, compression);
  if (!can_hold_channels(compression, format.colours)) {
    throw Error(
        fmt::format("{} does not suit {}; use {}", name_of(compression), to_string(format), compressions_for(format)));
  }

  const Coding coding = coding_for(image, compression, save, space ? space->curve : ToneCurve{});
  const bool is_opaque_bc1 = compression == BlockFormat::bc1 && !format.has_alpha();
  const Texel texel = is_opaque_bc1 ? Texel::opaque_bc1(coding) : Texel::of(compression, coding);
  if (save.has("type") && save.choice<SampleType>("type") != texel.type()) {
    throw Error(fmt::format("{} holds {} samples, so it cannot go with type={}", name_of(compression),
                            to_string(texel.type()), save.text("type")));
  }

  if (format.is_data()) return data_storage(image, texel, save);
  return texel.channels() < 3 ? numbers_storage(image, texel) : colour_storage(image, texel, space);
}

}  // namespace kiln::io
