#include "formats/texture/blocks/block_format.hpp"
#include "formats/texture/blocks/decode.hpp"
#include "ops/compress/encoders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <span>
#include <vector>

namespace kiln::test::bc1_to_bc5 {
namespace {

using io::BlockFormat;
/// Samples are the numbers that a decoder gives: from 0 to 255, or from -127 to 127.
using Texel = std::array<double, 4>;
/// The texels of one block after another.
using Texels = std::vector<Texel>;
using Codes = std::vector<std::byte>;

constexpr int alpha = 3;
/// One for each level of effort.
const std::vector<int> qualities{1, 50, compress::default_quality, 100};

struct Encoder {
  BlockFormat format;
  int quality = compress::default_quality;
  bool is_signed = false;
  Format input = encoded_rgba;

  Codes encode(const Texels& texels, const Backend& backend = cpu(), std::int64_t tile = 0) const {
    const Image image =
        make_image({0, 0, 0, std::ssize(texels) / 4, 4, 1}, input,
                   [&](auto x, auto y, auto, int channel) { return texels[x / 4 * 16 + y * 4 + x % 4][channel]; });
    const Node node = then_test_op(Graph{}.source(image.pixels()), [this](Expansion& expansion) {
      const auto add = format == BlockFormat::bc1   ? compress::add_bc1
                       : format == BlockFormat::bc3 ? compress::add_bc3
                       : format == BlockFormat::bc4 ? compress::add_bc4
                                                    : compress::add_bc5;
      return add(expansion, {as_it_is(expansion.input()), is_signed ? 1.0f / 127 : 1.0f / 255, is_signed, quality});
    });
    const Format words{
        .colours = static_cast<int>(block_bytes(format)) / 4, .light = Light::data, .type = SampleType::u32};
    const Image codes = backend.render(node, {.format = words}, tile);
    const auto* first = static_cast<const std::byte*>(codes.pixels().data);
    return {first, first + codes.info().bounds.width * block_bytes(format)};
  }

  Texels decode(const Codes& codes) const {
    Texels texels;
    for (std::size_t at = 0; at < codes.size(); at += block_bytes(format)) {
      for (const auto& texel : io::decode_block(format, std::span{codes}.subspan(at, block_bytes(format)), is_signed)) {
        std::ranges::copy(texel, texels.emplace_back().begin());
      }
    }
    return texels;
  }

