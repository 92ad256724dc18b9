#include "formats/texture/blocks/bc6h_modes.hpp"
#include "formats/texture/blocks/block_format.hpp"
#include "formats/texture/blocks/bptc.hpp"
#include "formats/texture/blocks/decode.hpp"
#include "ops/compress/encoders.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <kiln/support/half.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <random>
#include <set>
#include <span>
#include <vector>

namespace kiln::test::bc6h {
namespace {

using Texel = std::array<float, 3>;
/// The 16 texels of one block, then those of the next, and so on.
using Texels = std::vector<Texel>;
using Codes = std::vector<std::byte>;

constexpr std::size_t code_bytes = 16;
constexpr float infinity = std::numeric_limits<float>::infinity(), nan = std::numeric_limits<float>::quiet_NaN();
/// One for each level of effort.
const std::vector<int> qualities{1, 50, compress::default_quality, 95, 100};

struct Options {
  float scale = 1;
  bool is_signed = false;
  int quality = compress::default_quality;
};

/// Numbers that are the same with every standard library.
class Dice {
public:
  float between(float low, float high) { return low + (high - low) * static_cast<float>(engine_() >> 8) * 0x1p-24f; }
  Texel colour(float least_stop, float greatest_stop) {
    const auto channel = [&] { return std::exp2(between(least_stop, greatest_stop)); };
    return {channel(), channel(), channel()};
  }

private:
  std::mt19937 engine_;
};

Texel times(const Texel& texel, float factor) { return {texel[0] * factor, texel[1] * factor, texel[2] * factor}; }

Texels blocks_of(int count, const std::function<Texel(int block, int texel)>& texel_at) {
  Texels texels;
  for (int n = 0; n < 16 * count; ++n) texels.push_back(texel_at(n / 16, n % 16));
  return texels;
}

/// The same for blocks that are made from two colours, which are drawn anew for each.
Texels blocks_of_two(int count, const std::function<Texel(int block, int texel, Texel, Texel)>& texel_at) {
  Dice dice;
  Texel first{}, second{};
  return blocks_of(count, [&](int block, int texel) {
    if (texel == 0) {
      first = dice.colour(-2, 2);
      second = dice.colour(-2, 2);
    }
    return texel_at(block, texel, first, second);
  });
}

/// Noisy blocks with an edge, whose contrast runs from the faintest to several stops, and is greater in one channel.
Texels edges() {
  Dice dice;
  return blocks_of_two(640, [&](int block, int texel, Texel colour, Texel other) {
    const float contrast = std::exp2(static_cast<float>(block) / 64 - 9), shade = dice.between(-0.5f, 0.5f);
    const auto side = static_cast<float>(io::bptc::subset_of(2, block % 32, texel));
    for (int c = 0; c < 3; ++c) {
      colour[c] *= std::exp2(contrast * (side * std::log2(other[c]) + shade) * (c == block % 3 ? 2.0f : 1.0f));
    }
    return colour;
  });
}

Codes encoded(const Texels& texels, const Options& options, const Backend& backend = cpu(), std::int64_t tile = 0) {
  const Image image = make_image({0, 0, 0, std::ssize(texels) / 4, 4, 1}, rgb, [&](auto x, auto y, auto, int channel) {
    return texels[x / 4 * 16 + y * 4 + x % 4][channel];
  });
  const Node node = then_test_op(Graph{}.source(image.pixels()), [options](Expansion& expansion) {
    return compress::add_bc6h(expansion,
                              {as_it_is(expansion.input()), options.scale, options.is_signed, options.quality});
  });
  const Format words{.colours = 4, .light = Light::data, .type = SampleType::u32};
  const Image codes = backend.render(node, {.format = words}, tile);
  const auto* first = static_cast<const std::byte*>(codes.pixels().data);
  return {first, first + texels.size() / 16 * code_bytes};
}

Texels round_trip(const Texels& texels, const Options& options) {
  const Codes codes = encoded(texels, options);
  Texels decoded;
  for (std::size_t at = 0; at < codes.size(); at += code_bytes) {
    const std::span code = std::span{codes}.subspan(at, code_bytes);
    for (const auto& halves : io::decode_block(io::BlockFormat::bc6h, code, options.is_signed)) {
      decoded.push_back({half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2])});
    }
  }
  return decoded;
}

float size_of(const Texel& texel) { return std::max({std::abs(texel[0]), std::abs(texel[1]), std::abs(texel[2])}); }

