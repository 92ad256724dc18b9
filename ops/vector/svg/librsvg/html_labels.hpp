#pragma once

#include "ops/vector/svg/document.hpp"

namespace kiln::svg {

/// Puts SVG text in place of each `foreignObject` that is only a label, as Mermaid writes them: a few lines of HTML
/// text, in a box that a browser has measured to fit. The size of the box therefore tells where the lines lie.
void write_labels_as_text(Document& document);

}  // namespace kiln::svg
