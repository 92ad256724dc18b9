#include "engine/compute/computation.hpp"

#include <algorithm>
#include <limits>

namespace kiln {
namespace {

/// The floats that a piece of this size reads, or writes if those are more.
double floats_touched(const Computation& computation, const Region& tile, const Extent& size) {
  const Region piece{tile.x, tile.y, tile.z, size[0], size[1], size[2]};
  double read = 0;
  for (std::size_t i = 0; i < computation.input_count(); ++i) read += volume_of(computation.needs(i, piece));
  return std::max(read, volume_of(piece)) * computation.traits().channels;
}

double work_of(const Computation& computation, const Extent& size) {
  return static_cast<double>(size[0]) * size[1] * size[2] * computation.traits().work;
}

}  // namespace

Grid cpu_pieces(const Computation& computation, const Region& tile) {
  constexpr double cached_floats = 400e3;  // about a second-level cache
  constexpr double most_floats = 4e6;      // bounds a thread's scratch memory when halos are huge
  constexpr double most_work = 50e6;       // a few milliseconds, so that threads finish together
  constexpr std::int64_t long_row = 256;   // shorter ones waste vectors and prefetches

  Extent size{tile.width, tile.height, computation.traits().volumetric ? tile.depth : 1};
  for (double floats = floats_touched(computation, tile, size);
       floats > cached_floats || work_of(computation, size) > most_work;) {
    Extent best = size;
    double best_score = std::numeric_limits<double>::infinity();
    for (const std::size_t axis : {2, 1, 0}) {
      if (size.at(axis) == 1) continue;
      Extent half = size;
      half.at(axis) = divide_up(size.at(axis), 2);
      const double share = static_cast<double>(half.at(axis)) / size.at(axis);
      const double bias = axis != 0 ? 1 : half[0] < long_row ? 1.5 : 1.01;
      const double score = floats_touched(computation, tile, half) / share * bias;
      if (score < best_score) std::tie(best, best_score) = std::tie(half, score);
    }
    const double fewer = floats_touched(computation, tile, best);
    // A need that is cut off at the ends of the plane shrinks only after several halvings.
    const bool mostly_halo = fewer > floats * (floats > most_floats ? 0.95 : 0.75) &&
                             (floats <= most_floats || floats < 64 * floats_touched(computation, tile, {1, 1, 1}));
    if (best == size || (mostly_halo && work_of(computation, size) <= most_work)) break;
    size = best;
    floats = fewer;
  }
  return {tile, size};
}

Grid device_pieces(const Computation& computation, const Region& tile, const DeviceInfo& device) {
  constexpr double most_gpu_work = 1e11;      // 0.2 s on a small laptop GPU
  constexpr double most_core_work = 1e8;      // about as long on one core, for a driver that runs on the CPU
  constexpr std::int64_t most_rows = 32768;   // some drivers launch at most 65535 groups along y or z
  constexpr std::int64_t widest_aspect = 16;  // long rows suit a device, but a thin piece is mostly halo

  const double most_work = device.kind == "cpu" ? most_core_work * device.compute_units : most_gpu_work;
  Extent size{tile.width, std::min(tile.height, most_rows), std::min(tile.depth, most_rows)};
  while (work_of(computation, size) > most_work && size != Extent{1, 1, 1}) {
    std::int64_t& across = size.at(size[2] > size[1] ? 2 : 1);
    std::int64_t& longest = across == 1 || size[0] > widest_aspect * across ? size[0] : across;
    longest = divide_up(longest, 2);
  }
  return {tile, size};
}

}  // namespace kiln
