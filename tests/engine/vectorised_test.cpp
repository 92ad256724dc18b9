#include "tests/support/catch.hpp"

#include <kiln/engine/vectorised.hpp>

#include <numeric>
#include <vector>

namespace kiln::test {

TEST_CASE("a vectorised loop covers a row of any length, and nothing after it", "[vectorised]") {
  const auto simd = static_cast<Simd>(GENERATE(Catch::Generators::range(0, static_cast<int>(best_simd()) + 1)));
  const std::size_t count = GENERATE(0, 1, 7, 16, 37);
  CAPTURE(simd, count);
  std::vector<float> in(count), out(count + 1, -1);
  std::iota(in.begin(), in.end(), 10.0f);

  std::size_t lanes = 0;
  vectorised(simd, [&]<class F>() {
    lanes = F::count;
    for_each_vector<F>(count, [&](std::size_t i, std::size_t n) {
      (F::load(&in[i], n) * (F::indices() + static_cast<float>(i))).store(&out[i], n);
    });
  });

  CHECK(lanes == 4U << static_cast<unsigned>(simd));
  for (std::size_t i = 0; i < count; ++i) CHECK(out[i] == static_cast<float>((i + 10) * i));
  CHECK(out.back() == -1);
}

}  // namespace kiln::test
