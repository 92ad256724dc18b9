#include "formats/texture/block_storage.hpp"
#include "formats/texture/params.hpp"
#include "ops/compress/encoders.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

#include <algorithm>
#include <array>

namespace kiln::compress {
namespace {

using io::BlockFormat;

struct Unchanged {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    return in;
  }
};

// An encoder is a large kernel, and is built anew for each format that it reads. So it gets the same from every image,
// and from every level of a chain.

/// For BC1, BC3 and BC7.
Wire in_bytes(Expansion& node, const Wire& image, double unit) {
  const Format& own = image.format();
  Format bytes = own.working(Light::encoded, Alpha::straight);
  bytes.colours = std::max(own.colours, 3);
  const Format floats = bytes;
  bytes.type = SampleType::u8;
  if (own.is_data()) bytes.scale = unit / io::largest_sample(bytes.type);
  if (own == bytes) return image;
  // The direct way from light to bytes does not round alike on all devices.
  return node.add_copy(node.add_copy(image, floats, image.bounds()), bytes, image.bounds());
}

/// For BC4, BC5 and BC6H: the first channels, as floats. `light` is the one in which colour is read.
Wire in_floats(Expansion& node, const Wire& image, int channels, Light light) {
  const Format& own = image.format();
  const Format floats{.colours = channels, .light = Light::data};
  if (own == floats) return image;
  return node.add_point(formula_of<Unchanged>(),
                        {.inputs = {{image, own.working(light, Alpha::straight)}}, .format = floats});
}

Wire texels_for(BlockFormat format, Expansion& node, const Wire& image, double unit) {
  const int channels = io::Texel::of(format, io::Coding::unorm).channels();
  if (image.format().is_data() && image.format().colours < std::min(channels, 3)) {
    throw Error(fmt::format("{} has too few channels for {}; use {}", to_string(image.format()), io::name_of(format),
                            io::compressions_for(image.format())));
  }
  if (format == BlockFormat::bc6h) return in_floats(node, image, channels, Light::linear);
  return channels == 4 ? in_bytes(node, image, unit) : in_floats(node, image, channels, Light::encoded);
}

struct BlockEncode {
  static constexpr OpInfo info{
      .name = "block-encode",
      .summary = "Compresses an image into a texture's blocks: a pixel of two or four u32 for each 4 by 4 pixels.",
      .tolerance = 0,
      .discontinuous = true};
  static constexpr Param params[]{
      {.name = "compression",
       .type = ParamType::choice,
       .initial = "bc1",
       .choices = "bc1 bc3 bc4 bc5 bc6h bc7",
       .example = "bc7",
       .doc = "The format. It takes as many channels as it has: colour encoded, or linear in BC6H, and data over its "
              "full scale."},
      {.name = "quality",
       .type = ParamType::integer,
       .initial = default_quality,
       .min = 1,
       .max = 100,
       .example = 20,
       .doc = "Higher searches longer, for a smaller error."},
      io::signed_param,
  };

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire& image = node.input();
    const BlockFormat format = *io::block_format_named(params.text("compression"));
    const double unit = image.format().is_data() ? io::unit_of(image.info()) : 1;
    const Wire texels = texels_for(format, node, image, unit);
    const Encoding encoding{
        .input = {texels, texels.format().working(texels.format().light, texels.format().alpha)},
        .scale = static_cast<float>(1 / unit),
        .is_signed = params.has("signed") ? params.boolean("signed") : io::has_signed_type(image.info()),
        .quality = static_cast<int>(params.integer("quality"))};
    // In the order of the choices.
    constexpr std::array encoders{add_bc1, add_bc3, add_bc4, add_bc5, add_bc6h, add_bc7};
    return encoders.at(params.choice<std::size_t>("compression"))(node, encoding);
  }
};

const RegisterOp<BlockEncode> block_encode;

}  // namespace
}  // namespace kiln::compress
