#include "formats/tiff/ome.hpp"

#include "formats/tiff/metadata.hpp"

#include <fmt/format.h>
#include <kiln/formats/notes.hpp>
#include <kiln/support/length_units.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <pugixml.hpp>
#include <sstream>

namespace kiln::io {
namespace {

constexpr std::string_view default_ome_unit = "\u00b5m";

/// The children of this name, with any prefix.
std::vector<pugi::xml_node> children_named(const pugi::xml_node& node, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const auto& child : node.children()) {
    const std::string_view full = child.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

/// The first of them, or a null node.
pugi::xml_node child_named(const pugi::xml_node& node, std::string_view name) {
  const auto all = children_named(node, name);
  return all.empty() ? pugi::xml_node{} : all.front();
}

std::int64_t count_in(const pugi::xml_node& node, const char* attribute, std::int64_t usual = 0) {
  return std::clamp<std::int64_t>(node.attribute(attribute).as_llong(usual), 0, StackDescription::most_planes);
}

/// The run of directories that a TiffData element stands for.
struct DirectoryRun {
  DirectoryRun(const pugi::xml_node& block, std::int64_t directories)
      : first(count_in(block, "IFD")),
        count(count_in(block, "PlaneCount",
                       count_in(block, "NumPlanes", block.attribute("IFD").empty() ? directories : 1))) {}

  std::int64_t first, count;
};

bool owns_directory(const pugi::xml_node& image, std::int64_t directory, std::int64_t directories) {
  return std::ranges::any_of(children_named(child_named(image, "Pixels"), "TiffData"), [&](const auto& block) {
    const DirectoryRun run{block, directories};
    return directory >= run.first && directory < run.first + run.count;
  });
}

std::optional<StackDescription::Length> ome_length(const pugi::xml_node& pixels, char axis) {
  const auto name = fmt::format("PhysicalSize{}", axis);
  const auto size = read_number(trimmed(pixels.attribute(name.c_str()).value()));
  if (!size) return std::nullopt;
  const auto unit = pixels.attribute((name + "Unit").c_str());
  return StackDescription::Length{*size, as_utf8(unit.empty() ? default_ome_unit : unit.value())};
}

/// Finds each plane's directory. False when some are in other files.
bool map_ome_planes(const pugi::xml_node& pixels, std::int64_t directories, StackDescription& stack) {
  const auto blocks = children_named(pixels, "TiffData");
  const auto file_of = [](const pugi::xml_node& block) -> std::string_view {
    return child_named(block, "UUID").child_value();
  };
  const auto planes = stack.planes();
  if (!blocks.empty()) stack.directories.assign(planes, -1);
  for (const auto& block : blocks) {
    if (file_of(block) != file_of(blocks.front())) return false;
    const auto first = stack.index(count_in(block, "FirstZ"), count_in(block, "FirstC"), count_in(block, "FirstT"));
    const DirectoryRun run{block, directories};
    for (std::int64_t i = 0; i < std::min({run.count, planes - first, directories - run.first}); ++i)
      stack.directories[first + i] = run.first + i;
  }
  return true;
}

void write_ome_spacing(pugi::xml_node pixels, const Metadata& metadata, const Warn& warn) {
  if (!metadata.spacing) return;
  auto unit = ome_length_unit(metadata.unit);
  if (!unit) {
    warn(fmt::format("OME has no unit {}, so the spacing is written without one", in_quotes(metadata.unit)));
    unit = "reference frame";
  }
  for (int axis = 0; axis < (has_separate_pages(metadata) ? 2 : 3); ++axis) {
    const auto name = fmt::format("PhysicalSize{}", "XYZ"[axis]);
    pixels.append_attribute(name.c_str()) = fmt::to_string(metadata.spacing->at(axis)).c_str();
    if (unit != default_ome_unit) pixels.append_attribute((name + "Unit").c_str()) = unit->c_str();
  }
}

}  // namespace

StackDescription parse_ome(std::string_view text, const DescribedPages& pages, const Warn& warn) {
  pugi::xml_document document;
  if (!document.load_buffer(text.data(), text.size())) throw Error("the OME-XML description is not well-formed");
  const auto images = children_named(document.document_element(), "Image");
  if (images.empty()) return {};
  const auto owner = std::ranges::find_if(images, [&](const auto& image) {
    return !pages.chosen || owns_directory(image, *pages.chosen, pages.directories);
  });
  const auto image = owner == images.end() ? images.front() : *owner, pixels = child_named(image, "Pixels");
  if (pixels.empty()) return {};

  StackDescription stack{.other_images = std::ssize(images) - 1,
                         .note = as_utf8(child_named(image, "Description").child_value())};
  for (const char axis : std::string_view{pixels.attribute("DimensionOrder").as_string("XYZCT")}) {
    if (axis != 'Z' && axis != 'C' && axis != 'T') continue;
    const std::int64_t size = pixels.attribute(fmt::format("Size{}", axis).c_str()).as_llong(1);
    // SizeC counts the samples of a pixel too.
    const auto planes = axis == 'C' ? std::max<std::int64_t>(1, size / pages.samples) : size;
    stack.axes.push_back({static_cast<char>(std::tolower(axis)), planes});
  }
  stack.set_spacing({ome_length(pixels, 'X'), ome_length(pixels, 'Y'), ome_length(pixels, 'Z')});
  if (!map_ome_planes(pixels, pages.directories, stack)) {
    if (pages.count > 1 && !pages.chosen)
      warn("it is one file of an OME data set, and only its own pages are read, as slices");
    stack.axes.clear();
    stack.directories.clear();
  }
  return stack;
}

bool is_ome_name(const std::filesystem::path& file) { return boost::iends_with(file.stem().string(), ".ome"); }

std::string ome_description(const ImageInfo& image, const Warn& warn) {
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
  const auto entry = add(root, "Image", {{"ID", "Image:0"}});
  if (auto note = description_among(image.metadata); !note.empty()) {
    // XML cannot hold these even as references.
    std::erase_if(note, [](unsigned char letter) { return letter < ' ' && letter != '\n' && letter != '\t'; });
    add(entry, "Description", {}).text() = note.c_str();
  }
  const auto pixels = add(entry, "Pixels",
                          {{"ID", "Pixels:0"},
                           {"DimensionOrder", "XYCZT"},
                           {"Type", type},
                           {"SizeX", fmt::to_string(image.bounds.width)},
                           {"SizeY", fmt::to_string(image.bounds.height)},
                           {"SizeZ", depth},
                           {"SizeC", channels},
                           {"SizeT", "1"},
                           {"Interleaved", "true"}});
  write_ome_spacing(pixels, image.metadata, warn);
  add(pixels, "Channel", {{"ID", "Channel:0:0"}, {"SamplesPerPixel", channels}});
  add(pixels, "TiffData", {{"IFD", "0"}, {"PlaneCount", depth}});
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return text.str();
}

}  // namespace kiln::io
