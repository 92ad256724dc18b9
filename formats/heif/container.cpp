#include "formats/heif/container.hpp"

#include <fmt/format.h>
#include <kiln/formats/mark.hpp>

#include <algorithm>
#include <utility>

namespace kiln::io::heif {
namespace {

/// What a picture is made of is looked up for each of its tiles, so these limits keep a small file from taking long.
/// The first allows for the largest picture in tiles of 256 pixels a side. The second is the format's own.
constexpr std::size_t most_links = 8192, most_properties = 255;

Error truncated() { return Error{"the file is truncated"}; }

std::vector<const Item*> linked_as(const std::vector<Item::Link>& links, std::string_view type) {
  std::vector<const Item*> items;
  for (const Item::Link& link : links) {
    if (link.type == type) items.push_back(link.item);
  }
  return items;
}

bool stands_alone(const Item& item) {
  // Every image states its size. One of the type `tmap` is the primary picture again, with its gain map applied.
  if (item.is_hidden || !item.property("ispe") || item.type == "tmap") return false;
  return item.targets("thmb").empty() && item.targets("auxl").empty() && item.sources("dimg").empty();
}

}  // namespace

std::optional<std::string_view> Item::property(std::string_view name) const {
  const auto found = std::ranges::find(properties, name, &Box::type);
  return found == properties.end() ? std::nullopt : std::optional{found->contents};
}

std::vector<const Item*> Item::targets(std::string_view reference) const { return linked_as(outgoing, reference); }
std::vector<const Item*> Item::sources(std::string_view reference) const { return linked_as(incoming, reference); }

Container::Container(std::shared_ptr<ByteSource> source) : source_(std::move(source)) {
  read_outer_boxes();
  if (meta_.empty()) return;
  Fields meta{meta_};
  meta.version();
  std::optional<Fields> primary;
  for (const Box& child : boxes_in(meta.rest())) {
    const Fields fields{child.contents};
    if (child.type == "iinf") read_items(fields);
    if (child.type == "iloc") read_locations(fields);
    if (child.type == "iref") read_references(fields);
    if (child.type == "iprp") read_properties(child.contents);
    if (child.type == "idat") data_in_meta_ = child.contents;
    if (child.type == "pitm") primary = fields;
  }
  if (primary) find_pictures(*primary);
}

std::string Container::data_of(const Item& item) const {
  if (item.place == Item::Place::elsewhere) throw Error("some of its data lies in another file or item");
  const bool is_in_file = item.place == Item::Place::file;
  const std::uint64_t room = is_in_file ? source_->size() : data_in_meta_.size();
  std::string data;
  for (const Item::Extent& extent : item.extents) {
    if (extent.offset > room || extent.size > room - extent.offset) throw truncated();
    const std::uint64_t size = extent.size == 0 ? room - extent.offset : extent.size;
    if (data.size() + size > room) throw damaged("an item is larger than the file");
    data += is_in_file ? read(extent.offset, size) : std::string{data_in_meta_.substr(extent.offset, size)};
  }
  return data;
}

std::string Container::read(std::uint64_t offset, std::uint64_t size) const {
  std::string bytes(size, '\0');
  source_->read(offset, std::as_writable_bytes(std::span{bytes}));
  return bytes;
}

void Container::read_outer_boxes() {
  for (std::uint64_t offset = 0, room = source_->size(); room >= BoxHeader::longest;) {
    const std::string start = read(offset, BoxHeader::longest);
    const BoxHeader header = header_of(start, room);
    if (offset == 0 && header.type != "ftyp") throw damaged("it does not start as HEIC and AVIF files do");
    if (header.size < header.header_size || header.size > room) {
      if (header.type == "meta" || header.type == "moov" || header.type == "mdat") throw truncated();
      // Some phones append bytes that are no box.
      return;
    }
    const std::uint64_t contents = offset + header.header_size, size = header.size - header.header_size;
    if (header.type == "meta") meta_ = read(meta_offset_ = contents, size);
    if (header.type == mark_keyword) mark_ = read(contents, size);
    if (header.type == "moov") has_sequence_ = true;
    if (header.type == "mpvd") has_video_ = true;
    offset += header.size;
    room -= header.size;
  }
}

void Container::read_items(Fields fields) {
  fields.bytes(fields.version() == 0 ? 2 : 4);
  for (const Box& entry : boxes_in(fields.rest())) {
    Fields info{entry.contents};
    const std::uint64_t version = info.number(1), flags = info.number(3);
    // Earlier versions have no type, and so describe no image.
    if (entry.type != "infe" || version < 2) continue;
    const std::uint64_t id = info.number(version == 2 ? 2 : 4);
    Item& item = items_[id];
    item.id = id;
    item.is_hidden = (flags & 1) != 0;
    info.bytes(2);  // Its protection
    item.type = info.bytes(4);
    info.text();  // Its name
    item.content_type = info.text();
    item.content_encoding = info.text();
  }
}

void Container::read_locations(Fields fields) {
  const std::uint64_t version = fields.version(), sizes = fields.number(2), id_size = version < 2 ? 2 : 4;
  const std::uint64_t offset_size = sizes >> 12, length_size = sizes >> 8 & 15, base_size = sizes >> 4 & 15;
  const std::uint64_t index_size = version == 0 ? 0 : sizes & 15;
  for (std::uint64_t left = fields.number(id_size); left > 0; --left) {
    Item& item = items_[fields.number(id_size)];
    const std::uint64_t method = version == 0 ? 0 : fields.number(2) & 15, other_file = fields.number(2);
    item.place = method > 1 || other_file != 0 ? Item::Place::elsewhere : static_cast<Item::Place>(method);
    const std::uint64_t base = fields.number(base_size), extents = fields.number(2);
    if (extents > 1 && length_size == 0) throw damaged("the parts of an item have no sizes");
    for (std::uint64_t extent = 0; extent < extents; ++extent) {
      fields.bytes(index_size);
      const std::uint64_t offset = base + fields.number(offset_size);
      item.extents.push_back({offset, fields.number(length_size)});
    }
  }
}

void Container::read_references(Fields fields) {
  const std::uint64_t id_size = fields.version() == 0 ? 2 : 4;
  for (const Box& reference : boxes_in(fields.rest())) {
    Fields ids{reference.contents};
    Item& from = items_[ids.number(id_size)];
    for (std::uint64_t left = ids.number(2); left > 0; --left) {
      Item& to = items_[ids.number(id_size)];
      from.outgoing.push_back({reference.type, &to});
      to.incoming.push_back({reference.type, &from});
      if (std::max(from.outgoing.size(), to.incoming.size()) > most_links)
        throw Error(fmt::format("an item is linked to more than {} others, which is the limit", most_links));
    }
  }
}

void Container::read_properties(std::string_view contents) {
  std::vector<Box> properties;
  for (const Box& child : boxes_in(contents)) {
    if (child.type == "ipco") properties = boxes_in(child.contents);
    if (child.type != "ipma") continue;
    Fields fields{child.contents};
    const std::uint64_t id_size = fields.number(1) == 0 ? 2 : 4;
    const bool has_wide_indices = (fields.number(3) & 1) != 0;
    for (std::uint64_t items = fields.number(4); items > 0; --items) {
      Item& item = items_[fields.number(id_size)];
      for (std::uint64_t left = fields.number(1); left > 0; --left) {
        // Indices count from 1, and their first bit is a flag.
        const std::uint64_t index = has_wide_indices ? fields.number(2) & 0x7fff : fields.number(1) & 0x7f;
        if (index > properties.size()) throw damaged("an item's property is missing");
        if (index > 0) item.properties.push_back(properties[index - 1]);
        if (item.properties.size() > most_properties) throw damaged("an item has too many properties");
      }
    }
  }
}

void Container::find_pictures(Fields fields) {
  const std::uint64_t id_size = fields.version() == 0 ? 2 : 4;
  primary_field_ = {meta_offset_ + (fields.rest().data() - meta_.data()), id_size};
  const Item* primary = &items_[fields.number(id_size)];
  if (primary->type.empty()) throw damaged("its primary picture is missing");
  pictures_.push_back(primary);
  for (const auto& [id, item] : items_) {
    if (&item != primary && stands_alone(item)) pictures_.push_back(&item);
  }
}

}  // namespace kiln::io::heif
