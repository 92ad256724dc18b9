#include "ops/volume/kernel_image.hpp"

#include <fmt/format.h>

#include <cmath>

namespace kiln::volume {

Kernel read_kernel(Expansion& node, const Wire& image, std::string_view name) {
  const Region& bounds = image.bounds();
  const Format& stored = image.format();
  if (!bounds.bounded()) throw Error(fmt::format("{} has no edges; crop it", name));
  if (stored.channels() != 1) {
    throw Error(fmt::format("{} must have one channel, not {}; load a small .npy volume with axes=zyx", name,
                            stored.channels()));
  }
  const Kernel::Size size = checked_size(bounds.width, bounds.height, bounds.depth);
  std::vector<double> weights;
  weights.reserve(bounds.pixels());
  node.scan(image, stored.working(stored.light, Alpha::none), [&](std::size_t, const ConstPixels& band) {
    for (std::int64_t z = band.region.z; z < band.region.back(); ++z) {
      for (std::int64_t y = band.region.y; y < band.region.bottom(); ++y) {
        const auto* row = reinterpret_cast<const float*>(band.row(y, z));
        weights.insert(weights.end(), row, row + band.region.width);
      }
    }
  });
  // A kernel is data, so a picture's samples count in ones, with no curve.
  if (!stored.is_data() && (stored.type == SampleType::u8 || stored.type == SampleType::u16)) {
    const double white = stored.type == SampleType::u8 ? 255 : 65535;
    for (double& weight : weights) weight = std::round(weight * white);
  }
  return {size, std::move(weights)};
}

}  // namespace kiln::volume
