#include "engine/guessed_alpha.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln {

void refuse_as_alpha(float value) {
  throw Error(fmt::format("the last channel holds {:g}, so it is no alpha; load the image with data=true", value));
}

AreaLayout AlphaCheck::layout() const {
  const Format floats = image_.format().working(image_.format().light, Alpha::straight);
  return {.inputs = {{image_, floats}}, .outputs = {{image_.bounds(), floats, image_.metadata()}}};
}

void AlphaCheck::process(Job& job) const {
  const Floats& out = job.output();
  const auto count = static_cast<std::size_t>(out.row_floats());
  for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
    const float* row = job.input().row(y);
    for (std::size_t alpha = out.channels - 1; alpha < count; alpha += out.channels) {
      if (is_no_alpha(row[alpha])) refuse_as_alpha(row[alpha]);
    }
    std::copy_n(row, count, out.row(y));
  }
}

Wire with_alpha_checked(Expansion& node, const Wire& image) {
  if (!image.metadata().alpha_is_guessed) return image;
  return node.add_area<AlphaCheck>(image).with_smaller_levels(image.smaller_levels());
}

}  // namespace kiln
