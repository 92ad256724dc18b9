#pragma once

#include "ops/vector/svg/document.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::svg {

/// What a reference is expected to lead to.
enum class Resource : std::uint8_t { image, element, style_sheet };

/// Returns the address to put in place of one that it is shown.
using RewriteAddress = std::function<std::string(std::string_view address, Resource resource)>;

/// Rewrites the addresses that matter to painting, in a style sheet. Those of fonts and cursors do not.
std::string rewrite_references(std::string_view css, const RewriteAddress& rewrite);

/// The same for the attributes of an element, the text of a `style`, or an `<?xml-stylesheet?>`.
void rewrite_references(Element element, const Document& document, const RewriteAddress& rewrite);

/// The elements that may take part in painting, in the order of the file. Hidden layers and unused definitions do not.
/// `start` is the root, or the element that another drawing uses.
/// Throws Error if references lead deeper than `Document::deepest`.
std::vector<Element> elements_in_use(Document& document, Element start);

}  // namespace kiln::svg
