#pragma once

// Which images suit which block format, and what their values become in it.

#include "formats/texture/texel.hpp"

#include <kiln/engine/image_info.hpp>
#include <kiln/engine/params.hpp>

#include <optional>
#include <string_view>

namespace kiln::io {

/// The format that a value of the parameter `compression` names, as "bc7". Nothing if it is no block format.
std::optional<BlockFormat> block_format_named(std::string_view compression);

/// The value of data that a GPU is to read as 1: its full scale, or the largest of its signed type, or else 1.
double unit_of(const ImageInfo& data);

/// Whether an image is data of a signed integer type, or was computed from such and has no full scale.
bool has_signed_type(const ImageInfo& image);

/// The compressions that suit an image, for a message, as "bc7 or bc3".
std::string_view compressions_for(const Format& format);

/// How an image is to be stored in blocks.
struct BlockStorage {
  Texel texel;
  /// What the blocks decode to.
  Format format;
  /// The value of the image that a GPU reads as 1.
  double unit = 1;
  /// Set for a picture in BC4 or BC5, which have no curve: the light whose numbers they take unchanged.
  std::optional<Light> numbers{};

  BlockFormat compression() const { return *texel.compression; }
  bool is_signed() const { return texel.has_negative_values(); }
};

/// `space` is the colour space that the kind of file would store the image in. Throws an Error that names what would
/// suit, if the image's channels or type do not. Whether its values suit is for `check_values` to find.
BlockStorage choose_block_storage(const ImageInfo& image, BlockFormat compression, const Params& save,
                                  const std::shared_ptr<const ColourSpace>& space);

/// The largest sample of an integer type of 8 or 16 bits, and 1 for any other type.
double largest_sample(SampleType type);

}  // namespace kiln::io
