#include <kiln/formats/layout.hpp>

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

#include <algorithm>

namespace kiln::io {

Region checked_bounds(std::uint64_t width, std::uint64_t height, std::uint64_t depth) {
  // Small enough that no count of bytes overflows.
  constexpr double most_pixels = 0x1p56;
  const auto size = fmt::format(fmt::runtime(depth == 1 ? "{}x{}" : "{}x{}x{}"), width, height, depth);
  if (std::min({width, height, depth}) == 0) throw Error(fmt::format("the image is empty ({})", size));
  if (std::max({width, height, depth}) >= Region::limit || static_cast<double>(width) * height * depth > most_pixels) {
    throw Error(fmt::format("the header claims an impossible size, {}", size));
  }
  return {.width = static_cast<std::int64_t>(width),
          .height = static_cast<std::int64_t>(height),
          .depth = static_cast<std::int64_t>(depth)};
}

Format as_data(const Format& format) {
  if (format.is_data()) return format;
  return {.colours = format.channels(), .light = Light::data, .type = format.type};
}

Format as_colour(const Format& format) {
  if (!format.is_data()) return format;
  return {.colours = format.colours < 3 ? 1 : 3,
          .alpha = format.colours % 2 == 0 ? Alpha::straight : Alpha::none,
          .light = is_integer(format.type) ? Light::encoded : Light::linear,
          .type = format.type};
}

}  // namespace kiln::io
