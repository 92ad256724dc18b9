#include "ops/label/bit_mask.hpp"

#include "kernels/bit_mask.hpp"
#include "ops/label/runs.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/vectorised.hpp>

namespace kiln::label {
namespace {

/// It looks at the bits, because some processors compare the smallest floats as zeros.
bool is_not_zero(float sample) { return std::bit_cast<std::uint32_t>(sample) << 1U != 0; }

/// A bit for each of `count` samples that lie `step` floats apart.
std::uint32_t samples_not_zero(const float* samples, int count, int step) {
  std::uint32_t bits = 0;
#pragma GCC unroll 1
  for (int i = 0; i < count; ++i) bits |= single_bits[i] & (is_not_zero(samples[std::ptrdiff_t{i} * step]) ? ~0U : 0);
  return bits;
}

class BitMask final : public AreaOp {
public:
  BitMask(const Wire& image, Voxels wanted)
      : input_{image, image.format().working(image.format().light, Alpha::straight), Edge::clamp},
        bounds_(image.bounds()),
        flip_(wanted == Voxels::zero ? ~0U : 0) {}

  AreaLayout layout() const override {
    const Region words{0, 0, 0, divide_up(bounds_.width, voxels_per_word), bounds_.height, bounds_.depth};
    return {.inputs = {input_},
            .outputs = {{words, {.colours = 1, .light = Light::data, .type = SampleType::u32}}},
            .volumetric = true,
            .work = 2.0 * voxels_per_word * input_.format.channels(),
            .integers_as_bits = true};
  }

  Region needs(std::size_t /*input*/, const Region& words) const override {
    return intersection(bounds_, {bounds_.x + words.x * voxels_per_word, bounds_.y + words.y, bounds_.z + words.z,
                                  words.width * voxels_per_word, words.height, words.depth});
  }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    vectorised(job.simd(), [&]<class F>() {
      for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
        for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
          pack_row(in.row(bounds_.y + y, bounds_.z + z), in.region.width, out.row(y, z));
        }
      }
    });
  }

  void cl_process(ClJob& job) const override {
    constexpr std::int64_t group = 256;
    const Region words = job.region();
    const std::vector<ClDefine> defines{{"COLOURS", input_.format.colours}, {"GROUP", group}};
    const ClLaunch plain{kernels::bit_mask, "pack_words", defines, {words.width, words.height, words.depth}};
    const ClLaunch tuned{kernels::bit_mask,
                         "pack_columns",
                         defines,
                         {words.width * voxels_per_word, divide_up(words.height, voxels_per_word), words.depth},
                         {group, 1, 1}};
    std::array<std::int32_t, 4> corner_and_width{};
    std::ranges::copy(std::array{bounds_.x, bounds_.y, bounds_.z, bounds_.width}, corner_and_width.begin());
    job.launch(job.suits(tuned, group * sizeof(std::uint32_t)) ? tuned : plain, {corner_and_width, flip_});
  }

private:
  void pack_row(const float* row, std::int64_t width, float* words) const {
    const int channels = input_.format.channels();
    std::int64_t x = 0;
    // With sizes that the compiler knows, it takes a vector of voxels at a time.
    for (; channels == 1 && x + voxels_per_word <= width; x += voxels_per_word) {
      *words++ = std::bit_cast<float>(samples_not_zero(row + x, voxels_per_word, 1) ^ flip_);
    }
    for (; x < width; x += voxels_per_word) {
      const auto count = static_cast<int>(std::min<std::int64_t>(width - x, voxels_per_word));
      std::uint32_t bits = 0;
      for (int c = 0; c < input_.format.colours; ++c) bits |= samples_not_zero(row + x * channels + c, count, channels);
      if (input_.format.has_alpha()) bits &= samples_not_zero(row + x * channels + channels - 1, count, channels);
      *words++ = std::bit_cast<float>((bits ^ flip_) & (~0U >> (voxels_per_word - count)));
    }
  }

  Reading input_;
  Region bounds_;
  std::uint32_t flip_;
};

}  // namespace

Wire add_bit_mask(Expansion& node, const Wire& image, Voxels wanted) {
  return node.add_area<BitMask>(with_alpha_checked(node, image), wanted);
}

}  // namespace kiln::label
