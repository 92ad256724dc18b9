#include "engine/tiles/spill_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include <kiln/engine/error.hpp>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <utility>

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

SpillFile::SpillFile() {
  std::error_code no_folder;
  std::string name = std::filesystem::temp_directory_path(no_folder) / "kiln-XXXXXX";
  if (no_folder) throw_spill_failure(no_folder.value());
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) throw_spill_failure(errno);
  unlink(name.c_str());
}

SpillFile::~SpillFile() { close(descriptor_); }

SpillFile::Place SpillFile::take_place(std::int64_t bytes) {
  const std::scoped_lock lock{mutex_};
  if (const auto place = free_.extract(bytes)) return {place.mapped(), bytes};
  return {std::exchange(end_, end_ + bytes), bytes};
}

void SpillFile::drop(const Place& place) {
  const std::scoped_lock lock{mutex_};
  free_.emplace(place.bytes, place.offset);
}

SpillFile::Place SpillFile::write(const ConstPixels& pixels) {
  const Place place = take_place(pixels.region.pixels() * static_cast<std::int64_t>(pixels.format.pixel_bytes()));
  move_all(pwrite, descriptor_, pixels.data, place.bytes, place.offset);
  return place;
}

void SpillFile::read(const Place& place, const Region& whole, const Pixels& part) const {
  const Region& box = part.region;
  const auto pixel_bytes = static_cast<std::int64_t>(part.format.pixel_bytes());
  const std::int64_t rows_at_once = box.width == whole.width ? box.height : 1;
  for (std::int64_t z = box.z; z < box.back(); ++z) {
    for (std::int64_t y = box.y; y < box.bottom(); y += rows_at_once) {
      const std::int64_t pixel = ((z - whole.z) * whole.height + y - whole.y) * whole.width + box.x - whole.x;
      move_all(pread, descriptor_, part.row(y, z), rows_at_once * box.width * pixel_bytes,
               place.offset + pixel * pixel_bytes);
    }
  }
}

}  // namespace kiln
