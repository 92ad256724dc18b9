// Every sum is exact in a float, so that any language gives the same bits.

#include "bench/blobs.hpp"

#include "bench/bench.hpp"

#include <algorithm>
#include <random>

namespace kiln::bench {
namespace {

constexpr std::int64_t voxels_per_blob = 16384;
constexpr std::int64_t least_blob_radius = 8, blob_radii = 8;
/// Brightness is counted in steps, of which this many make 1.
constexpr std::int64_t blob_steps = 4096, blob_noise_steps = 128;
/// The noise of a slice is a window on one run of random values, which starts at one of this many places.
constexpr std::int64_t blob_noise_starts = 4099;

std::int64_t draw_below(std::minstd_rand& random, std::int64_t end) {
  return static_cast<std::int64_t>(random()) % end;
}

void fill_with_faint_noise(float* samples, const Region& bounds, std::minstd_rand& random) {
  const std::int64_t slice = bounds.width * bounds.height;
  std::vector<float> run(slice + blob_noise_starts);
  for (float& value : run) value = static_cast<float>(draw_below(random, blob_noise_steps)) / blob_steps;
  for (std::int64_t z = 0; z < bounds.depth; ++z) {
    std::copy_n(&run[draw_below(random, blob_noise_starts)], slice, samples + z * slice);
  }
}

void add_blob(float* samples, const Region& bounds, std::minstd_rand& random) {
  const std::int64_t centre_x = draw_below(random, bounds.width), centre_y = draw_below(random, bounds.height),
                     centre_z = draw_below(random, bounds.depth);
  const std::int64_t radius = least_blob_radius + draw_below(random, blob_radii);
  const std::int64_t peak = blob_steps / 2 + draw_below(random, blob_steps / 2);
  const std::int64_t side = 2 * radius + 1, square = radius * radius;
  const Region box = intersection({centre_x - radius, centre_y - radius, centre_z - radius, side, side, side},
                                  {0, 0, 0, bounds.width, bounds.height, bounds.depth});
  for (std::int64_t z = box.z; z < box.back(); ++z) {
    for (std::int64_t y = box.y; y < box.bottom(); ++y) {
      float* const row = samples + (z * bounds.height + y) * bounds.width;
      for (std::int64_t x = box.x; x < box.right(); ++x) {
        const std::int64_t dx = x - centre_x, dy = y - centre_y, dz = z - centre_z;
        const std::int64_t inside = std::max<std::int64_t>(square - dx * dx - dy * dy - dz * dz, 0);
        const std::int64_t steps = peak * inside * inside / (square * square);
        row[x] += static_cast<float>(steps) / blob_steps;
      }
    }
  }
}

}  // namespace

Image blobs(const Region& bounds) {
  Image image{{bounds, voxels}};
  auto* const samples = reinterpret_cast<float*>(image.pixels().data);
  std::minstd_rand random;
  fill_with_faint_noise(samples, bounds, random);
  for (std::int64_t blob = 0; blob < bounds.pixels() / voxels_per_blob; ++blob) add_blob(samples, bounds, random);
  return image;
}

Image blobs_mask(const Region& bounds) {
  Image scan = blobs(bounds), mask{{bounds, {.colours = 1, .light = Light::data, .type = SampleType::u8}}};
  const auto* const samples = reinterpret_cast<const float*>(scan.pixels().data);
  std::transform(samples, samples + bounds.pixels(), reinterpret_cast<std::uint8_t*>(mask.pixels().data),
                 [](float sample) { return sample > blobs_threshold ? 1 : 0; });
  return mask;
}

}  // namespace kiln::bench
