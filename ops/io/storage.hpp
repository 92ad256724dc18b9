#pragma once

#include "ops/io/fitting.hpp"

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// What the parameter `type` does to data. The user's keeps the numbers. The depth of one of GEGL's savers treats
/// the data as a picture, and maps its full scale onto that of the type.
enum class TypeMeaning : std::uint8_t { keep_numbers, map_full_scale };

/// How an image is to be stored in a file.
struct Storage {
  /// Where data's full scale is mapped onto that of the type, the format's `scale` says so.
  Format format;
  Misfit misfit = Misfit::clamp_and_warn;
  /// The full scale that the file states, if that is not the image's.
  std::optional<double> full_scale{};
};

/// Throws Error if the kind of file lacks the type that `save` asks for.
Storage choose_storage(const FileFormat& file, const ImageInfo& image, const Params& save, TypeMeaning meaning);

/// What shows through in a format without alpha.
Colour background_of(const Params& save);

}  // namespace kiln::io
