#include "formats/texture/ktx2_descriptor.hpp"

#include "formats/texture/texture.hpp"

namespace kiln::io::ktx2 {
namespace {

struct ChannelDescriptor {
  enum Kind : std::uint8_t { alpha = 15, no_curve = 0x10, with_sign = 0x40, floating = 0x80 };

  std::uint16_t first_bit = 0;
  std::uint8_t bits_less_one = 0, kind = 0;
  /// The samples that stand for 0, or -1 if they are signed, and for 1.
  std::uint32_t position = 0, lower = 0, upper = 0;
};

ChannelDescriptor describe_channel(const Texel& texel, int channel, bool curved) {
  const TexelField& field = texel.fields[channel];
  ChannelDescriptor described{.first_bit = static_cast<std::uint16_t>(field.first_bit),
                              .bits_less_one = static_cast<std::uint8_t>(field.bits - 1),
                              .kind = static_cast<std::uint8_t>(channel),
                              .upper = static_cast<std::uint32_t>(texel.unit_sample())};
  if (channel == 3) described.kind = ChannelDescriptor::alpha;
  if (channel == 3 && curved) described.kind |= ChannelDescriptor::no_curve;
  if (is_signed(texel.type())) {
    described.kind |= ChannelDescriptor::with_sign;
    described.lower = -described.upper;
  }
  if (!is_integer(texel.type())) {
    described.kind |= ChannelDescriptor::floating;
    described.lower = std::bit_cast<std::uint32_t>(-1.0f);
    described.upper = std::bit_cast<std::uint32_t>(1.0f);
  }
  return described;
}

/// A compressed block is described by its parts: one for the whole of it, or one for each half.
std::vector<ChannelDescriptor> describe_parts(const Texel& texel, bool curved) {
  constexpr std::uint8_t green = 1, colour_with_alpha = 1;
  const std::uint8_t alpha = ChannelDescriptor::alpha | (curved ? ChannelDescriptor::no_curve : 0);
  std::vector<std::uint8_t> kinds{0};
  if (texel.compression == BlockFormat::bc1 && texel.channels() == 4) kinds = {colour_with_alpha};
  if (texel.compression == BlockFormat::bc2 || texel.compression == BlockFormat::bc3) kinds = {alpha, 0};
  if (texel.compression == BlockFormat::bc5) kinds = {0, green};

  ChannelDescriptor range{.upper = UINT32_MAX};
  if (texel.coding() == Coding::snorm) {
    range = {.kind = ChannelDescriptor::with_sign, .lower = static_cast<std::uint32_t>(INT32_MIN), .upper = INT32_MAX};
  }
  if (texel.coding() == Coding::sfloat) range = describe_channel(texel, 0, false);
  if (texel.coding() == Coding::ufloat) {
    range = {.kind = ChannelDescriptor::floating, .upper = std::bit_cast<std::uint32_t>(1.0f)};
  }

  const std::size_t bits = texel.bits / kinds.size();
  std::vector parts(kinds.size(), range);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    parts[part].first_bit = static_cast<std::uint16_t>(part * bits);
    parts[part].bits_less_one = static_cast<std::uint8_t>(bits - 1);
    parts[part].kind |= kinds[part];
  }
  return parts;
}

std::vector<ChannelDescriptor> describe_channels(const Texel& texel, bool curved) {
  if (texel.compression) return describe_parts(texel, curved);
  std::vector<ChannelDescriptor> channels(texel.channels());
  for (int channel = 0; channel < texel.channels(); ++channel) {
    channels[channel] = describe_channel(texel, channel, curved);
  }
  return channels;
}

/// The model of a descriptor that takes the texel's channels for red, green, blue and alpha.
std::uint8_t rgba_model_of(const Texel& texel) {
  if (!texel.compression) return Descriptor::rgba;
  return Descriptor::bc1 + static_cast<std::uint8_t>(*texel.compression);
}

/// Null if `texture_format` would store the texels as they are anyway, which is in sRGB's primaries, with sRGB's curve
/// on 8 bits and in linear light on more.
std::shared_ptr<const ColourSpace> space_to_keep(ColourCodes codes, SampleType type) {
  if (codes.primaries == ColourCodes::no_primaries) codes.primaries = ColourCodes::srgb_primaries;
  if (codes.transfer == (type == SampleType::u8 ? ColourCodes::srgb : ColourCodes::linear)) {
    if (codes.primaries == ColourCodes::srgb_primaries) return nullptr;
    codes.transfer = ColourCodes::no_transfer;
  }
  return space_of(codes);
}

}  // namespace

