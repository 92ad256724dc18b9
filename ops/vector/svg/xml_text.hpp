#pragma once

#include <kiln/support/byte_source.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace kiln::svg {

/// Whether a file that starts with these bytes is SVG, compressed or not. A file that shows nothing but XML's comments
/// and declarations so far counts too, since no other format is XML.
bool starts_like_svg(std::span<const std::byte> start);

/// The text of a file in UTF-8, unpacked if it is compressed, and with the entities that it declares written out.
/// Every line keeps its number.
std::string xml_text_of(const std::shared_ptr<ByteSource>& file);

}  // namespace kiln::svg
