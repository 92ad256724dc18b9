#include "ops/artistic/deriche_derivative.hpp"

#include "kernels/deriche_derivative.hpp"
#include "ops/blur/vector_bytes.hpp"

#include <kiln/engine/vectorised.hpp>

#include <complex>

namespace kiln::artistic {
namespace {

using Filter = DericheDerivative::Filter;

/// At z standard deviations from the middle, its weight is (cosine cos(frequency z) + sine sin(frequency z)) / e^(decay
/// z).
struct DampedWave {
  double cosine, sine, frequency, decay;
};

constexpr std::array<DampedWave, 2> deriche_waves{{{0.6472, 4.531, 0.6719, 1.527}, {-0.6494, -0.9557, 2.072, 1.516}}};

/// The lines that are filtered together. Each is one channel of a row or a column.
constexpr std::int64_t bundle_lines = 16;

/// Follows the waves along some lines, whose samples are `step` floats apart. It calls `give(offset, sum)` for each
/// sample, with the weighted sum of how much brighter the samples before it are.
template <class F, class Give>
void follow_waves(const Filter filter, const float* samples, std::ptrdiff_t first, std::ptrdiff_t step,
                  std::int64_t length, const Give& give) {
  std::array<F, 2> real{}, imaginary{};
  F before = F::load(samples + first);
  for (std::ptrdiff_t at = first; length-- > 0; at += step) {
    const F here = F::load(samples + at), exact_drop = before - here;
    const F drop = where(abs(exact_drop) < filter.greatest_drop, exact_drop, 0) + filter.least_drop;
    for (std::size_t i = 0; i < filter.waves.size(); ++i) {
      const auto& [pole, gain] = filter.waves[i];
      const F next_real = real[i] * pole[0] + (drop * gain[0] - imaginary[i] * pole[1]);
      imaginary[i] = imaginary[i] * pole[0] + (drop * gain[1] + real[i] * pole[1]);
      real[i] = next_real;
    }
    give(at, real[0] + real[1]);
    before = here;
  }
}

/// The derivative of a bundle of interleaved lines.
void filter_bundle(Simd simd, const Filter& filter, const float* samples, float* results, std::int64_t length) {
  vectorised(simd, [&]<class F>() {
    for (std::ptrdiff_t line = 0; line < bundle_lines; line += F::count) {
      follow_waves<F>(filter, samples, line, bundle_lines, length,
                      [=, middle = filter.middle](std::ptrdiff_t at, const F& sum) {
                        (F::load(samples + at) * middle + sum).store(results + at);
                      });
      follow_waves<F>(filter, samples, line + (length - 1) * bundle_lines, -bundle_lines, length,
                      [=](std::ptrdiff_t at, const F& sum) { (F::load(results + at) - sum).store(results + at); });
    }
  });
}

/// Calls `visit(sample, index in the bundle)` for `count` of an image's lines, from `first` on.
template <class Image, class Visit>
void for_bundle(const Image& image, int axis, std::int64_t first, std::int64_t count, const Visit& visit) {
  if (axis == 1) {
    for (std::int64_t y = 0; y < image.region.height; ++y) {
      auto* row = image.data + y * image.row_stride + first;
      for (std::int64_t line = 0; line < count; ++line) visit(row[line], y * bundle_lines + line);
    }
    return;
  }
  const std::int64_t channels = image.channels, width = image.region.width;
  for (std::int64_t line = 0; line < count; ++line) {
    auto* row = image.data + (first + line) / channels * image.row_stride + (first + line) % channels;
    for (std::int64_t x = 0; x < width; ++x) visit(row[x * channels], x * bundle_lines + line);
  }
}

}  // namespace

DericheDerivative::DericheDerivative(Reading image, int axis, double std_dev) : image_(std::move(image)), axis_(axis) {
  const auto parts_of = [](std::complex<double> z) {
    return std::array{static_cast<float>(z.real()), static_cast<float>(z.imag())};
  };
  for (std::size_t i = 0; i < deriche_waves.size(); ++i) {
    const DampedWave& wave = deriche_waves.at(i);
    const std::complex amplitude{wave.cosine, -wave.sine},
        pole = std::exp(std::complex{-wave.decay, wave.frequency} / std_dev);
    // A drop makes all the pixels before it brighter by comparison, and their weights are a geometric series.
    filter_.waves.at(i) = {parts_of(pole), parts_of(amplitude * pole / (1.0 - pole))};
  }
  filter_.middle = static_cast<float>(deriche_waves[0].cosine + deriche_waves[1].cosine);
}

AreaLayout DericheDerivative::layout() const {
  constexpr double work = 50;
  return {.inputs = {image_},
          .outputs = {{image_.wire.bounds(), image_.format, image_.wire.metadata()}},
          .work = work,
          .device_scratch_bytes = blur::vector_bytes(image_.format),
          .uncut = {axis_ == 0, axis_ == 1, false}};
}

void DericheDerivative::process(Job& job) const {
  const Floats& out = job.output();
  const std::int64_t length = axis_ == 0 ? out.region.width : out.region.height;
  const std::int64_t lines = out.region.pixels() / length * out.channels;
  float* samples = job.scratch(length * bundle_lines).data();
  float* results = job.scratch(length * bundle_lines).data();
  std::fill_n(samples, length * bundle_lines, 0.0f);
  CancellationCheck check;
  for (std::int64_t first = 0; first < lines; first += bundle_lines) {
    const std::int64_t count = std::min(bundle_lines, lines - first);
    for_bundle(job.input(), axis_, first, count, [=](float sample, std::int64_t i) { samples[i] = sample; });
    filter_bundle(job.simd(), filter_, samples, results, length);
    for_bundle(out, axis_, first, count, [=](float& result, std::int64_t i) { result = results[i]; });
    check.after(length * bundle_lines);
  }
}

void DericheDerivative::cl_process(ClJob& job) const {
  const Region out = job.region();
  job.launch({.source = kernels::deriche_derivative,
              .kernel = "deriche_derivative",
              .items = {axis_ == 0 ? out.height : out.width, 1, out.depth}},
             {filter_, axis_, job.scratch(out.pixels() * blur::vector_bytes(image_.format))});
}

}  // namespace kiln::artistic
