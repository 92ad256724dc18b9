#include <kiln/formats/orientation.hpp>

#include <kiln/formats/exif.hpp>

namespace kiln::io {

int orientation_of(const Metadata& metadata) {
  int orientation = metadata.file.orientation.value_or(1);
  if (!metadata.file.orientation && metadata.exif) orientation = exif_orientation(*metadata.exif);
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

}  // namespace kiln::io
