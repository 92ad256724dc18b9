#include "ops/resample/resize_pass.hpp"

#include "kernels/resize.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>

namespace kiln::resample {
namespace {

class ResizePass final : public AreaOp {
public:
  ResizePass(Wire image, const AxisWindow& window, Filter filter, bool along_rows)
      : image_(std::move(image)), axis_(window, filter), along_rows_(along_rows), output_(image_.info()) {
    (along_rows ? output_.bounds.width : output_.bounds.height) = window.outputs;
    // The nearest pixel is not mixed with others, so it keeps its samples.
    if (filter != Filter::nearest) output_.format = output_.format.working(Light::linear, Alpha::premultiplied);
  }

  AreaLayout layout() const override {
    const Format& format = output_.format;
    return {.inputs = {{image_, format.working(format.light, format.alpha)}},
            .outputs = {output_},
            .work = static_cast<double>(axis_.stride())};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    Region needed = output;
    std::int64_t &start = along_rows_ ? needed.x : needed.y, &length = along_rows_ ? needed.width : needed.height;
    const AxisWeights::Taps first = axis_.taps_for(start - corner()),
                            last = axis_.taps_for(start + length - 1 - corner());
    start = corner() + first.first;
    length = last.first + last.count - first.first;
    if (along_rows_) length += (Pixel::count - 1) / output_.format.channels();
    return needed;
  }

  void process(Job& job) const override {
    const ConstFloats in = job.input();
    const Floats out = job.output();
    const AxisWeights::Tables tables = along_rows_ ? axis_.tables_for(out.region.x - corner(), out.region.width)
                                                   : axis_.tables_for(out.region.y - corner(), out.region.height);
    vectorised(job.simd(), [&]<class F>() {
      if (along_rows_) return resize_rows(in, out, tables);
      resize_columns<F>(in, out, tables);
    });
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region();
    const auto [taps, weights] = axis_.whole_tables();
    job.launch({.source = kernels::resize, .kernel = "resize", .items = {region.width, region.height, region.depth}},
               {job.table(std::as_bytes(taps)), job.table(std::as_bytes(weights)), axis_.stride(),
                static_cast<int>(corner()), along_rows_ ? 1 : 0});
  }

private:
  /// Along a row the CPU reads four floats at each pixel, however many channels it has.
  using Pixel = Lanes<4>;

  std::int64_t corner() const { return along_rows_ ? output_.bounds.x : output_.bounds.y; }

  /// Four rows at once share the weights, and their sums do not wait for each other.
  void resize_rows(const ConstFloats& in, const Floats& out, AxisWeights::Tables tables) const {
    constexpr int together = 4;
    for (std::int64_t y = out.region.y; y < out.region.bottom(); y += together) {
      const float* from[together];
      float* to[together];
      for (int row = 0; row < together; ++row) {
        from[row] = in.row(std::min(y + row, out.region.bottom() - 1));
        to[row] = out.row(std::min(y + row, out.region.bottom() - 1));
      }
      for (std::int64_t i = 0; i < out.region.width; ++i) {
        const auto [first, count] = tables.taps[out.region.x + i - corner()];
        const float* weights = &tables.weights[(out.region.x + i - corner()) * axis_.stride()];
        Pixel sums[together];
        std::int64_t at = (corner() + first - in.region.x) * in.channels;
        for (int k = 0; k < count; ++k, at += in.channels) {
          for (int row = 0; row < together; ++row) sums[row] = sums[row] + Pixel::load(from[row] + at) * weights[k];
        }
        const std::size_t room = std::min<std::size_t>((out.region.width - i) * out.channels, Pixel::count);
        for (int row = 0; row < together; ++row) sums[row].store(to[row] + i * out.channels, room);
      }
    }
  }

  template <class F>
  void resize_columns(const ConstFloats& in, const Floats& out, AxisWeights::Tables tables) const {
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      const AxisWeights::Taps taps = tables.taps[y - corner()];
      const float *weights = &tables.weights[(y - corner()) * axis_.stride()], *top = in.row(corner() + taps.first);
      float* to = out.row(y);
      for_each_vector<F>(out.row_floats(), [&](std::size_t i, std::size_t n) {
        F sum;
        for (int k = 0; k < taps.count; ++k) sum = sum + F::load(top + k * in.row_stride + i, n) * weights[k];
        sum.store(to + i, n);
      });
    }
  }

  Wire image_;
  AxisWeights axis_;
  bool along_rows_;
  ImageInfo output_;
};

}  // namespace

Wire add_resizing(Expansion& node, const Wire& image, const AxisWindow& across, const AxisWindow& down, Filter filter) {
  const Wire rows = across.is_identity() ? image : node.add_area<ResizePass>(image, across, filter, true);
  return down.is_identity() ? rows : node.add_area<ResizePass>(rows, down, filter, false);
}

}  // namespace kiln::resample
