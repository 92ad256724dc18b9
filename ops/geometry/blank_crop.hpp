#pragma once

#include <kiln/engine/op.hpp>

#include <string>

namespace kiln {

/// The recipe of a crop that lies wholly outside its input, and of that crop once it is resized or transformed. Such a
/// blank image is a fair part of a composition, but saving it is a mistake.
struct BlankCrop {
  std::string cause;
};

/// `result`, marked as a blank crop if `input`, of which it is made, is one.
inline Wire passing_on_blank_crop(const Wire& input, const Wire& result) {
  const auto* blank = input.recipe<BlankCrop>();
  return blank != nullptr ? result.with_recipe(*blank) : result;
}

/// Throws an Error that names the cause, if the image is a blank crop.
inline void refuse_blank_crop(const Wire& image) {
  if (const auto* blank = image.recipe<BlankCrop>()) throw Error(blank->cause);
}

}  // namespace kiln
