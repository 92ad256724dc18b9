#pragma once

#include <avif/avif.h>
#include <kiln/engine/file_format.hpp>

#include <memory>
#include <new>

namespace kiln::io {

/// The key of `Metadata::extra` that marks an image from a lossless file.
inline constexpr const char* avif_lossless_key = "avif:lossless";

/// libavif returns null for an object that it has no memory for.
template <class Object>
Object* allocated(Object* object) {
  if (object == nullptr) throw std::bad_alloc{};
  return object;
}

/// libavif leaves AV1 itself to whichever other libraries it was built with.
inline bool has_libaom(avifCodecFlags ability) { return avifCodecName(AVIF_CODEC_CHOICE_AOM, ability) != nullptr; }

std::unique_ptr<Reader> open_avif(const LoadRequest& request);
std::unique_ptr<Writer> create_avif(const SaveRequest& request);

}  // namespace kiln::io
