#pragma once

#include "formats/heif/boxes.hpp"

#include <kiln/support/byte_source.hpp>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace kiln::io::heif {

/// One thing that a file holds: a coded image, an image that is derived from others, or a block of metadata.
struct KILN_API Item {
  struct Link {
    std::string_view type;
    const Item* item = nullptr;
  };
  struct Extent {
    std::uint64_t offset = 0, size = 0;
  };
  enum class Place : std::uint8_t { file, meta_box, elsewhere };

  std::uint64_t id = 0;
  /// As "hvc1", "grid" or "Exif". The type "mime" comes with a content type, and may come with an encoding.
  std::string_view type{}, content_type{}, content_encoding{};
  bool is_hidden = false;
  /// In the order in which they apply.
  std::vector<Box> properties{};
  std::vector<Link> outgoing{}, incoming{};
  Place place = Place::file;
  std::vector<Extent> extents{};

  /// The contents of its first property of this type.
  std::optional<std::string_view> property(std::string_view name) const;
  /// The items that it refers to in this way, and those that refer to it.
  std::vector<const Item*> targets(std::string_view reference) const;
  std::vector<const Item*> sources(std::string_view reference) const;
};

/// The items of a HEIF file. Their data is read only on request.
class KILN_API Container {
public:
  /// Throws Error if the file is truncated or its boxes are damaged.
  explicit Container(std::shared_ptr<ByteSource> source);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;

  /// The primary picture, and then any others. Tiles, thumbnails, and maps of alpha, depth or gain do not count.
  const std::vector<const Item*>& pictures() const { return pictures_; }
  /// Whether it has tracks of frames, as an animation does.
  bool has_sequence() const { return has_sequence_; }
  /// Whether it is a motion photo.
  bool has_video() const { return has_video_; }
  /// kiln's mark, which has a box of its own. Empty if there is none.
  const std::string& mark() const { return mark_; }
  /// Where the number of the primary item lies in the file.
  Item::Extent primary_field() const { return primary_field_; }

  /// Many threads may call it at once.
  std::string data_of(const Item& item) const;

private:
  std::string read(std::uint64_t offset, std::uint64_t size) const;
  void read_outer_boxes();
  void read_items(Fields fields);
  void read_locations(Fields fields);
  void read_references(Fields fields);
  void read_properties(std::string_view contents);
  void find_pictures(Fields fields);

  std::shared_ptr<ByteSource> source_;
  /// The contents of the `meta` box, into which the items point, and their place in the file.
  std::string meta_;
  std::uint64_t meta_offset_ = 0;
  std::string_view data_in_meta_;
  std::map<std::uint64_t, Item> items_;
  std::vector<const Item*> pictures_;
  Item::Extent primary_field_;
  bool has_sequence_ = false, has_video_ = false;
  std::string mark_;
};

}  // namespace kiln::io::heif
