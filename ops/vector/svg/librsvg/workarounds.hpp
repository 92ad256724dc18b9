#pragma once

#include "ops/vector/svg/document.hpp"

namespace kiln::svg {

/// Restates what librsvg would get wrong in terms that it gets right.
void work_around_librsvg(Document& document);

}  // namespace kiln::svg
