#include "formats/tiff/description.hpp"

#include "formats/tiff/imagej.hpp"
#include "formats/tiff/ome.hpp"

#include <fmt/format.h>
#include <kiln/support/length_units.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <sstream>

namespace kiln::io {
namespace {

/// The text between `opening` and `closing` that follows a key of a flat JSON object.
std::string_view json_value(std::string_view json, std::string_view key, char opening, char closing) {
  const auto quoted = fmt::format("\"{}\"", key);
  const auto at = json.find(quoted);
  const auto start = at == std::string_view::npos ? at : json.find(opening, at + quoted.size());
  return start == std::string_view::npos ? "" : json.substr(start + 1, json.find(closing, start + 1) - start - 1);
}

/// tifffile notes the shape of the array that it saved, and sometimes the names of the axes.
StackDescription parse_shape_note(std::string_view text, const DescribedPages& pages) {
  const auto names = json_value(text, "axes", '"', '"');
  std::istringstream shape{std::string{json_value(text, "shape", '[', ']')}};
  shape.imbue(std::locale::classic());
  std::vector<std::int64_t> sides;
  for (std::int64_t side = 0; shape >> side; shape.ignore(1)) sides.push_back(side);

  // The last axes are those within a page.
  for (double values = 1; !sides.empty() && values < pages.values; sides.pop_back()) values *= sides.back();
  StackDescription stack;
  for (auto place = sides.size(); place-- > 0;) {
    const auto name = static_cast<char>(place < names.size() ? std::tolower(names[place]) : '?');
    if (sides[place] > 1) stack.axes.push_back({name, sides[place]});
  }
  const bool one_directory = text.find(R"("truncated": true)") != std::string_view::npos;
  if (stack.axes.size() > 3 || (stack.planes() != pages.count && !one_directory)) return {};
  // Other axes are taken, from the fastest, as z, time and channel.
  for (auto& axis : stack.axes) {
    if (axis.name == 'z' || axis.name == 't' || axis.name == 'c') continue;
    axis.name = stack.size('z') == 1 ? 'z' : (stack.size('t') == 1 ? 't' : 'c');
  }
  return stack;
}

}  // namespace

std::int64_t StackDescription::size(char axis) const {
  const auto found = std::ranges::find(axes, axis, &Axis::name);
  return found == axes.end() ? 1 : found->size;
}

std::int64_t StackDescription::planes() const {
  std::int64_t planes = 1;
  for (const auto& axis : axes) {
    if (axis.size < 1 || axis.size > most_planes / planes)
      throw Error("the TIFF description claims an impossible number of planes");
    planes *= axis.size;
  }
  return planes;
}

std::int64_t StackDescription::index(std::int64_t z, std::int64_t channel, std::int64_t time) const {
  std::int64_t index = 0, stride = 1;
  for (const auto& axis : axes) {
    index += stride * std::array{z, channel, time}.at(std::string_view{"zct"}.find(axis.name));
    stride *= axis.size;
  }
  return index;
}

void StackDescription::set_spacing(const std::array<std::optional<Length>, 3>& lengths) {
  std::array<std::optional<double>, 3> sizes;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const auto& length = lengths.at(axis);
    if (!length || !std::isnormal(length->size)) continue;
    if (sizes == decltype(sizes){}) unit = plain_length_unit(length->unit);
    sizes.at(axis) = converted_length(std::abs(length->size), plain_length_unit(length->unit), unit);
  }
  if (sizes == decltype(sizes){}) return;
  // Pixels are square unless both sides are stated.
  const auto& [x, y, z] = sizes;
  spacing = {x.value_or(y.value_or(1)), y.value_or(x.value_or(1)), z.value_or(1)};
  has_z_spacing = z.has_value();
}

StackDialect dialect_of(std::string_view description) {
  if (description.starts_with("ImageJ=") || description.starts_with("SCIFIO=")) return StackDialect::imagej;
  const auto has = [&](std::string_view part) { return description.find(part) != std::string_view::npos; };
  if (has("openmicroscopy.org/Schemas/OME") && has("<")) return StackDialect::ome;
  return description.starts_with('{') && has(R"("shape":)") ? StackDialect::tifffile : StackDialect::none;
}

StackDescription parse_description(std::string_view text, const DescribedPages& pages, const Warn& warn) {
  switch (dialect_of(text)) {
    case StackDialect::imagej:
      return parse_imagej(text, pages);
    case StackDialect::ome:
      return parse_ome(text, pages, warn);
    case StackDialect::tifffile:
      return parse_shape_note(text, pages);
    default:
      return {};
  }
}

}  // namespace kiln::io