Format format_of(const Texel& texel, const Descriptor& descriptor, int channels, bool grey) {
  const SampleType type = texel.type();
  const std::uint8_t transfer = texel.coding() == Coding::srgb
                                    ? std::uint8_t{ColourCodes::srgb}
                                    : std::max<std::uint8_t>(descriptor.transfer, ColourCodes::linear);
  const bool curved = transfer != ColourCodes::linear;
  const bool holds_light = !texel.is_plain_integer() && texel.coding() != Coding::snorm;
  const bool shows_colour = channels >= 3 || grey || (channels == 1 && curved);
  const bool declared = curved || descriptor.primaries != ColourCodes::no_primaries || texel.coding() == Coding::ufloat;
  const bool is_rgba = descriptor.model <= Descriptor::rgba || descriptor.model == rgba_model_of(texel);
  // Tools declare sRGB's primaries for whatever they compress. Without a curve, their blocks hold masks and normals.
  const bool is_premultiplied = (descriptor.flags & Descriptor::premultiplied) != 0;
  const bool holds_numbers = texel.compression && type == SampleType::u8 && !curved &&
                             descriptor.primaries == ColourCodes::srgb_primaries && !is_premultiplied;
  if (!holds_light || !shows_colour || !declared || !is_rgba || holds_numbers) {
    return {.colours = channels, .light = Light::data, .type = type};
  }

  Format format{.colours = channels < 3 ? 1 : 3,
                .light = curved ? Light::encoded : Light::linear,
                .type = type,
                .space = space_to_keep({descriptor.primaries, transfer}, type)};
  if (channels % 2 == 0) format.alpha = is_premultiplied ? Alpha::premultiplied : Alpha::straight;
  return format;
}

/// Data is told from linear colour by having no primaries.
std::string descriptor_for(const Texel& texel, const Format& format) {
  const bool curved = texel.coding() == Coding::srgb || format.light == Light::encoded;
  const std::vector<ChannelDescriptor> channels = describe_channels(texel, curved);
  const auto side_less_one = static_cast<std::uint8_t>(texel.side() - 1);
  const std::size_t size = sizeof(Descriptor) + channels.size() * sizeof(ChannelDescriptor);
  Descriptor descriptor{.total_bytes = static_cast<std::uint32_t>(size),
                        .block_bytes = static_cast<std::uint16_t>(size - sizeof(Descriptor::total_bytes)),
                        .model = rgba_model_of(texel),
                        .block_sides = {side_less_one, side_less_one},
                        .plane_bytes = {static_cast<std::uint8_t>(texel.bytes())}};
  const ColourCodes codes = codes_of(format.space).value_or(ColourCodes{ColourCodes::srgb_primaries});
  if (!format.is_data()) descriptor.primaries = codes.primaries;
  if (!texel.is_plain_integer()) descriptor.transfer = ColourCodes::linear;
  if (curved) descriptor.transfer = std::max<std::uint8_t>(codes.transfer, ColourCodes::srgb);
  if (format.alpha == Alpha::premultiplied) descriptor.flags = Descriptor::premultiplied;

  std::string bytes;
  append_struct(bytes, descriptor);
  for (const ChannelDescriptor& channel : channels) append_struct(bytes, channel);
  return bytes;
}

}  // namespace kiln::io::ktx2
