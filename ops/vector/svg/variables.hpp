#pragma once

#include "ops/vector/svg/css.hpp"

#include <memory>
#include <vector>

namespace kiln::svg {

/// The CSS variables that an element has. Null stands for none.
struct Variables;

/// Writes out each `var()` in an element's declarations, and takes the light colour of each `light-dark()`. A value
/// that needs an undefined variable stays as it is. Returns the variables that the element's children inherit.
std::shared_ptr<const Variables> substitute_variables(std::vector<Declaration>& declarations,
                                                      std::shared_ptr<const Variables> inherited, Element element,
                                                      Document& document);

}  // namespace kiln::svg
