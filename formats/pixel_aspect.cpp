#include <kiln/formats/pixel_aspect.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::io {

double pixel_aspect_of(const Metadata& metadata) {
  return metadata.resolution ? (*metadata.resolution)[1] / (*metadata.resolution)[0] : metadata.pixel_aspect;
}

void set_pixel_aspect(Metadata& metadata, double width_over_height) {
  // OpenEXR's limits, which are the narrowest.
  constexpr double least = 1e-6, most = 1e6;
  if (width_over_height >= least && width_over_height <= most) metadata.pixel_aspect = width_over_height;
}

std::array<std::uint16_t, 2> densities_of_aspect(double width_over_height) {
  constexpr double most = 65535, float_precision = 1e-7;
  const double aspect = std::clamp(width_over_height, 1 / most, most);
  std::array<std::uint16_t, 2> best{1, 1};
  double least_error = std::abs(1 / aspect - 1);
  for (int x = 1; x <= most && x * aspect <= most && least_error > float_precision; ++x) {
    const double y = std::round(x * aspect), error = std::abs(y / (x * aspect) - 1);
    if (y < 1 || error >= least_error) continue;
    least_error = error;
    best = {static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y)};
  }
  return best;
}

}  // namespace kiln::io
