#include "ops/io/tiff/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <charconv>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

namespace kiln::io {
namespace {

/// Far above any real stack, and small enough that a table of planes is cheap.
constexpr std::int64_t most_planes = 1 << 24;

template <class Number>
std::optional<Number> leading_number(std::string_view text) {
  Number number{};
  return std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{} ? std::optional{number}
                                                                                           : std::nullopt;
}

std::optional<double> voxel_size(std::string_view text) {
  const double size = std::abs(leading_number<double>(text).value_or(0));
  return size > 0 && std::isfinite(size) ? std::optional{size} : std::nullopt;
}

/// The unit as Metadata spells it.
std::string plain_unit(const std::string& unit) {
  for (const auto* micrometre : {"micron", "microns", "\\u00B5m", "\u00b5m", "\u03bcm", "\xb5m"}) {
    if (unit == micrometre) return "um";
  }
  return unit == "pixel" || unit == "pixels" ? "" : unit;
}

/// A length in another unit; unchanged if either unit is unknown.
double in_unit(double length, std::string_view from, std::string_view to) {
  static const std::map<std::string_view, int> exponents{{"m", 0},   {"cm", -2}, {"mm", -3},
                                                         {"um", -6}, {"nm", -9}, {"pm", -12}};
  if (!exponents.contains(from) || !exponents.contains(to)) return length;
  const int shift = exponents.at(from) - exponents.at(to);
  return shift >= 0 ? length * std::pow(10, shift) : length / std::pow(10, -shift);
}

/// The shortest decimal whose reciprocal is this resolution, so that a spacing of 0.3 does not return as 0.29999999.
double spacing_of(float pixels_per_unit) {
  const double exact = 1 / double{pixels_per_unit};
  for (int digits = 1; digits < 9; ++digits) {
    const double rounded = leading_number<double>(fmt::format("{:.{}g}", exact, digits)).value_or(exact);
    if (static_cast<float>(1 / rounded) == pixels_per_unit) return rounded;
  }
  return exact;
}

StackDescription parse_imagej(std::string_view text, const DescribedPages& pages) {
  std::map<std::string, std::string> entries;
  std::istringstream lines{std::string{text}};
  for (std::string line; std::getline(lines, line);) {
    if (const auto equals = line.find('='); equals != std::string::npos) {
      entries[boost::trim_copy(line.substr(0, equals))] = boost::trim_copy(line.substr(equals + 1));
    }
  }
  const auto count = [&](const char* key) { return leading_number<std::int64_t>(entries[key]); };

  // For colour pages, some writers count the samples as channels.
  const auto channels = pages.samples > 1 && count("channels") == pages.samples ? 1 : count("channels").value_or(1);
  StackDescription stack{.axes = {{'c', channels}, {'z', 1}, {'t', count("frames").value_or(1)}},
                         .unit = plain_unit(entries["unit"])};
  stack.axes[1].size =
      count("slices").value_or(std::max<std::int64_t>(1, count("images").value_or(pages.count) / stack.planes()));

  const auto depth = voxel_size(entries["spacing"]);
  if (depth || !stack.unit.empty()) {
    stack.spacing = {spacing_of(pages.pixels_per_unit[0]),
                     in_unit(spacing_of(pages.pixels_per_unit[1]), plain_unit(entries["yunit"]), stack.unit),
                     in_unit(depth.value_or(1), plain_unit(entries["zunit"]), stack.unit)};
  }
  return stack;
}

/// The children of this name, with any prefix.
pugi::xpath_node_set children_named(const pugi::xml_node& node, std::string_view name) {
  return node.select_nodes(fmt::format("*[local-name() = '{}']", name).c_str());
}

void read_ome_spacing(const pugi::xml_node& pixels, StackDescription& stack) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto name = fmt::format("PhysicalSize{}", "XYZ"[axis]);
    const auto size = voxel_size(pixels.attribute(name.c_str()).value());
    if (!size) continue;
    const auto unit = plain_unit(pixels.attribute((name + "Unit").c_str()).as_string("um"));
    if (!stack.spacing) {
      stack.spacing = {1, 1, 1};
      stack.unit = unit;
    }
    (*stack.spacing)[axis] = in_unit(*size, unit, stack.unit);
  }
}

/// Finds each plane's page. False when some are in other files.
bool map_ome_planes(const pugi::xml_node& pixels, std::int64_t page_count, StackDescription& stack) {
  const auto blocks = children_named(pixels, "TiffData");
  const auto file_of = [](const pugi::xpath_node& block) -> std::string_view {
    return children_named(block.node(), "UUID").first().node().child_value();
  };
  const auto planes = stack.planes();
  if (!blocks.empty()) stack.pages.assign(planes, -1);
  for (const auto& block : blocks) {
    if (file_of(block) != file_of(blocks.first())) return false;
    const auto number = [&](const char* name, std::int64_t usual = 0) {
      return std::clamp<std::int64_t>(block.node().attribute(name).as_llong(usual), 0, most_planes);
    };
    const auto first = stack.index(number("FirstZ"), number("FirstC"), number("FirstT")), page = number("IFD");
    const auto count =
        number("PlaneCount", number("NumPlanes", block.node().attribute("IFD").empty() ? page_count : 1));
    for (std::int64_t i = 0; i < std::min({count, planes - first, page_count - page}); ++i)
      stack.pages[first + i] = page + i;
  }
  return true;
}

