#pragma once

#include "ops/text/module/owned.hpp"

#include <pango/pango.h>
#include <kiln/engine/error.hpp>

#include <string>

namespace kiln::lettering {

/// A context for layouts in the font of a description, such as "DejaVu Sans Bold", with an em of this many Pango
/// units. It warns if another family must stand in.
///
/// Each context has a font map of its own. So threads share nothing, and nothing of Pango's need survive a fork.
Owned<PangoContext> context_for(const std::string& font, int size, const Warn& warn);

}  // namespace kiln::lettering
