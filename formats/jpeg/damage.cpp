#include "formats/jpeg/damage.hpp"

#include <fmt/format.h>

namespace kiln::io {

Error truncated_jpeg() { return Error{"the JPEG file is truncated"}; }

Error damaged_jpeg(std::string_view how) { return Error{fmt::format("the JPEG file is damaged: {}", how)}; }

void check_jpeg_surplus(std::span<const std::byte> examined, std::uint64_t count, bool has_restarts) {
  // libjpeg adds up the stray bytes of several restart intervals before it reports them.
  const int most_changes = has_restarts ? 32 : 8;
  int changes = 0;
  for (std::size_t i = 1; i < examined.size(); ++i) changes += static_cast<int>(examined[i] != examined[i - 1]);
  if (changes > most_changes) throw damaged_jpeg(fmt::format("its pixels are corrupt, and leave {} bytes over", count));
}

}  // namespace kiln::io