/// The greatest error of a channel, as a share of its texel's brightest channel or of `least_size`.
float worst_error(const Texels& before, const Texels& after, float least_size = 0x1p-14f) {
  float worst = 0;
  for (std::size_t n = 0; n < before.size(); ++n) {
    const Texel error{after[n][0] - before[n][0], after[n][1] - before[n][1], after[n][2] - before[n][2]};
    worst = std::max(worst, size_of(error) / std::max(size_of(before[n]), least_size));
  }
  return worst;
}

double rms_stops(const Texels& before, const Texels& after) {
  double squares = 0;
  for (std::size_t n = 0; n < before.size(); ++n) {
    for (int c = 0; c < 3; ++c) squares += std::pow(std::log2(after[n][c] / before[n][c]), 2);
  }
  return std::sqrt(squares / static_cast<double>(3 * before.size()));
}

TEST_CASE("BC6H stores a flat block of any half float exactly") {
  const bool is_signed = GENERATE(false, true);
  constexpr int finite_halves = 0x7c00, count = finite_halves / 3 + 1;
  const Texels flat = blocks_of(count, [&](int block, int) {
    const auto half = [&](int c) { return half_to_float((block + c * count) % finite_halves); };
    return Texel{half(0), is_signed ? -half(1) : half(1), half(2)};
  });
  CHECK(worst_error(flat, round_trip(flat, {.is_signed = is_signed})) == 0);
}

TEST_CASE("BC6H scales samples, rounds them to halves, and clamps what it cannot store") {
  const auto stored = [](const Texel& texel, const Options& options) {
    return round_trip(Texels(16, texel), options)[5];
  };
  CHECK(stored({1, 2, 3}, {.scale = 0.25f}) == Texel{0.25f, 0.5f, 0.75f});
  CHECK(stored({2049, 2051, 1e-9f}, {}) == Texel{2048, 2052, 0});
  CHECK(stored({infinity, 1e9f, nan}, {}) == Texel{65504, 65504, 0});
  CHECK(stored({-infinity, -1, 1}, {}) == Texel{0, 0, 1});
  CHECK(stored({infinity, -infinity, nan}, {.is_signed = true}) == Texel{65504, -65504, 0});
}

TEST_CASE("BC6H keeps masks exact, and other blocks of two colours clean") {
  const Options options{.is_signed = GENERATE(false, true), .quality = GENERATE(from_range(qualities))};
  CAPTURE(options.is_signed, options.quality);
  const auto is_ink = [](int block, int texel) { return ((block + 1) * 40503 >> texel & 1) != 0; };

  const Texels mask = blocks_of(64, [&](int block, int texel) {
    return is_ink(block, texel) ? Texel{} : Texel{1, 1, 1};
  });
  // Signed endpoints of 10 bits cannot be 1. They are 62 halves apart, and the nearest is 15 halves above it.
  CHECK(worst_error(mask, round_trip(mask, options)) <= (options.is_signed ? 15.0f / 1024 : 0));

  const Texels text = blocks_of_two(192, [&](int block, int texel, Texel ink, Texel paper) {
    if (is_ink(block, texel)) return times(ink, 1000);
    return block % 3 == 0 ? Texel{} : times(paper, block % 3 == 1 && options.is_signed ? -1 : 1);
  });
  CHECK(worst_error(text, round_trip(text, options)) < (options.is_signed ? 0.032 : 0.016));
}

TEST_CASE("BC6H keeps grey grey") {
  const Options options{.is_signed = GENERATE(false, true), .quality = GENERATE(1, 100)};
  Texels greys = edges();
  for (Texel& texel : greys) texel.fill(texel[0] - 0.5f);
  CHECK(std::ranges::all_of(round_trip(greys, options), [](Texel t) { return t[0] == t[1] && t[1] == t[2]; }));
}

TEST_CASE("BC6H does not band a faint gradient") {
  const Texels ramp = blocks_of(256, [](int block, int texel) {
    return times({0.3f, 0.5f, 0.9f}, std::exp2(static_cast<float>(4 * block + texel % 4) / 1024));
  });
  // This is two steps of a half float.
  CHECK(worst_error(ramp, round_trip(ramp, {})) < 0.002);
}

TEST_CASE("BC6H keeps detail in a dark channel if the bright ones have none") {
  const Texels ramp = blocks_of(1, [](int, int texel) { return Texel{1, 0.002f * std::exp2(texel / 16.0f), 1}; });
  CHECK(rms_stops(ramp, round_trip(ramp, {})) < 0.02);
}

TEST_CASE("BC6H's error is alike at any brightness") {
  const bool is_signed = GENERATE(false, true);
  const float brightness = GENERATE(0x1p-4f, 0x1p6f);
  CAPTURE(is_signed, brightness);
  Texels texels = edges();
  for (Texel& texel : texels) texel = times(texel, is_signed ? -brightness : brightness);
  CHECK(rms_stops(texels, round_trip(texels, {.is_signed = is_signed})) < 0.04);
}

