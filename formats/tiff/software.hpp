#pragma once

#include "formats/tiff/directory.hpp"

#include <tiff.h>
#include <kiln/formats/mark.hpp>

namespace kiln::io {

/// What kiln notes for itself in the Software tag, which no reader of stacks acts on, as "kiln: data 1xu8 255; volume".
struct SoftwareNote {
  static constexpr std::string_view volume_ending = "; volume";

  static SoftwareNote of(const TiffDirectory& page) {
    std::string text = page.text(TIFFTAG_SOFTWARE);
    const bool is_volume = text.starts_with(mark_keyword) && text.ends_with(volume_ending);
    if (is_volume) text.resize(text.size() - volume_ending.size());
    return {is_mark(text) ? text : "", is_volume};
  }

  /// Empty if there is nothing to note.
  std::string text() const {
    return is_volume ? (mark.empty() ? mark_keyword : mark) + std::string{volume_ending} : mark;
  }

  std::string mark;
  /// The pages are the slices of a volume, although no distance between them is known.
  bool is_volume = false;
};

}  // namespace kiln::io
