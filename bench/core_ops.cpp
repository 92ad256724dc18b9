#include "bench/core_ops.hpp"

#include "bench/check.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace kiln::bench {
namespace {

/// Convolves with `weight(dx, dy, dz)`, which is zero past `reach`.
template <class Weight>
Exact convolved(const ConstPixels& input, std::array<std::int64_t, 3> at, std::array<int, 3> reach,
                const Weight& weight) {
  Exact sum{};
  for (int dz = -reach[2]; dz <= reach[2]; ++dz) {
    for (int dy = -reach[1]; dy <= reach[1]; ++dy) {
      for (int dx = -reach[0]; dx <= reach[0]; ++dx) {
        const float* pixel = clamped_pixel(input, at[0] - dx, at[1] - dy, at[2] - dz);
        for (int c = 0; c < input.format.channels(); ++c) sum.at(c) += weight(dx, dy, dz) * pixel[c];
      }
    }
  }
  return sum;
}

Exact six_formulas(const ConstPixels& input, std::int64_t x, std::int64_t y, std::int64_t z) {
  const float* pixel = clamped_pixel(input, x, y, z);
  const auto& to_xyz = input.format.colour_space().to_xyz;
  Exact result{0, 0, 0, pixel[3] * 0.8};
  double luminance = 0;
  for (std::size_t c = 0; c < 3; ++c) {
    result.at(c) = ((pixel[c] * std::sqrt(2.0) - 0.5) * 1.2 + 0.55 - 0.1) / 0.8;
    luminance += result.at(c) * to_xyz.at(3 + c);
  }
  for (std::size_t c = 0; c < 3; ++c) result.at(c) = 1 - std::lerp(luminance, result.at(c), 1.3);
  return result;
}

/// The mean of the pixels that one of the next level covers, weighted by area.
Exact area_mean(const ConstPixels& input, std::int64_t x, std::int64_t y, std::int64_t z) {
  const auto share = [](std::int64_t index, int offset, std::int64_t side) {
    const double step = static_cast<double>(side) / std::floor(side / 2.0), from = 2.0 * index + offset;
    return std::max(0.0, std::min(from + 1, (index + 1) * step) - std::max(from, index * step)) / step;
  };
  return convolved(input, {2 * x + 1, 2 * y + 1, z}, {1, 1, 0}, [&](int dx, int dy, int /*dz*/) {
    return share(x, 1 - dx, input.region.width) * share(y, 1 - dy, input.region.height);
  });
}

/// The references take their input's numbers as they are.
bool needs_no_conversion(const Format& format) { return format.type == SampleType::f32; }

void time_core_ops(Bench& bench) {
  const Region picture = bench.picture();
  for (const int sigma : {2, 8, 32})
    bench.time(blur(fmt::format("blur, sigma {}", sigma), picture, premultiplied, sigma));
  bench.time(six_point_ops("six point ops", picture, straight));
  bench.time(chain_of("noise-hurl", picture, {.alpha = Alpha::straight, .light = Light::encoded},
                      [](const Node& in) { return in.then("noise-hurl"); }));

  bench.time(mip_chain("mip chain", picture, premultiplied));
  // One less than a power of two is odd at every level.
  bench.time(mip_chain("mip chain, odd sizes", {0, 0, 0, picture.width - 1, picture.height - 1, 1}, premultiplied));
  bench.time(mip_chain("mip chain, 8-bit sRGB", picture, srgb_bytes));
  bench.time(chain_of("mip chain of a volume", bench.volume(), voxels, [](const Node& in) {
    return in.then("mipmap", {{"axes", "xyz"}});
  }));

  for (const int side : {3, 5, 7})
    bench.time(cube_convolution(fmt::format("convolve3d {}^3", side), bench.volume(), side));
}

const RegisterSuite core_ops{time_core_ops};

}  // namespace

Work blur(std::string name, const Region& bounds, const Format& format, double sigma) {
  Work work = chain_of(std::move(name), bounds, format, [=](const Node& in) {
    return in.then("gaussian-blur", {{"std-dev", sigma}});
  });
  if (!needs_no_conversion(format)) return work;

  const auto reach = static_cast<int>(std::ceil(4.5 * sigma));
  std::vector<double> weights;
  for (int d = -reach; d <= reach; ++d) weights.push_back(std::exp(-d * d / (2 * sigma * sigma)));
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= total;
  work.reference = [=](const ConstPixels& input, std::int64_t x, std::int64_t y, std::int64_t z) {
    return convolved(input, {x, y, z}, {reach, reach, 0},
                     [&](int dx, int dy, int /*dz*/) { return weights[reach + dx] * weights[reach + dy]; });
  };
  work.tolerance = 1e-3;  // what the op promises
  return work;
}

Work six_point_ops(std::string name, const Region& bounds, const Format& format) {
  Work work = chain_of(std::move(name), bounds, format, [](const Node& in) {
    return in.then("exposure", {{"exposure", 0.5}})
        .then("brightness-contrast", {{"contrast", 1.2}, {"brightness", 0.05}})
        .then("levels", {{"in-low", 0.1}, {"in-high", 0.9}})
        .then("saturation", {{"scale", 1.3}})
        .then("invert-linear")
        .then("opacity", {{"value", 0.8}});
  });
  if (format == straight) work.reference = six_formulas;
  return work;
}

Work mip_chain(std::string name, const Region& bounds, const Format& format) {
  Work work = chain_of(std::move(name), bounds, format, [](const Node& in) { return in.then("mipmap"); });
  if (needs_no_conversion(format)) work.reference = area_mean;
  return work;
}

Work cube_convolution(std::string name, const Region& bounds, int side) {
  // Those of peers/convolve3d.py. None is zero and they are no outer product, so every one of them is work.
  std::vector<double> weights(static_cast<std::size_t>(side) * side * side);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = (2 + std::sin(i * i)) / (2.0 * weights.size());

  Work work = chain_of(std::move(name), bounds, voxels, [=](const Node& in) {
    return in.then("convolve3d", {{"size", std::to_string(side)}, {"weights", weights}});
  });
  work.reference = [=](const ConstPixels& input, std::int64_t x, std::int64_t y, std::int64_t z) {
    const int reach = side / 2;
    return convolved(input, {x, y, z}, {reach, reach, reach}, [&](int dx, int dy, int dz) {
      return weights[((reach + dz) * side + reach + dy) * side + reach + dx];
    });
  };
  work.multiply_adds = static_cast<double>(weights.size());
  return work;
}

}  // namespace kiln::bench
