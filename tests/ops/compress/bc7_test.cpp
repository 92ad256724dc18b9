#include "formats/texture/blocks/block_format.hpp"
#include "formats/texture/blocks/decode.hpp"
#include "ops/compress/encoders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <span>
#include <vector>

namespace kiln::test::bc7 {
namespace {

using Texel = io::DecodedBlock::value_type;
using Blocks = std::vector<io::DecodedBlock>;
using Codes = std::vector<std::byte>;

constexpr std::size_t code_bytes = 16;
const Format four_channels{.colours = 4, .light = Light::data};
/// One for each level of effort.
const std::vector<int> qualities{1, 25, 50, compress::default_quality, 95, 100};

Blocks blocks_of(int count, const std::function<Texel(int block, int texel)>& texel_at) {
  Blocks blocks(count);
  for (int block = 0; block < count; ++block) {
    for (int texel = 0; texel < 16; ++texel) blocks[block][texel] = texel_at(block, texel);
  }
  return blocks;
}

/// The blocks side by side, with samples from 0 to 255.
Image image_of(const Blocks& blocks, const Format& format = encoded_rgba) {
  return make_image({0, 0, 0, 4 * std::ssize(blocks), 4, 1}, format,
                    [&](auto x, auto y, auto, int channel) { return blocks[x / 4][y * 4 + x % 4][channel]; });
}

Codes encoded(const Image& image, int quality, const Backend& backend = cpu(), std::int64_t tile = 0) {
  const Node node = then_test_op(Graph{}.source(image.pixels()), [quality](Expansion& expansion) {
    return compress::add_bc7(expansion,
                             {.input = as_it_is(expansion.input()), .scale = 1.0f / 255, .quality = quality});
  });
  const Format words{.colours = 4, .light = Light::data, .type = SampleType::u32};
  const Image codes = backend.render(node, {.format = words}, tile);
  const auto* first = static_cast<const std::byte*>(codes.pixels().data);
  return {first, first + codes.info().bounds.width * code_bytes};
}

Blocks decoded(const Codes& codes) {
  Blocks blocks;
  for (std::size_t at = 0; at < codes.size(); at += code_bytes) {
    blocks.push_back(io::decode_block(io::BlockFormat::bc7, std::span{codes}.subspan(at, code_bytes)));
  }
  return blocks;
}

Blocks round_trip(const Blocks& blocks, int quality, const Format& format = encoded_rgba) {
  return decoded(encoded(image_of(blocks, format), quality));
}

/// The sum of a function of each texel and what became of it.
double sum_over(const Blocks& before, const Blocks& after, const std::function<int(Texel, Texel)>& function) {
  double sum = 0;
  for (std::size_t block = 0; block < before.size(); ++block) {
    for (int texel = 0; texel < 16; ++texel) sum += function(before[block][texel], after.at(block)[texel]);
  }
  return sum;
}

double rms_error(const Blocks& before, const Blocks& after) {
  const double squares = sum_over(before, after, [](Texel p, Texel q) {
    int sum = 0;
    for (int channel = 0; channel < 4; ++channel) sum += (p[channel] - q[channel]) * (p[channel] - q[channel]);
    return sum;
  });
  return std::sqrt(squares / (before.size() * 16 * 4));
}

/// How many texels have a channel that is off by more than `limit`.
double count_further_off(int limit, const Blocks& before, const Blocks& after) {
  return sum_over(before, after, [&](Texel p, Texel q) {
    return std::ranges::equal(p, q, [&](int a, int b) { return std::abs(a - b) <= limit; }) ? 0 : 1;
  });
}

/// Blocks that a decoder makes of random bits in one mode. So BC7 can store each of them exactly.
Blocks random_blocks_in_mode(int mode, int count) {
  std::mt19937 random(mode);
  Codes codes(count * code_bytes);
  std::ranges::generate(codes, [&] { return static_cast<std::byte>(random()); });
  for (std::size_t at = 0; at < codes.size(); at += code_bytes) codes[at] = (codes[at] | std::byte{1}) << mode;
  return decoded(codes);
}

/// Blocks of all modes in turn, whose alpha is stretched so that many texels are clear or opaque.
Blocks varied_blocks() {
  constexpr int each = 40;
  Blocks blocks(8 * each);
  for (int mode = 0; mode < 8; ++mode) {
    const Blocks of_mode = random_blocks_in_mode(mode, each);
    for (int n = 0; n < each; ++n) blocks[8 * n + mode] = of_mode[n];
  }
  for (io::DecodedBlock& block : blocks) {
    for (Texel& texel : block) texel[3] = std::clamp(2 * texel[3] - 128, 0, 255);
  }
  return blocks;
}

TEST_CASE("BC7 stores flat blocks, and black beside white, exactly") {
  const int quality = GENERATE(from_range(qualities));
  CAPTURE(quality);
  std::mt19937 random(1);
  const Blocks blocks = blocks_of(4 * 256, [&](int block, int) -> Texel {
    const int value = block / 4, bit = random() % 2 == 0 ? 0 : 255;
    const std::array<Texel, 4> kinds{{{value, value, value, 255},
                                      {value, value * 7 % 256, 255 - value, 255},
                                      {value * 5 % 256, value, value * 11 % 256, value * 3 % 256},
                                      {bit, bit, bit, value % 2 == 0 ? 255 : bit}}};
    return kinds.at(block % 4);
  });
  CHECK(rms_error(blocks, round_trip(blocks, quality)) == 0);
}

TEST_CASE("BC7 keeps any two colours clean") {
  const int quality = GENERATE(1, compress::default_quality);
  CAPTURE(quality);
  std::mt19937 random(2);
  const Blocks colours = varied_blocks();
  const Blocks blocks = blocks_of(std::ssize(colours), [&](int block, int) { return colours[block][random() % 2]; });
  const Blocks after = round_trip(blocks, quality);
  // Mode 5's endpoints hold every other value of three channels, and any alpha.
  CHECK(rms_error(blocks, after) < std::sqrt(0.5 * 3 / 4));
  CHECK(count_further_off(2, blocks, after) == 0);
}

TEST_CASE("BC7 keeps gentle gradients within 1") {
  const Blocks blocks = blocks_of(240, [](int block, int texel) -> Texel {
    const int along = block + texel % 4 + texel / 4;
    return {along, along / 2 + 40, 255 - along, block % 2 == 0 ? 255 : along + 1};
  });
  CHECK(count_further_off(1, blocks, round_trip(blocks, compress::default_quality)) == 0);
}

TEST_CASE("BC7 gives a mask in any channel a line of its own") {
  const int channel = GENERATE(0, 1, 2, 3);
  CAPTURE(channel);
  std::mt19937 random(3);
  // The other channels go through four evenly spaced colours, which mode 5 stores to within its endpoints' step.
  const Blocks blocks = blocks_of(200, [&](int block, int texel) {
    const int along = block + 3 * (texel % 4);
    Texel value{along, 255 - along, along + 20, along + 9};
    value.at(channel) = random() % 2 == 0 ? 0 : 255;
    return value;
  });
  CHECK(count_further_off(1, blocks, round_trip(blocks, compress::default_quality, four_channels)) == 0);
}

TEST_CASE("BC7 keeps a picture of waves, edges and grain above 42 dB") {
  std::mt19937 random(4);
  const Blocks blocks = blocks_of(400, [&](int block, int texel) {
    const int x = block % 20 * 4 + texel % 4, y = block / 20 * 4 + texel / 4;
    const double light = 40 * std::sin(x * 0.3) * std::cos(y * 0.2), patch = std::hypot(x - 40, y - 35) < 25 ? 50 : 0;
    const auto grainy = [&](double value) { return static_cast<int>(value + light + random() % 4); };
    return Texel{grainy(60 + x + patch), grainy(170 - y), grainy(120 - patch), 255};
  });
  // Alpha is exact, so all of the error lies in three of the four channels.
  const double colour_error = rms_error(blocks, round_trip(blocks, compress::default_quality)) * std::sqrt(4.0 / 3);
  CHECK(20 * std::log10(255 / colour_error) > 42);
}

TEST_CASE("BC7 keeps clear texels clear, opaque ones opaque and grey blocks grey") {
  const int quality = GENERATE(from_range(qualities));
  CAPTURE(quality);
  const Blocks blocks = varied_blocks();
  CHECK(sum_over(blocks, round_trip(blocks, quality),
                 [](Texel p, Texel q) { return (p[3] == 0 || p[3] == 255) && q[3] != p[3] ? 1 : 0; }) == 0);

  const Blocks greys = blocks_of(std::ssize(blocks), [&](int block, int texel) -> Texel {
    const Texel& from = blocks[block][texel];
    return {from[0], from[0], from[0], from[3]};
  });
  CHECK(sum_over(greys, round_trip(greys, quality),
                 [](Texel, Texel q) { return q[0] == q[1] && q[1] == q[2] ? 0 : 1; }) == 0);
}

TEST_CASE("BC7 does not favour the ends of a fourth channel of data") {
  const Blocks blocks = varied_blocks();
  CHECK(rms_error(blocks, round_trip(blocks, compress::default_quality, four_channels)) <
        rms_error(blocks, round_trip(blocks, compress::default_quality)));
}

TEST_CASE("BC7 finds its way back to blocks that were decoded from any mode") {
  const int mode = GENERATE(Catch::Generators::range(0, 8));
  CAPTURE(mode);
  const Blocks blocks = random_blocks_in_mode(mode, 200);
  const Codes codes = encoded(image_of(blocks, four_channels), 100);
  // The samples spread by about 60, so a misplaced bit or a missed partition would cost far more than this.
  CHECK(rms_error(blocks, decoded(codes)) < 2);

  int in_same_mode = 0;
  for (std::size_t at = 0; at < codes.size(); at += code_bytes) {
    in_same_mode += std::countr_zero(std::to_integer<unsigned>(codes[at])) == mode ? 1 : 0;
  }
  CHECK(in_same_mode > std::ssize(blocks) / 2);
}

TEST_CASE("BC7's error falls with each level of quality") {
  const Blocks blocks = varied_blocks();
  double before = std::numeric_limits<double>::infinity();
  for (const int quality : qualities) {
    CAPTURE(quality);
    const double error = rms_error(blocks, round_trip(blocks, quality));
    CHECK(error < before);
    before = error;
  }
}

TEST_CASE("BC7 clamps its samples, and takes NaN for 0") {
  const Backend& backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const Image image = flat_image({0, 0, 0, 3, 2, 1}, four_channels, {std::nanf(""), infinity, -infinity, 300});
  CHECK(decoded(encoded(image, compress::default_quality, backend)) == blocks_of(1, [](int, int) {
          return Texel{0, 255, 0, 255};
        }));
}

TEST_CASE("BC7 gives the same bits on every backend, whichever blocks are computed together") {
  const Backend& backend = GENERATE(from_range(backends()));
  const int quality = GENERATE(1, compress::default_quality, 100);
  CAPTURE(backend, quality);
  const Image image = image_of(varied_blocks());
  CHECK(encoded(image, quality, backend) == encoded(image, quality, cpu(), 1));
}

}  // namespace
}  // namespace kiln::test::bc7
