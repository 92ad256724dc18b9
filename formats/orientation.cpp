#include "formats/orientation.hpp"

#include "formats/exif.hpp"

namespace kiln::io {

int orientation_of(const Metadata& metadata) {
  int orientation = 1;
  if (const auto given = metadata.extra.find(orientation_key); given != metadata.extra.end()) {
    orientation = std::stoi(given->second);
  } else if (metadata.exif) {
    orientation = exif_orientation(*metadata.exif);
  }
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

}  // namespace kiln::io
