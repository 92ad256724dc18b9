// pipelines FOLDER      Compiles Halide's blur and unsharp mask ahead of time, for each level of x86-64.
//
// Both take RGBA floats as rows of samples, already padded by the blur's radius. Neither weights colours by alpha.

#include <Halide.h>

#include <cmath>
#include <string>
#include <vector>

namespace {

using Halide::Expr;
using Halide::Func;
using Halide::Target;
using Halide::Var;

constexpr int channels = 4, radius = 7;
constexpr double sigma = 2;

/// Sums the taps that `at` gives, folded in pairs.
template <class At>
Expr gaussian(const At& at) {
  const auto weight = [](int k) { return std::exp(-k * k / (2 * sigma * sigma)); };
  double total = 0;
  for (int k = -radius; k <= radius; ++k) total += weight(k);
  Expr sum = at(0) * static_cast<float>(1 / total);
  for (int k = 1; k <= radius; ++k) sum += (at(-k) + at(k)) * static_cast<float>(weight(k) / total);
  return sum;
}

/// Tiles run in parallel. For each row of a tile, the vertical pass fills a buffer, which the horizontal pass reads.
void compile(const std::string& folder, const std::string& name, bool sharpens) {
  constexpr int tile_width = 512, tile_height = 64, vector = 16;
  constexpr float scale = 0.5;
  Halide::ImageParam in{Halide::Float(32), 2, "in"};
  const Var x, y, xi, yi, tile;
  Func columns, out{name};
  columns(x, y) = gaussian([&](int k) -> Expr { return in(x, y + k); });
  const Expr blurred = gaussian([&](int k) -> Expr { return columns(x + k * channels, y); });
  out(x, y) = sharpens ? in(x, y) + scale * (in(x, y) - blurred) : blurred;

  out.tile(x, y, xi, yi, tile_width * channels, tile_height).fuse(x, y, tile).parallel(tile).vectorize(xi, vector);
  columns.compute_at(out, yi).vectorize(x, vector);
  const std::vector targets{Target{"x86-64-linux-sse41-avx-f16c-fma-avx2-avx512-avx512_skylake"},
                            Target{"x86-64-linux-sse41-avx-f16c-fma-avx2"}, Target{"x86-64-linux"}};
  out.compile_to_multitarget_static_library(folder + "/" + name, {in}, targets);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  compile(argv[1], "halide_blur", false);
  compile(argv[1], "halide_unsharp", true);
}