TEST_CASE("BC6H's error falls as the quality rises") {
  Dice dice;
  const Texels noise = blocks_of(256, [&](int, int) { return dice.colour(0, 1); });
  // The mean of each block would be off by 0.28 stops, and the best line through it by about 0.2.
  double bound = 0.21;
  for (const int quality : qualities) {
    const double error = rms_stops(noise, round_trip(noise, {.quality = quality}));
    CHECK(error < bound);
    bound = error;
  }
}

TEST_CASE("BC6H uses all of its modes") {
  // The two modes without deltas are for colours that lie far apart.
  Texels texels = blocks_of_two(16, [](int block, int texel, Texel first, Texel second) {
    const bool is_bright = block % 2 == 0 ? texel % 3 == 0 : texel % 4 < 2;
    return times(block % 2 == 1 && texel >= 8 ? second : first, is_bright ? 4000 : 0.01f);
  });
  std::ranges::copy(edges(), std::back_inserter(texels));

  const Codes codes = encoded(texels, {.is_signed = GENERATE(false, true)});
  std::set<int> numbers;
  for (std::size_t at = 0; at < codes.size(); at += code_bytes) {
    const int bits = std::to_integer<int>(codes[at]);
    numbers.insert(bits & ((bits & 2) == 0 ? 1 : 31));
  }
  for (const io::bc6h::Mode& mode : io::bc6h::modes) {
    CAPTURE(mode.number);
    CHECK(numbers.contains(mode.number));
  }
}

TEST_CASE("BC6H has no wild texels where values lie many stops apart") {
  Dice dice;
  const auto shaded = [&](const Texel& colour) { return times(colour, dice.between(0.8f, 1.2f)); };

  SECTION("a sun in a sky") {
    const Texels sky = blocks_of(64, [&](int block, int texel) {
      const bool is_sun = std::hypot(texel % 4 - block % 8 + 2, texel / 4 - block / 8 + 2) < 2.5;
      return shaded(is_sun ? Texel{30000, 27000, 20000} : Texel{0.2f, 0.4f, 0.9f});
    });
    CHECK(worst_error(sky, round_trip(sky, {})) < 0.35);
  }
  SECTION("a saturated colour, whose other channels are 0 or nearly so") {
    const Texels red = blocks_of(64, [&](int, int) {
      return shaded({1, std::max(dice.between(-0.002f, 0.002f), 0.0f), std::max(dice.between(-0.002f, 0.002f), 0.0f)});
    });
    CHECK(worst_error(red, round_trip(red, {})) < 0.15);
  }
  SECTION("black among bright texels") {
    const Texels specks = blocks_of_two(64, [&](int, int, Texel colour, Texel) {
      return dice.between(0, 1) < 0.2f ? Texel{} : shaded(times(colour, 10));
    });
    // Black stays exact. A line from there to the others has colours that are more than a stop apart.
    CHECK(worst_error(specks, round_trip(specks, {}), 0x1p-24f) < 0.6);
  }
  SECTION("a channel that changes its sign") {
    const Texels normals = blocks_of(64, [&](int block, int texel) {
      const auto steps = texel % 4 + texel / 4 * (block % 3) - block % 7;
      const float angle = 0.1f * static_cast<float>(steps) + 0.03f;
      return Texel{std::sin(angle), -0.2f, std::cos(angle)};
    });
    CHECK(worst_error(normals, round_trip(normals, {.is_signed = true})) < 0.3);
  }
}

TEST_CASE("BC6H has the same bits on every backend, whichever blocks are encoded together") {
  const Options options{.is_signed = GENERATE(false, true), .quality = GENERATE(1, 95)};
  const Backend& backend = GENERATE(from_range(backends()));
  CAPTURE(options.is_signed, options.quality, backend);

  // Easy blocks, which skip most of the search, lie among hard ones.
  constexpr std::array odd_values{0.0f, -0.0f, 1e-7f, 1e-40f, -3.0f, 65504.0f, infinity, -infinity, nan};
  Dice dice;
  const Texels all = edges();
  const Texels mixed = blocks_of(200, [&](int block, int texel) {
    Texel colour = block % 5 == 0 ? dice.colour(-26, 17) : all[block * 131 % 640 * 16 + texel];
    if (block % 7 == 0) colour[texel % 3] = odd_values[(block + texel) % odd_values.size()];
    return colour;
  });
  CHECK(encoded(mixed, options, backend, 3) == encoded(mixed, options));
}

}  // namespace
}  // namespace kiln::test::bc6h
