#include "ops/derivative/passes.hpp"

#include "kernels/gaussian_derivatives.hpp"
#include "ops/blur/vector_bytes.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/vectorised.hpp>

#include <array>

namespace kiln::derivative {
namespace {

/// The neighbouring pixels along y or z that a work-item filters.
constexpr int run_length = 8;

double taps_of(const AxisFilters& filters) { return 2.0 * filters.radius() + 1; }

/// The launch of one of the kernels of a PlanePass.
ClLaunch launch_of(std::string_view kernel, std::size_t dimensions, const std::array<std::int64_t, 3>& items) {
  return {.source = kernels::gaussian_derivatives,
          .kernel = kernel,
          .defines = {{"RUN", run_length}, {"DIMENSIONS", static_cast<std::int64_t>(dimensions)}},
          .items = items};
}

/// Sets each float of `out` to the magnitude or the sum of the derivatives along each axis.
void join(Simd simd, Order order, std::span<float* const> derivatives, float* out, std::size_t count) {
  vectorised(simd, [&]<class F>() {
    for_each_vector<F>(count, [&](std::size_t i, std::size_t n) {
      F sum;
      if (order == Order::first) {
        for (const float* row : derivatives) sum = sum + F::load(row + i, n) * F::load(row + i, n);
        return sqrt(sum).store(out + i, n);
      }
      for (const float* row : derivatives) sum = sum + F::load(row + i, n);
      sum.store(out + i, n);
    });
  });
}

}  // namespace

AreaLayout DepthPass::layout() const {
  const ImageInfo output{input_.wire.bounds(), input_.format, input_.wire.metadata()};
  return {.inputs = {input_}, .outputs = {output, output}, .volumetric = true, .work = 2 * taps_of(z_)};
}

Region DepthPass::needs(std::size_t /*input*/, const Region& output) const { return output.grown(0, 0, z_.radius()); }

void DepthPass::process(Job& job) const {
  const ConstFloats& in = job.input();
  const Floats &smoothed = job.output(0), &derived = job.output(1);
  const Region& region = smoothed.region;
  // With z as the inner loop, the rows that neighbouring slices share stay in the cache.
  for (std::int64_t y = region.y; y < region.bottom(); ++y) {
    for (std::int64_t z = region.z; z < region.back(); ++z) {
      z_.smooth(job.simd(), in.row(y, z), in.slice_stride, smoothed.row(y, z), in.row_floats());
      z_.derive(job.simd(), in.row(y, z), in.slice_stride, derived.row(y, z), in.row_floats());
    }
  }
}

void DepthPass::cl_process(ClJob& job) const {
  const Region out = job.region();
  job.launch({.source = kernels::gaussian_derivatives,
              .kernel = "derive_slices",
              .defines = {{"RUN", run_length}},
              .items = {out.width, out.height, divide_up(out.depth, run_length)}},
             {static_cast<int>(order_), z_.table(job), z_.radius()});
}

AreaLayout PlanePass::layout() const {
  const Reading& first = inputs_.front();
  return {.inputs = inputs_,
          .outputs = {{first.wire.bounds(), first.format, first.wire.metadata()}},
          .work = static_cast<double>(dimensions()) * (taps_of(x_) + taps_of(y_)),
          .device_scratch_bytes = dimensions() * blur::vector_bytes(first.format)};
}

Region PlanePass::needs(std::size_t /*input*/, const Region& output) const {
  return output.grown(x_.radius(), y_.radius());
}

void PlanePass::process(Job& job) const {
  const Simd simd = job.simd();
  const ConstFloats& in = job.input();
  const Floats& out = job.output();
  const std::size_t wide = in.row_floats(), narrow = out.row_floats();
  // One row that is filtered along y, and one finished row of the derivative along each axis.
  float* const between = job.scratch(wide).data();
  const float* const middle = between + (wide - narrow) / 2;
  std::array<float*, 3> derivatives{};
  for (float*& row : derivatives) row = job.scratch(narrow).data();

  for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
    y_.smooth(simd, in.row(y), in.row_stride, between, wide);
    x_.derive(simd, middle, out.channels, derivatives[0], narrow);
    y_.derive(simd, in.row(y), in.row_stride, between, wide);
    x_.smooth(simd, middle, out.channels, derivatives[1], narrow);
    if (dimensions() == 3) {
      const ConstFloats& along_z = job.input(1);
      y_.smooth(simd, along_z.row(y), along_z.row_stride, between, wide);
      x_.smooth(simd, middle, out.channels, derivatives[2], narrow);
    }
    join(simd, order_, std::span{derivatives}.first(dimensions()), out.row(y), narrow);
  }
}

void PlanePass::cl_process(ClJob& job) const {
  const Region out = job.region(), wide = out.grown(x_.radius(), 0);
  const ClBuffer between = job.scratch(wide.pixels() * dimensions() * blur::vector_bytes(inputs_.front().format));
  const auto order = static_cast<int>(order_);
  job.launch(launch_of("derive_columns", dimensions(), {wide.width, divide_up(out.height, run_length), out.depth}),
             {order, y_.table(job), y_.radius(), x_.radius(), between});
  job.launch(launch_of("derive_rows", dimensions(), {out.width, out.height, out.depth}),
             {order, x_.table(job), x_.radius(), between});
}

}  // namespace kiln::derivative
