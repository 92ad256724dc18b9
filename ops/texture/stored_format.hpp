#pragma once

#include <kiln/engine/image_info.hpp>

namespace kiln::texture {

/// The format in which an image's numbers are the ones that an artist knows. For an image that comes straight from its
/// source, that is its own. Computed colour is taken as it would be saved, so it is encoded again if its file was.
inline Format stored_format(const ImageInfo& image) {
  const auto& [bounds, format, metadata] = image;
  if (format.is_data() || is_integer(format.type) || !metadata.computed) return format;
  // Textures hold 16-bit colour as linear light.
  const bool is_encoded = metadata.file_type == SampleType::u8 || metadata.file.encoded_floats ||
                          (is_integer(metadata.file_type) && metadata.file.is_picture);
  Format stored = format.working(is_encoded ? Light::encoded : Light::linear, Alpha::straight);
  stored.type = metadata.file_type;
  return stored;
}

}  // namespace kiln::texture
