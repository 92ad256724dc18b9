#pragma once

#include <kiln/engine/image_info.hpp>

#include <any>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace kiln {

/// An image that is planned but not yet computed. Valid only while its graph is being planned.
class Wire {
public:
  /// Its description, and the three parts of that.
  const ImageInfo& info() const { return info_; }
  const Region& bounds() const { return info_.bounds; }
  const Format& format() const { return info_.format; }
  const Metadata& metadata() const { return info_.metadata; }

  /// The levels below this one when it heads a mip chain, largest first.
  const std::vector<Wire>& smaller_levels() const { return smaller_levels_; }

  /// This image as the head of a mip chain, which can only be saved or rendered.
  Wire with_smaller_levels(std::vector<Wire> levels) const {
    Wire chain = *this;
    chain.smaller_levels_ = std::move(levels);
    return chain;
  }

  /// The same pixels, with other metadata.
  Wire with_metadata(Metadata metadata) const {
    Wire described = *this;
    described.info_.metadata = std::move(metadata);
    return described;
  }

  /// This image with a note of how it is made, of any type. An op that knows the type may start from what the note
  /// holds, such as an earlier wire, and the steps that nothing reads then do not run. See `OpInfo::absorbs`.
  Wire with_recipe(std::any recipe) const {
    Wire noted = *this;
    noted.recipe_ = std::move(recipe);
    return noted;
  }

  /// Null unless it has a recipe of this type.
  template <class Recipe>
  const Recipe* recipe() const {
    return std::any_cast<Recipe>(&recipe_);
  }

private:
  friend struct WireAccess;
  Wire(ImageInfo info, std::size_t step, std::size_t output) : info_(std::move(info)), step_(step), output_(output) {}

  ImageInfo info_;
  std::size_t step_, output_;
  std::vector<Wire> smaller_levels_;
  std::any recipe_;
};

/// What a ReductionOp makes of whole images, planned but not yet computed. It is an object of any type, on the host.
/// Like a Wire, it is valid only while its graph is being planned.
class Summary {
private:
  friend struct WireAccess;
  explicit Summary(std::size_t step) : step_(step) {}

  std::size_t step_;
};

/// What an image holds outside its bounds. `none` is zero in every channel, and `mirror` repeats the edge pixel.
enum class Edge : std::uint8_t { none, clamp, loop, black, white, mirror };

/// The `choices` of a parameter that picks an Edge.
inline constexpr const char* edge_choices = "none clamp loop black white mirror";

/// How an op wants to see an input: converted to `format`, as floats, and extended by `edge`.
struct Reading {
  Wire wire;
  Format format;
  Edge edge = Edge::none;
};

}  // namespace kiln