StackDescription parse_ome(std::string_view text, const DescribedPages& pages, const Warn& warn) {
  pugi::xml_document document;
  if (!document.load_buffer(text.data(), text.size())) throw Error("the OME-XML description is not well-formed");
  const auto images = children_named(document.document_element(), "Image");
  const auto pixels = children_named(images.first().node(), "Pixels").first().node();
  if (pixels.empty()) return {};
  if (images.size() > 1) warn(fmt::format("it holds {} OME images, and only the first is read", images.size()));

  StackDescription stack;
  for (const char axis : std::string_view{pixels.attribute("DimensionOrder").as_string("XYZCT")}) {
    if (axis != 'Z' && axis != 'C' && axis != 'T') continue;
    const std::int64_t size = pixels.attribute(fmt::format("Size{}", axis).c_str()).as_llong(1);
    // SizeC counts the samples of a pixel too.
    stack.axes.push_back(
        {static_cast<char>(std::tolower(axis)), axis == 'C' ? std::max<std::int64_t>(1, size / pages.samples) : size});
  }
  read_ome_spacing(pixels, stack);
  if (!map_ome_planes(pixels, pages.count, stack)) {
    if (pages.count > 1) warn("it is one file of an OME data set, and only its own pages are read, as slices");
    stack.axes.clear();
    stack.pages.clear();
  }
  return stack;
}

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

StackDescription parse_description(std::string_view text, const DescribedPages& pages, const Warn& warn) {
  if (text.starts_with("ImageJ=")) return parse_imagej(text, pages);
  if (text.find("openmicroscopy.org/Schemas/OME") != std::string_view::npos) return parse_ome(text, pages, warn);
  if (text.starts_with("{\"shape\"")) return parse_shape_note(text, pages);
  return {};
}

std::string imagej_description(const ImageInfo& image) {
  // With an entry "images", ImageJ would expect nothing between the pages' pixels, where libtiff puts directories.
  auto text = fmt::format("ImageJ=1.11a\nslices={}\n", image.bounds.depth);
  if (const auto& spacing = image.metadata.spacing) text += fmt::format("spacing={}\n", (*spacing)[2]);
  if (!image.metadata.unit.empty()) text += fmt::format("unit={}\n", image.metadata.unit);
  return text;
}

std::string ome_description(const ImageInfo& image) {
  constexpr std::array<const char*, 9> types{"uint8", "int8",  "uint16", "int16", "uint32",
                                             "int32", nullptr, "float",  "double"};
  const char* type = types.at(static_cast<std::size_t>(image.format.type));
  if (type == nullptr) throw Error("OME-TIFF cannot hold f16 samples; the nearest type is f32");

  pugi::xml_document document;
  const auto add = [](pugi::xml_node parent, const char* name,
                      std::initializer_list<std::pair<const char*, std::string>> attributes) {
    auto child = parent.append_child(name);
    for (const auto& attribute : attributes) child.append_attribute(attribute.first) = attribute.second.c_str();
    return child;
  };
  const auto channels = fmt::to_string(image.format.channels()), depth = fmt::to_string(image.bounds.depth);
  const auto root = add(document, "OME", {{"xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06"}});
  auto pixels = add(add(root, "Image", {{"ID", "Image:0"}}), "Pixels",
                    {{"ID", "Pixels:0"},
                     {"DimensionOrder", "XYCZT"},
                     {"Type", type},
                     {"SizeX", fmt::to_string(image.bounds.width)},
                     {"SizeY", fmt::to_string(image.bounds.height)},
                     {"SizeZ", depth},
                     {"SizeC", channels},
                     {"SizeT", "1"},
                     {"Interleaved", "true"}});
  for (int axis = 0; image.metadata.spacing && axis < 3; ++axis) {
    const auto name = fmt::format("PhysicalSize{}", "XYZ"[axis]);
    const auto& unit = image.metadata.unit;
    pixels.append_attribute(name.c_str()) = fmt::to_string((*image.metadata.spacing)[axis]).c_str();
    // Micrometres are the default, and spelled with a letter that a TIFF description may not hold.
    if (unit != "um") pixels.append_attribute((name + "Unit").c_str()) = unit.empty() ? "pixel" : unit.c_str();
  }
  add(pixels, "Channel", {{"ID", "Channel:0:0"}, {"SamplesPerPixel", channels}});
  add(pixels, "TiffData", {{"IFD", "0"}, {"PlaneCount", depth}});
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return text.str();
}

}  // namespace kiln::io
