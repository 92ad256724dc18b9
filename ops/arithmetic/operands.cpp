#include "ops/arithmetic/operands.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln::arithmetic {

Format common_format(const Expansion& node, Light light) {
  Format format = node.input().format().working(light, Alpha::straight);
  if (!node.optional_aux()) return format;

  const Format& aux = node.aux().format();
  if (format.is_data() != aux.is_data()) {
    throw Error(
        fmt::format("the input is {} and aux is {}; load both with data=true or with data=false, or `window` the data",
                    format.is_data() ? "data" : "colour", aux.is_data() ? "data" : "colour"));
  }
  if (format.colours != aux.colours && std::min(format.colours, aux.colours) > 1) {
    throw Error(
        fmt::format("the input has {} channels and aux has {}; they must match, unless one has a single channel",
                    format.colours, aux.colours));
  }
  format.colours = std::max(format.colours, aux.colours);
  return format;
}

bool covers(const Region& outer, Region inner) {
  if (outer.depth == 1 || inner.depth == 1) {
    inner.z = outer.z;
    inner.depth = outer.depth;
  }
  return outer.contains(inner);
}

Wire with_full_scale(const Wire& data, double full_scale) {
  Metadata metadata = data.metadata();
  metadata.full_scale = full_scale;
  return data.with_metadata(std::move(metadata));
}

Wire as_mask(Expansion& node, const Wire& mask) {
  const double white = full_scale_of(mask.info());
  const bool is_scaled = mask.format().is_data() && white > 1 && mask.metadata().file.is_picture;
  return is_scaled ? node.add("divide", {mask}, {{"value", white}}) : mask;
}

}  // namespace kiln::arithmetic
