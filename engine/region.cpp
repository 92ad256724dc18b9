#include <kiln/engine/region.hpp>

#include <fmt/format.h>

namespace kiln {

std::string to_string(const Region& region) {
  if (!region.bounded()) return "unbounded";
  const bool flat = region.depth == 1 && region.z == 0;
  std::string text = fmt::format("{}x{}", region.width, region.height);
  if (!flat) text += fmt::format("x{}", region.depth);
  if (region.x == 0 && region.y == 0 && region.z == 0) return text;
  return text +
         fmt::format(flat ? fmt::runtime(" at {},{}") : fmt::runtime(" at {},{},{}"), region.x, region.y, region.z);
}

}  // namespace kiln
