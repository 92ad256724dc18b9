#pragma once

#include <kiln/engine/parallel.hpp>
#include <kiln/engine/view.hpp>

#include <algorithm>
#include <vector>

namespace kiln::io {

/// Neighbouring pixels of a packed band, which may reach over several rows.
struct PixelRun {
  std::int64_t first = 0, count = 0;

  /// Those pixels of a packed band, as a picture of one row.
  template <class Byte>
  BasicPixels<Byte> of(const BasicPixels<Byte>& band) const {
    return BasicPixels<Byte>::picture(band.data + first * band.format.pixel_bytes(), count, 1, band.format);
  }
};

/// Cuts a band into runs, calls `work` for them on all threads, and returns its results in the order of the runs.
/// The results may not be plain `bool`s, which a vector packs into words that threads would share.
template <class Work>
auto map_pixel_runs(const Region& band, const Work& work) {
  constexpr std::int64_t run_pixels = 1 << 16;
  const auto pixels = static_cast<std::int64_t>(band.pixels());
  std::vector<decltype(work(PixelRun{}))> results((pixels + run_pixels - 1) / run_pixels);
  parallel_for(results.size(), [&](std::size_t index) {
    const auto first = static_cast<std::int64_t>(index) * run_pixels;
    results[index] = work(PixelRun{first, std::min(run_pixels, pixels - first)});
  });
  return results;
}

}  // namespace kiln::io
