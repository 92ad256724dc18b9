#pragma once

#include "ops/text/module/owned.hpp"

#include <pango/pango.h>
#include <kiln/engine/error.hpp>

#include <mutex>
#include <string>

namespace kiln::lettering {

/// The fonts of the process, which stay open from one text to the next. Pango's objects are not safe in several
/// threads, so only one InstalledFonts exists at a time, and whatever is made from it must end before it does.
class InstalledFonts {
public:
  /// Waits for any other to end. Throws Error if there is no font.
  InstalledFonts();

  /// A context for layouts in the font of a description, such as "DejaVu Sans Bold", with an em of this many Pango
  /// units. It warns if another family must stand in.
  Owned<PangoContext> context_for(const std::string& font, int size, const Warn& warn) const;

private:
  std::unique_lock<std::mutex> lock_;
  PangoFontMap* map_ = nullptr;
};

}  // namespace kiln::lettering
