#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/block_op.hpp>

#include <cstring>

namespace kiln::test {
namespace {

/// Packs the red of a block's pixels, a byte for each, after adding a constant and an entry of the table.
struct PackBlock {
  template <class F>
  struct Settings {
    F offset;
  };

  template <class F>
  static Rgba<F> pixel(const Rgba<F>& in, const Settings<F>& settings) {
    return in + settings.offset;
  }

  template <class F>
  static BlockCode<F> encode(const Block<F>& block, const Settings<F>& /*settings*/, const Table<F>& table) {
    BlockCode<F> code;
    for (int row = 0; row < block_side; ++row) {
      for (const Index<F> column : range(Index<F>{block_side})) {
        const F red = block[column + row * block_side].r + table[F{1}];
        code.at(row) |= Uint<F>{to_int(red)} << (column * 8);
      }
    }
    return code;
  }
};

Wire add_packed_blocks(Expansion& node) {
  return add_blocks(node, block_formula_of<PackBlock>(),
                    {.input = as_it_is(node.input()), .constants = {1}, .table = {50, 2}});
}

TEST_CASE("A block formula sees each block's own pixels, which repeat where it hangs over the side") {
  const Backend& backend = GENERATE(from_range(backends()));
  const std::int64_t width = GENERATE(1, 6, 135), tile = GENERATE(0, 3);
  CAPTURE(backend, width, tile);
  const Region bounds{-3, 5, 2, width, 7, 2};
  // These bytes make words that would be NaN as floats, too.
  const auto byte_at = [](std::int64_t x, std::int64_t y, std::int64_t z) { return 252 - (x + 9 * y + 40 * z) % 200; };
  const Image image = make_image(bounds, scalar_data, [&](auto x, auto y, auto z, int) {
    return byte_at(x - bounds.x, y - bounds.y, z - bounds.z);
  });

  const Format words{.colours = 4, .light = Light::data, .type = SampleType::u32};
  const Node packed = then_test_op(Graph{}.source(image.pixels()), &add_packed_blocks);
  const Image blocks = backend.render(packed, {.format = words}, tile);
  REQUIRE(blocks.info().bounds == Region{0, 0, 2, (width + 3) / 4, 2, 2});

  std::vector<std::uint8_t> expected;
  for (std::int64_t z = 0; z < 2; ++z) {
    for (std::int64_t top = 0; top < 7; top += 4) {
      for (std::int64_t left = 0; left < width; left += 4) {
        const std::int64_t columns = std::min<std::int64_t>(width - left, 4), rows = std::min<std::int64_t>(7 - top, 4);
        for (int i = 0; i < 16; ++i) expected.push_back(byte_at(left + i % 4 % columns, top + i / 4 % rows, z) + 3);
      }
    }
  }
  CHECK(std::memcmp(blocks.pixels().data, expected.data(), expected.size()) == 0);
}

}  // namespace
}  // namespace kiln::test
