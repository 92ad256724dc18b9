#include "formats/heif/module/mosaic.hpp"

#include "formats/heif/module/parameter_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace kiln::io::heif {
namespace {

/// How long a chain of images that are derived from one another may be.
constexpr int most_derivations = 8;

const Item* alpha_map_of(const Item& image) {
  for (const Item* map : image.sources("auxl")) {
    Fields fields{map->property("auxC").value_or("")};
    fields.version();
    const std::string_view kind = fields.text();
    if (kind == "urn:mpeg:hevc:2015:auxid:1" || kind == "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha") return map;
  }
  return nullptr;
}

void apply_colour_property(Fields fields, Coding& coding) {
  const std::string_view kind = fields.bytes(4);
  if (kind == "prof" || kind == "rICC") coding.profile = fields.rest();
  if (kind != "nclx") return;
  coding.codes.primaries = static_cast<std::uint16_t>(fields.number(2));
  coding.codes.transfer = static_cast<std::uint16_t>(fields.number(2));
  coding.matrix = static_cast<std::uint16_t>(fields.number(2));
  coding.is_full_range = fields.number(1) >> 7 != 0;
}

/// What an item's properties say overrides what its tiles or its HEVC header do.
Mosaic with_properties(Mosaic mosaic, const Item& item) {
  for (const Box& property : item.properties) {
    Fields fields{property.contents};
    if (property.type == "colr") apply_colour_property(fields, mosaic.coding);
    if (property.type == "irot") mosaic.framing.turn_anticlockwise(static_cast<int>(fields.number(1) & 3));
    if (property.type == "imir") mosaic.framing.mirror(static_cast<int>(fields.number(1) & 1));
    if (property.type == "clap") {
      CleanAperture aperture{};
      for (std::uint32_t& number : aperture) number = static_cast<std::uint32_t>(fields.number(4));
      mosaic.framing.crop(aperture);
    }
  }
  return mosaic;
}

Mosaic single_tile(const Item& image) {
  const ParameterSet set = parameter_set_of(image);
  Fields size{image.property("ispe").value_or("")};
  size.version();
  const auto width = static_cast<std::int64_t>(size.number(4)), height = static_cast<std::int64_t>(size.number(4));
  // Some releases of libheif state the size that a picture has once it is turned.
  const bool fits = width <= set.width && height <= set.height;
  const Framing framing(fits ? width : set.width, fits ? height : set.height);
  return {{&image}, 1, framing.stored(), set.coded.pixels(), framing, set.coding};
}

/// Follows the items from which a picture is derived, down to its tiles.
class MosaicFinder {
public:
  enum class Part : std::uint8_t { colour, alpha };

  explicit MosaicFinder(const Container& file) : file_(file) {}

  bool is_premultiplied() const { return is_premultiplied_; }

  /// Only alpha can be lacking.
  std::optional<Mosaic> find(const Item& item, Part part, int derivations = 0) {
    if (derivations > most_derivations) throw damaged("a picture is derived from itself");
    if (const Item* map = part == Part::alpha ? alpha_map_of(item) : nullptr) {
      is_premultiplied_ = !item.targets("prem").empty();
      return find(*map, Part::colour, derivations + 1);
    }
    if (item.type == "hvc1") {
      return part == Part::colour ? std::optional{with_properties(single_tile(item), item)} : std::nullopt;
    }
    if (item.type != "grid" && item.type != "iden") throw unknown_type(item);

    const std::vector<const Item*> inputs = item.targets("dimg");
    if (inputs.empty()) throw damaged("a picture is derived from nothing");
    std::optional<Mosaic> first = find(*inputs.front(), part, derivations + 1);
    if (!first) return std::nullopt;
    if (item.type == "iden") return with_properties(*std::move(first), item);

    Mosaic grid = empty_grid(item, *first, std::ssize(inputs));
    add_tile(grid, first);
    for (const Item* input : std::span{inputs}.subspan(1)) add_tile(grid, find(*input, part, derivations + 1));
    return with_properties(std::move(grid), item);
  }

private:
  static Error unknown_type(const Item& item) {
    const auto is_legible = [](unsigned char letter) { return std::isalnum(letter) != 0; };
    if (item.type.empty() || !std::ranges::all_of(item.type, is_legible)) return damaged("a picture has no type");
    return Error{
        fmt::format("its picture is of the type '{}', and kiln reads only HEVC images and grids of them", item.type)};
  }

  Mosaic empty_grid(const Item& item, const Mosaic& first, std::int64_t tiles) const {
    const std::string data = file_.data_of(item);
    Fields fields{data};
    const std::uint64_t side_size = (fields.number(2) & 1) != 0 ? 4 : 2;
    const auto rows = static_cast<std::int64_t>(fields.number(1)) + 1;
    const auto columns = static_cast<std::int64_t>(fields.number(1)) + 1;
    const std::uint64_t width = fields.number(side_size), height = fields.number(side_size);
    const Framing framing{width, height};
    const Region& window = first.framing.kept();
    const Region covered{.width = columns * window.width, .height = rows * window.height};
    if (tiles != rows * columns || !covered.contains(framing.stored()))
      throw damaged("its tiles do not fill their grid");
    return {{}, columns, window, 0, framing, first.coding};
  }

  static void add_tile(Mosaic& grid, const std::optional<Mosaic>& tile) {
    if (!tile || tile->tiles.size() != 1 || tile->framing.kept() != grid.window || tile->framing.orientation() != 1) {
      throw Error("the tiles of its grid are not plain images of one size and kind");
    }
    grid.tiles.push_back(tile->tiles.front());
    grid.coded_pixels += tile->coded_pixels;
  }

  const Container& file_;
  bool is_premultiplied_ = false;
};

void check_work(const Mosaic& mosaic) {
  // Tiles overhang the picture.
  if (mosaic.coded_pixels <= 2 * most_pixels) return;
  throw Error(fmt::format("its tiles claim {} pixels, and the limit is {}", mosaic.coded_pixels, 2 * most_pixels));
}

}  // namespace

Picture picture_of(const Container& file, const Item& item) {
  MosaicFinder finder{file};
  Picture picture{finder.find(item, MosaicFinder::Part::colour).value(), finder.find(item, MosaicFinder::Part::alpha)};
  check_work(picture.colour);
  if (!picture.alpha) return picture;
  check_work(*picture.alpha);
  picture.kind_of_alpha = finder.is_premultiplied() ? Alpha::premultiplied : Alpha::straight;

  const Framing& colour = picture.colour.framing;
  Framing& alpha = picture.alpha->framing;
  // Not every encoder repeats the picture's crop for its alpha.
  if (alpha.kept() == colour.stored()) alpha = colour;
  if (alpha.kept().width != colour.kept().width || alpha.kept().height != colour.kept().height) {
    throw Error(fmt::format("its alpha has {} pixels and its colour {}, and kiln reads them only at the same size",
                            to_string(alpha.kept()), to_string(colour.kept())));
  }
  return picture;
}

}  // namespace kiln::io::heif
