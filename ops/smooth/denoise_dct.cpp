// Denoising by the cosine transform of every square patch, after Yu and Sapiro (2011). Small coefficients are taken for
// noise and dropped, and a pixel becomes the mean of what all the patches that cover it make of it.
//
// Patches that lie above each other share the transforms of their rows, both forwards and back. So a patch of side n
// costs 2n + 2 transforms of a line, and not 4n.

#include "kernels/denoise_dct.hpp"

#include "ops/edge/white.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace kiln::smooth {
namespace {

/// The orthonormal DCT-II as a matrix, with a row for each frequency.
std::vector<float> cosine_basis(int side) {
  std::vector<float> basis;
  for (int frequency = 0; frequency < side; ++frequency) {
    const double scale = std::sqrt((frequency == 0 ? 1.0 : 2.0) / side);
    for (int i = 0; i < side; ++i) {
      basis.push_back(static_cast<float>(scale * std::cos(std::numbers::pi * (i + 0.5) * frequency / side)));
    }
  }
  return basis;
}

/// Calls `use(frequency, coefficient)` for the transform of `sample(0)`, `sample(1)` and so on. Even frequencies are
/// symmetric about the middle and odd ones antisymmetric, which halves the work.
template <class F, int Side, class Sample, class Use>
void to_frequencies(const float* basis, const Sample& sample, const Use& use) {
  std::array<F, Side / 2> sums, differences;
  for (int i = 0; i < Side / 2; ++i) {
    const F first = sample(i), last = sample(Side - 1 - i);
    sums[i] = first + last;
    differences[i] = first - last;
  }
#pragma GCC unroll 1
  for (int frequency = 0; frequency < Side; frequency += 2) {
    F even = 0, odd = 0;
    for (int i = 0; i < Side / 2; ++i) {
      even += sums[i] * basis[frequency * Side + i];
      odd += differences[i] * basis[(frequency + 1) * Side + i];
    }
    use(frequency, even);
    use(frequency + 1, odd);
  }
}

/// The inverse, which calls `use(place, sample)`.
template <class F, int Side, class Use>
void to_samples(const float* basis, const std::array<F, Side>& coefficients, const Use& use) {
#pragma GCC unroll 1
  for (int i = 0; i < Side / 2; ++i) {
    F even = 0, odd = 0;
    for (int frequency = 0; frequency < Side; frequency += 2) {
      even += coefficients[frequency] * basis[frequency * Side + i];
      odd += coefficients[frequency + 1] * basis[(frequency + 1) * Side + i];
    }
    use(i, even + odd);
    use(Side - 1 - i, even - odd);
  }
}

/// One channel of the pixels that some patches cover, and the sum of the denoised patches. Each row has room to spare
/// for a vector.
struct PatchPlanes {
  const float* samples;
  float* sums;
  std::int64_t width, height, stride;
};

/// Denoises the patches that start in the columns from `x` on, one column in each lane, from the top down.
template <class F, int Side>
void add_patches(const PatchPlanes& planes, std::int64_t x, const float* basis, float threshold) {
  using Line = std::array<F, Side>;
  // The transforms of the rows in the current patch, as they were and as the patches so far have denoised them.
  std::array<Line, Side> noisy, denoised;
  Line line;
  const auto is_patch = F::indices() <= static_cast<float>(planes.width - Side - x);

  for (std::int64_t top = 1 - Side; top < planes.height; ++top) {
    const auto slot = [&](int row) { return (top + row) & (Side - 1); };
    const bool has_patch = top + Side <= planes.height;
    if (has_patch) {
      const float* bottom_row = planes.samples + (top + Side - 1) * planes.stride + x;
      to_frequencies<F, Side>(
          basis, [&](int i) { return F::load(bottom_row + i); },
          [&](int across, const F& coefficient) {
            noisy[slot(Side - 1)][across] = coefficient;
            denoised[slot(Side - 1)][across] = 0;
          });
    }
    if (top < 0) continue;

    for (int across = 0; has_patch && across < Side; ++across) {
      to_frequencies<F, Side>(
          basis, [&](int row) { return noisy[slot(row)][across]; },
          [&](int down, const F& coefficient) { line[down] = where(abs(coefficient) < threshold, 0, coefficient); });
      to_samples<F, Side>(basis, line, [&](int row, const F& value) { denoised[slot(row)][across] += value; });
    }

    // No later patch covers the top row. Going backwards gives each pixel its patches from left to right, so that its
    // sum does not depend on where a vector starts.
    to_samples<F, Side>(basis, denoised[slot(0)], [&](int i, const F& value) { line[i] = where(is_patch, value, 0); });
    float* sums = planes.sums + top * planes.stride + x;
#pragma GCC unroll 1
    for (int i = Side - 1; i >= 0; --i) (F::load(sums + i) + line[i]).store(sums + i);
  }
}

class DenoiseDct final : public AreaOp {
public:
  // A coefficient that lies within a rounding error of the threshold may be kept on one device and dropped on another.
  static constexpr OpInfo info{.name = "denoise-dct",
                               .summary = "Removes noise by dropping the weak frequencies of each small patch.",
                               .tolerance = 5e-3,
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "patch-size", .type = ParamType::choice, .initial = "size8x8", .choices = "size8x8 size16x16",
       .doc = "The larger patches suit strong noise, and take longer."},
      {.name = "sigma", .initial = 5, .min = 1, .max = 100, .example = 12,
       .doc = "The standard deviation of the noise, where encoded white, or the full scale of data, is 255."}};
  // clang-format on