  Texels round_trip(const Texels& texels) const { return decode(encode(texels)); }
};

Texels blocks_of(int count, const std::function<Texel(int block, int texel)>& texel_at) {
  Texels texels;
  for (int i = 0; i < count * 16; ++i) texels.push_back(texel_at(i / 16, i % 16));
  return texels;
}

Texel grey_texel(double value) { return {value, value, value, 255}; }
Texel everywhere(double value) { return {value, value, value, value}; }

/// Noisy gradients of every steepness, which often run into both extremes.
Texels gradients(double least = 0, double greatest = 255) {
  std::mt19937 random{1};
  const auto around_zero = [&] { return static_cast<double>(random() % 2001) / 1000 - 1; };
  Texel middle, slope;
  return blocks_of(400, [&](int block, int texel) {
    Texel result;
    const double along = texel / 7.5 - 1 + around_zero() / 4;
    for (int channel = 0; channel < 4; ++channel) {
      if (texel == 0) {
        middle[channel] = (least + greatest) / 2 + around_zero() * 127;
        slope[channel] = around_zero() * (block % 100);
      }
      result[channel] = std::clamp(std::round(middle[channel] + slope[channel] * along), least, greatest);
    }
    return result;
  });
}

Texels made_opaque(Texels texels) {
  for (Texel& texel : texels) texel[alpha] = 255;
  return texels;
}

/// How many texels, and what became of them, pass a test.
int count_of(const Texels& before, const Texels& after, const std::function<bool(const Texel&, const Texel&)>& test) {
  int count = 0;
  for (std::size_t i = 0; i < before.size(); ++i) count += test(before[i], after.at(i)) ? 1 : 0;
  return count;
}

struct Errors {
  double rms = 0, worst = 0;
};

Errors errors_of(const Texels& before, const Texels& after, int channels) {
  Errors errors;
  for (std::size_t i = 0; i < before.size(); ++i) {
    for (int channel = 0; channel < channels; ++channel) {
      const double error = std::abs(before[i][channel] - after.at(i)[channel]);
      errors = {errors.rms + error * error, std::max(errors.worst, error)};
    }
  }
  return {std::sqrt(errors.rms / static_cast<double>(before.size() * channels)), errors.worst};
}

/// The error if each channel of each block had even steps from its least value to its greatest. That is what a simple
/// encoder would give if its endpoints needed no rounding, and if all channels had indices of their own.
double error_of_even_steps(const Texels& texels, int channels, int steps) {
  Texels result = texels;
  for (std::size_t first = 0; first < result.size(); first += 16) {
    const std::span block = std::span{result}.subspan(first, 16);
    for (int channel = 0; channel < channels; ++channel) {
      const auto [low, high] = std::ranges::minmax(block, {}, [&](const Texel& texel) { return texel[channel]; });
      const double gap = std::max(high[channel] - low[channel], 1.0) / steps;
      for (Texel& texel : block)
        texel[channel] = low[channel] + std::round((texel[channel] - low[channel]) / gap) * gap;
    }
  }
  return errors_of(texels, result, channels).rms;
}

TEST_CASE("BC1 to BC5 beat even steps between a block's ends, and by more at each higher quality") {
  const auto [format, is_signed, channels, steps] =
      GENERATE(table<BlockFormat, bool, int, int>({{BlockFormat::bc1, false, 3, 3},
                                                   {BlockFormat::bc3, false, 3, 3},
                                                   {BlockFormat::bc4, false, 1, 7},
                                                   {BlockFormat::bc5, false, 2, 7},
                                                   {BlockFormat::bc4, true, 1, 7},
                                                   {BlockFormat::bc5, true, 2, 7}}));
  const Texels texels = made_opaque(is_signed ? gradients(-127, 127) : gradients());
  double bound = error_of_even_steps(texels, channels, steps);
  for (const int quality : qualities) {
    const double error = errors_of(texels, Encoder{format, quality, is_signed}.round_trip(texels), channels).rms;
    CHECK(error < bound);
    bound = error;
  }
}

TEST_CASE("BC1 to BC5 give the same bits on every backend and for any tile") {
  const BlockFormat format = GENERATE(BlockFormat::bc1, BlockFormat::bc3, BlockFormat::bc4, BlockFormat::bc5);
  const Encoder encoder{format, GENERATE(1, 100), format == BlockFormat::bc5};
  Texels texels = encoder.is_signed ? gradients(-127, 127) : gradients();
  for (std::size_t i = 0; i < texels.size() / 2; ++i) texels[i][i % 4] += 0.3;
  const Codes expected = encoder.encode(texels);
  for (const Backend& backend : backends()) {
    CAPTURE(name_of(format), encoder.quality, backend);
    CHECK((encoder.encode(texels, backend) == expected));
  }
  CHECK((encoder.encode(texels, cpu(), 7) == expected));
}

TEST_CASE("A flat colour is off by at most 1 in BC1 and BC3") {
  const Encoder encoder{GENERATE(BlockFormat::bc1, BlockFormat::bc3), GENERATE(from_range(qualities))};
  const Texels texels = blocks_of(512, [](int block, int) {
    return block < 256 ? grey_texel(block)
                       : Texel{block % 256 * 1.0, block * 7 % 256 * 1.0, block * 29 % 256 * 1.0, 255};
  });
  CHECK(errors_of(texels, encoder.round_trip(texels), 4).worst <= 1);
}

TEST_CASE("Two colours that endpoints can hold stay exact in BC1 and BC3") {
  const Encoder encoder{GENERATE(BlockFormat::bc1, BlockFormat::bc3), GENERATE(from_range(qualities))};
  const std::array<Texel, 6> colours{{{0, 0, 0, 255},
                                      {255, 255, 255, 255},
                                      {255, 0, 0, 255},
                                      {0, 255, 0, 255},
                                      {66, 130, 189, 255},
                                      {74, 130, 181, 255}}};
  const Texels texels = blocks_of(
      36 * 15, [&](int block, int texel) { return colours[texel <= block / 36 ? block % 6 : block / 6 % 6]; });
  CHECK(errors_of(texels, encoder.round_trip(texels), 4).worst == 0);
}

TEST_CASE("Grey gets no more tint than endpoints must have, and black and white stay exact in BC1 and BC3") {
  const Encoder encoder{GENERATE(BlockFormat::bc1, BlockFormat::bc3), GENERATE(from_range(qualities))};
  Texels texels = gradients();
  for (Texel& texel : texels) texel = grey_texel(texel[0]);
  // Every block has some contrast.
  for (std::size_t i = 0; i < texels.size(); i += 16)
    texels[i] = grey_texel(std::abs(texels[i + 1][0] - 128) > 8 ? 128 : 64);
  const Texels result = encoder.round_trip(texels);
  // Every value of 5 bits has one of 6 bits within 2.
  CHECK(count_of(texels, result, [](auto&, auto& q) { return q[0] != q[2] || std::abs(q[0] - q[1]) > 2; }) == 0);
  CHECK(count_of(texels, result, [](auto& p, auto& q) { return (p[0] == 0 || p[0] == 255) && p != q; }) == 0);
}

TEST_CASE("A gentle gradient of grey gets no bands of tint in BC1") {
  const Texels texels =
      blocks_of(256, [](int block, int texel) { return grey_texel(std::min(block + texel / 6, 255)); });
  const Texels result = Encoder{BlockFormat::bc1}.round_trip(texels);
  constexpr std::size_t band = 16 * 16;
  for (std::size_t first = 0; first < result.size(); first += band) {
    double tint = 0;
    for (const Texel& texel : std::span{result}.subspan(first, band)) tint += texel[1] - texel[0];
    CHECK(std::abs(tint) / band < 0.5);
  }
}

TEST_CASE("BC1 makes a texel transparent just if its alpha is under one half, and then ignores its colour") {
  const Encoder encoder{BlockFormat::bc1, GENERATE(from_range(qualities))};
  Texels texels = gradients();
  texels[0][alpha] = 127.499;
  texels[1][alpha] = 127.5;
  const auto is_clear = [](const Texel& texel) { return texel[alpha] < 127.5; };
  const Codes codes = encoder.encode(texels);
  const Texels result = encoder.decode(codes);
  CHECK(count_of(texels, result, [&](auto& p, auto& q) { return q[alpha] != (is_clear(p) ? 0 : 255); }) == 0);

  Texels visible = texels;
  std::ranges::replace_if(visible, is_clear, Texel{});
  CHECK(errors_of(visible, result, 3).rms < error_of_even_steps(texels, 3, 2));
  std::ranges::replace_if(texels, is_clear, Texel{255, 0, 255, 0});
  CHECK((encoder.encode(texels) == codes));
}

TEST_CASE("An image without alpha is opaque in BC1 and BC3, whatever its scale") {
  const Encoder encoder{.format = GENERATE(BlockFormat::bc1, BlockFormat::bc3), .input = {.light = Light::data}};
  const Texels texels = gradients();
  CHECK(count_of(texels, encoder.round_trip(texels), [](auto&, auto& q) { return q[alpha] != 255; }) == 0);
}

TEST_CASE("BC3 has BC4's alpha, and colours that do not depend on it and that BC1 reads alike") {
  const Encoder encoder{BlockFormat::bc3, 100};
  const Texels texels = gradients();
  const Codes codes = encoder.encode(texels);
  Codes alphas, colours;
  for (std::size_t at = 0; at < codes.size(); ++at) (at % 16 < 8 ? alphas : colours).push_back(codes[at]);

  Texels alpha_alone = texels;
  for (Texel& texel : alpha_alone) texel = everywhere(texel[alpha]);
  CHECK((Encoder{BlockFormat::bc4, 100}.encode(alpha_alone) == alphas));
  CHECK((Encoder{BlockFormat::bc1}.decode(colours) == encoder.round_trip(made_opaque(texels))));
}

TEST_CASE("BC5 keeps the extremes exact, and never writes -128") {
  const Encoder encoder{BlockFormat::bc5, GENERATE(from_range(qualities)), GENERATE(false, true)};
  const double least = encoder.is_signed ? -127 : 0, greatest = encoder.is_signed ? 127 : 255;
  const Texels texels = gradients(least - 50, greatest + 50);
  const Codes codes = encoder.encode(texels);
  for (const int channel : {0, 1}) {
    CHECK(count_of(texels, encoder.decode(codes), [&](auto& p, auto& q) {
            return (p[channel] <= least && q[channel] != least) || (p[channel] >= greatest && q[channel] != greatest);
          }) == 0);
  }
  int too_low = 0;
  for (std::size_t at = 0; at < codes.size(); ++at) too_low += at % 8 < 2 && codes[at] == std::byte{0x80} ? 1 : 0;
  CHECK((!encoder.is_signed || too_low == 0));
}

TEST_CASE("BC4 is exact for flat blocks, gentle gradients, two values, and six values amid both extremes") {
  const Encoder encoder{BlockFormat::bc4, GENERATE(from_range(qualities)), GENERATE(false, true)};
  const int least = encoder.is_signed ? -127 : 0, greatest = encoder.is_signed ? 127 : 255;
  const Texels texels = blocks_of(4 * 256, [&](int block, int texel) {
    const int value = block / 4;
    const int in_mask = texel < 2 ? texel * 255 : 20 + value / 3 + texel % 6 * (value % 20);
    const std::array kinds{value, value + texel % (value % 7 + 2), texel <= value % 15 ? value : value * 37 % 256,
                           in_mask};
    return everywhere(std::min(least + kinds[block % 4], greatest));
  });
  CHECK(errors_of(texels, encoder.round_trip(texels), 1).worst == 0);
}

TEST_CASE("BC4 keeps fractions of a byte, as a GPU reads it") {
  const Texels texels =
      blocks_of(200, [](int block, int texel) { return everywhere(20 + block * 1.013 + texel * (block % 2) / 15.0); });
  const Codes codes = Encoder{BlockFormat::bc4}.encode(texels);
  // The specification's values, which `decode_block` would round.
  const Texels exact = blocks_of(200, [&](int block, int texel) {
    std::uint64_t bits = 0;
    for (int byte = 0; byte < 8; ++byte) bits |= std::to_integer<std::uint64_t>(codes[block * 8 + byte]) << (8 * byte);
    const double first = bits & 0xff, second = bits >> 8 & 0xff, index = bits >> (16 + 3 * texel) & 7;
    return everywhere(index == 0   ? first
                      : index == 1 ? second
                                   : std::lerp(first, second, (index - 1) / (first > second ? 7 : 5)));
  });
  // Rounding to bytes would give 0.29.
  CHECK(errors_of(texels, exact, 1).rms < 0.1);
}

TEST_CASE("BC1 to BC5 take NaN as 0, and clamp all else") {
  const BlockFormat format = GENERATE(BlockFormat::bc1, BlockFormat::bc3, BlockFormat::bc5);
  const Encoder encoder{.format = format, .is_signed = format == BlockFormat::bc5};
  const double least = encoder.is_signed ? -127 : 0, greatest = encoder.is_signed ? 127 : 255;
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::array wild{std::nan(""), infinity, -infinity, 1e38, -1e38}, tame{0.0, greatest, least, greatest, least};
  Texels given = gradients(), meant = given;
  for (std::size_t i = 0; i < given.size(); i += 7) {
    given[i][i % 4] = wild[i % wild.size()];
    meant[i][i % 4] = tame[i % tame.size()];
  }
  const Codes expected = encoder.encode(meant);
  for (const Backend& backend : backends()) CHECK((encoder.encode(given, backend) == expected));
}

}  // namespace
}  // namespace kiln::test::bc1_to_bc5
