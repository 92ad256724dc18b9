#include "ops/resample/resize_pass.hpp"

#include "kernels/resize.hpp"

#include <kiln/engine/vectorised.hpp>

#include <algorithm>

namespace kiln::resample {
namespace {

/// One output of each of several lines. `load(line, k)` gives the pixels under tap k.
template <class F, int Lines, class Load>
std::array<F, Lines> filter_lines(const AxisWeights::Taps& taps, const float* weights, const Load& load) {
  std::array<F, Lines> sums, least, most;
  const auto add_taps = [&](int start, int end) {
    for (int k = start; k < end; ++k) {
      for (int line = 0; line < Lines; ++line) sums[line] += load(line, k) * weights[k];
    }
  };
  if (taps.lobe_start == taps.lobe_end) {
    add_taps(0, taps.count);
    return sums;
  }

  add_taps(0, taps.lobe_start);
  for (int line = 0; line < Lines; ++line) least[line] = most[line] = load(line, taps.lobe_start);
  for (int k = taps.lobe_start; k < taps.lobe_end; ++k) {
    for (int line = 0; line < Lines; ++line) {
      const F value = load(line, k);
      sums[line] += value * weights[k];
      least[line] = min(least[line], value);
      most[line] = max(most[line], value);
    }
  }
  add_taps(taps.lobe_end, taps.count);
  for (int line = 0; line < Lines; ++line) sums[line] = clamp(sums[line], least[line], most[line]);
  return sums;
}

class ResizePass final : public AreaOp {
public:
  ResizePass(Wire image, const AxisWindow& window, Filter filter, bool along_rows)
      : image_(std::move(image)),
        axis_(window, filter),
        along_rows_(along_rows),
        nearest_(filter == Filter::nearest),
        output_(image_.info()) {
    (along_rows ? output_.bounds.width : output_.bounds.height) = window.outputs;
    // The nearest pixel is not mixed with others, so it keeps its samples.
    if (!nearest_) output_.format = output_.format.working(Light::linear, Alpha::premultiplied);
  }

  AreaLayout layout() const override {
    const Format& format = output_.format;
    return {.inputs = {{image_, format.working(format.light, format.alpha)}},
            .outputs = {output_},
            .work = static_cast<double>(axis_.stride()),
            .only_moves_samples = nearest_};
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
    if (nearest_) return copy_nearest(in, out, tables);
    vectorised(job.simd(), [&]<class F>() {
      if (along_rows_) return resize_rows(in, out, tables);
      resize_columns<F>(in, out, tables);
    });
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region();
    const auto [taps, weights] = axis_.whole_tables();
    job.launch({.source = kernels::resize,
                .kernel = "resize",
                .defines = {{"NEAREST", nearest_ ? 1 : 0}},
                .items = {region.width, region.height, region.depth}},
               {job.table(std::as_bytes(taps)), job.table(std::as_bytes(weights)), axis_.stride(),
                static_cast<int>(corner()), along_rows_ ? 1 : 0});
  }

private:
  /// Along a row the CPU reads four floats at each pixel, however many channels it has.
  using Pixel = Lanes<4>;

  std::int64_t corner() const { return along_rows_ ? output_.bounds.x : output_.bounds.y; }

  void copy_nearest(const ConstFloats& in, const Floats& out, AxisWeights::Tables tables) const {
    const auto nearest_to = [&](std::int64_t at) { return corner() + tables.taps[at - corner()].first; };
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      if (!along_rows_) {
        std::copy_n(in.row(nearest_to(y)), out.row_floats(), out.row(y));
        continue;
      }
      const float* from = in.row(y);
      float* to = out.row(y);
      for (std::int64_t i = 0; i < out.region.width; ++i) {
        const std::size_t room = std::min<std::size_t>((out.region.width - i) * out.channels, Pixel::count);
        Pixel::load(from + (nearest_to(out.region.x + i) - in.region.x) * in.channels)
            .store(to + i * out.channels, room);
      }
    }
  }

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
        const AxisWeights::Taps taps = tables.taps[out.region.x + i - corner()];
        const float* weights = &tables.weights[(out.region.x + i - corner()) * axis_.stride()];
        const std::int64_t start = (corner() + taps.first - in.region.x) * in.channels;
        const std::array sums = filter_lines<Pixel, together>(
            taps, weights, [&](int row, std::int64_t k) { return Pixel::load(from[row] + start + k * in.channels); });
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
        const auto load = [&](int /*line*/, int k) { return F::load(top + k * in.row_stride + i, n); };
        filter_lines<F, 1>(taps, weights, load).front().store(to + i, n);
      });
    }
  }

  Wire image_;
  AxisWeights axis_;
  bool along_rows_, nearest_;
  ImageInfo output_;
};

}  // namespace

Wire add_resizing(Expansion& node, const Wire& image, const AxisWindow& across, const AxisWindow& down, Filter filter) {
  const Wire rows = across.is_identity() ? image : node.add_area<ResizePass>(image, across, filter, true);
  return down.is_identity() ? rows : node.add_area<ResizePass>(rows, down, filter, false);
}

}  // namespace kiln::resample