  explicit DenoiseDct(const Expansion& node)
      : input_{node.input(), node.input().format().working(Light::encoded, Alpha::straight), Edge::mirror},
        side_(node.params().text("patch-size") == "size8x8" ? 8 : 16),
        threshold_(static_cast<float>(3 * node.params().number("sigma") / 255 * edge::white_of(node.input()))),
        basis_(cosine_basis(side_)),
        frame_(node.input().bounds()) {
    frame_.width = std::max<std::int64_t>(frame_.width, side_);
    frame_.height = std::max<std::int64_t>(frame_.height, side_);
  }

  AreaLayout layout() const override {
    return {.inputs = {input_},
            .outputs = {{input_.wire.bounds(), input_.format, input_.wire.metadata()}},
            .work = 2.0 * side_ * side_ * side_,
            .device_scratch_bytes = (side_ + 1) * input_.format.colours * sizeof(float)};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    return intersection(output.grown(side_ - 1, side_ - 1), frame_);
  }

  void process(Job& job) const override {
    constexpr std::int64_t widest_vector = 16;
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    const Region& held = in.region;
    const std::int64_t stride = held.width + widest_vector;
    const std::span<float> samples = job.scratch(stride * held.height), sums = job.scratch(stride * held.height);
    std::ranges::fill(samples, 0);

    for (int channel = 0; channel < in.channels; ++channel) {
      const bool is_alpha = channel == input_.format.colours;
      if (!is_alpha) {
        for (std::int64_t y = 0; y < held.height; ++y) {
          const float* row = in.row(held.y + y) + channel;
          for (std::int64_t x = 0; x < held.width; ++x) samples[y * stride + x] = row[x * in.channels];
        }
        std::ranges::fill(sums, 0);
        sum_patches({samples.data(), sums.data(), held.width, held.height, stride}, job.simd());
      }
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        for (std::int64_t x = out.region.x; x < out.region.right(); ++x) {
          const std::int64_t patches = patches_over(x - held.x, held.width) * patches_over(y - held.y, held.height);
          out.at(x, y)[channel] =
              is_alpha ? in.at(x, y)[channel] : sums[(y - held.y) * stride + x - held.x] / static_cast<float>(patches);
        }
      }
    }
  }

  void cl_process(ClJob& job) const override {
    constexpr std::int64_t strip = 64;
    const Region out = job.region(), held = needs(0, out);
    const std::int64_t colours = input_.format.colours, columns = held.width - side_ + 1;
    const std::size_t plane_bytes = held.pixels() * sizeof(float);
    const ClBuffer samples = job.scratch(colours * plane_bytes), rows = job.scratch(side_ * colours * plane_bytes);
    const ClBuffer basis = job.table(std::as_bytes(std::span{basis_}));
    const std::array<std::int32_t, 4> box{static_cast<std::int32_t>(held.x), static_cast<std::int32_t>(held.y),
                                          static_cast<std::int32_t>(held.width),
                                          static_cast<std::int32_t>(held.height)};
    const auto kernel = [&](std::string_view name, std::int64_t across, std::int64_t down) {
      return ClLaunch{.source = kernels::denoise_dct,
                      .kernel = name,
                      .defines = {{"SIDE", side_}, {"COLOURS", colours}, {"STRIP", strip}},
                      .items = {across, down, out.depth}};
    };
    job.launch(kernel("split_channels", held.width, held.height), {box, samples});
    job.launch(kernel("denoise_columns", columns * side_ * colours, divide_up(held.height, strip)),
               {box, basis, threshold_, samples, rows});
    job.launch(kernel("average_patches", out.width, out.height), {box, basis, rows});
  }

private:
  void sum_patches(const PatchPlanes& planes, Simd simd) const {
    vectorised(simd, [&]<class F>() {
      for (std::int64_t x = 0; x + side_ <= planes.width; x += F::count) {
        if (side_ == 8) {
          add_patches<F, 8>(planes, x, basis_.data(), threshold_);
        } else {
          add_patches<F, 16>(planes, x, basis_.data(), threshold_);
        }
      }
    });
  }

  /// How many of the patches in a line of this length cover a place in it.
  std::int64_t patches_over(std::int64_t place, std::int64_t length) const {
    return std::min(place, length - side_) - std::max<std::int64_t>(place - side_ + 1, 0) + 1;
  }

  Reading input_;
  int side_;
  float threshold_;
  std::vector<float> basis_;
  /// The region in which all patches lie. An input that is smaller than a patch is mirrored to fill one.
  Region frame_;
};

const RegisterOp<DenoiseDct> denoise_dct;

}  // namespace
}  // namespace kiln::smooth
