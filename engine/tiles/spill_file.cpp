#include "engine/tiles/spill_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <kiln/engine/error.hpp>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

namespace kiln {
namespace {

[[noreturn]] void throw_spill_failure(int error) {
  throw Error(
      fmt::format("the temporary file for pixels past the memory budget failed: {}; set TMPDIR, or raise --memory",
                  std::generic_category().message(error)));
}

/// `move` is pread or pwrite, either of which may do only a part.
template <class Move, class Byte>
void move_all(Move move, int descriptor, Byte* bytes, std::int64_t count, std::int64_t offset) {
  for (std::int64_t done = 0; done < count;) {
    const ssize_t moved = move(descriptor, bytes + done, count - done, offset + done);
    if (moved == 0) throw_spill_failure(EIO);
    if (moved < 0 && errno != EINTR) throw_spill_failure(errno);
    done += std::max<ssize_t>(moved, 0);
  }
}

}  // namespace

SpillFile::SpillFile(const Grid& grid, const Format& format) : grid_(grid), offsets_{0} {
  for (std::size_t tile = 0; tile < grid.size(); ++tile) {
    offsets_.push_back(offsets_.back() + grid.tile(tile).pixels() * static_cast<std::int64_t>(format.pixel_bytes()));
  }
  std::error_code no_folder;
  std::string name = std::filesystem::temp_directory_path(no_folder) / "kiln-XXXXXX";
  if (no_folder) throw_spill_failure(no_folder.value());
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) throw_spill_failure(errno);
  unlink(name.c_str());
}

SpillFile::~SpillFile() { close(descriptor_); }

void SpillFile::write(std::size_t tile, const ConstPixels& pixels) const {
  move_all(pwrite, descriptor_, pixels.data, offsets_[tile + 1] - offsets_[tile], offsets_[tile]);
}

void SpillFile::read(std::size_t tile, const Pixels& part) const {
  const Region whole = grid_.tile(tile);
  const Region& box = part.region;
  const auto pixel_bytes = static_cast<std::int64_t>(part.format.pixel_bytes());
  const std::int64_t rows_at_once = box.width == whole.width ? box.height : 1;
  for (std::int64_t z = box.z; z < box.back(); ++z) {
    for (std::int64_t y = box.y; y < box.bottom(); y += rows_at_once) {
      const std::int64_t pixel = ((z - whole.z) * whole.height + y - whole.y) * whole.width + box.x - whole.x;
      move_all(pread, descriptor_, part.row(y, z), rows_at_once * box.width * pixel_bytes,
               offsets_[tile] + pixel * pixel_bytes);
    }
  }
}

}  // namespace kiln
