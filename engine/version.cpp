#include <kiln/engine/version.hpp>

#include <fmt/format.h>

namespace kiln {

std::string_view version() {
  static const auto text = fmt::format("{}.{}.{}", KILN_VERSION_MAJOR, KILN_VERSION_MINOR, KILN_VERSION_PATCH);
  return text;
}

}  // namespace kiln
