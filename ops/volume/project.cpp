#include "kernels/project.hpp"

#include "ops/volume/plane.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace kiln::volume {
namespace {

enum class Projection : std::uint8_t { max, min, mean, sum };

/// What the floats that a projection is given stand for.
enum class Samples : std::uint8_t { floats, bits_of_i32, bits_of_u32 };

/// A float cannot hold every 32-bit integer, so the greatest and the least of those are picked by their bits.
Samples samples_to_fold(const Format& format, Projection mode) {
  const bool picks = mode == Projection::max || mode == Projection::min;
  if (!picks || !format.is_data() || format.scale <= 0) return Samples::floats;
  if (format.type == SampleType::i32) return Samples::bits_of_i32;
  return format.type == SampleType::u32 ? Samples::bits_of_u32 : Samples::floats;
}

/// Shortens an axis by combining each group of neighbours into one voxel. A cascade of these holds only a few slices
/// at a time, whatever the depth, and rounds a long sum less than a single loop would.
class Fold : public AreaOp {
public:
  static constexpr std::int64_t group = 16;

  /// Every result is divided by `divisor`.
  Fold(Wire input, Axis axis, Projection mode, float divisor)
      : input_(std::move(input)),
        axis_(axis),
        mode_(mode),
        samples_(samples_to_fold(input_.format(), mode)),
        divisor_(divisor),
        all_(interval_of(input_.bounds(), axis)) {}

  AreaLayout layout() const override {
    const Format format = input_.format().working(Light::linear, Alpha::premultiplied);
    const Region bounds = with_interval(input_.bounds(), axis_, {all_.start, divide_up(all_.length, group)});
    const bool picks_bits = samples_ != Samples::floats;
    return {.inputs = {{input_, format}},
            .outputs = {{bounds, picks_bits ? input_.format() : format, input_.metadata()}},
            .volumetric = true,
            .work = static_cast<double>(std::min(group, all_.length)),
            .only_moves_samples = picks_bits};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    const Interval groups = interval_of(output, axis_);
    const std::int64_t start = all_.start + (groups.start - all_.start) * group;
    return with_interval(output, axis_, {start, std::min(groups.length * group, all_.end() - start)});
  }

  void process(Job& job) const override {
    if (samples_ == Samples::bits_of_i32) return pick<std::int32_t>(job);
    if (samples_ == Samples::bits_of_u32) return pick<std::uint32_t>(job);
    if (mode_ == Projection::max) return fold(job, [](float a, float b) { return b > a || std::isnan(a) ? b : a; });
    if (mode_ == Projection::min) return fold(job, [](float a, float b) { return b < a || std::isnan(a) ? b : a; });
    fold(job, std::plus<>{});
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region();
    job.launch({.source = kernels::project,
                .kernel = "project",
                .defines = {{"SAMPLES", static_cast<int>(samples_)}},
                .items = {region.width, region.height, region.depth}},
               {static_cast<int>(axis_), static_cast<int>(mode_), static_cast<int>(all_.start),
                static_cast<int>(all_.end()), static_cast<int>(group), divisor_});
  }

private:
  template <class Integer>
  void pick(Job& job) const {
    fold(job, [greatest = mode_ == Projection::max](float a, float b) {
      return (std::bit_cast<Integer>(b) > std::bit_cast<Integer>(a)) == greatest ? b : a;
    });
  }

  template <class Combine>
  void fold(Job& job, Combine combine) const {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    const std::ptrdiff_t stride =
        std::array<std::ptrdiff_t, 3>{in.channels, in.row_stride, in.slice_stride}.at(static_cast<std::size_t>(axis_));
    // Along y and z the samples of a whole row are folded side by side, and along x those of a pixel.
    const std::int64_t width = axis_ == Axis::x ? 1 : out.region.width, samples = width * out.channels;
    for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
        for (std::int64_t x = out.region.x; x < out.region.right(); x += width) {
          const Region source = needs(0, {x, y, z, width, 1, 1});
          const float* from = in.at(source.x, source.y, source.z);
          fold_samples(from, stride, interval_of(source, axis_).length,
                       {out.at(x, y, z), static_cast<std::size_t>(samples)}, combine);
        }
      }
    }
  }

  template <class Combine>
  void fold_samples(const float* from, std::ptrdiff_t stride, std::int64_t count, std::span<float> to,
                    Combine combine) const {
    if (to.size() == 1) {
      float folded = *from;
      for (std::int64_t k = 1; k < count; ++k) folded = combine(folded, from[k * stride]);
      to.front() = divisor_ == 1 ? folded : folded / divisor_;
      return;
    }
    std::copy_n(from, to.size(), to.begin());
    for (std::int64_t k = 1; k < count; ++k)
      std::transform(to.begin(), to.end(), from + k * stride, to.begin(), combine);
    if (divisor_ == 1) return;
    for (float& sample : to) sample /= divisor_;
  }

  Wire input_;
  Axis axis_;
  Projection mode_;
  Samples samples_;
  float divisor_;
  Interval all_;
};

struct Project {
  static constexpr OpInfo info{.name = "project", .summary = "Flattens a volume along an axis into a picture."};
  static constexpr Param params[]{
      {.name = "axis",
       .type = ParamType::choice,
       .initial = "z",
       .choices = axis_choices,
       .example = "y",
       .doc = "The axis to look along. The other two become x and y, in their order."},
      {.name = "mode",
       .type = ParamType::choice,
       .initial = "max",
       .choices = "max min mean sum",
       .example = "mean",
       .doc = "How the voxels along a line are combined, channel by channel. max and min pass over NaN."},
  };

  static Wire expand(Expansion& node) {
    Wire wire = node.input();
    if (wire.bounds().empty()) return wire;
    if (!wire.bounds().bounded()) throw Error("the input has no edges; crop it first");
    const auto axis = node.params().choice<Axis>("axis");
    const auto mode = node.params().choice<Projection>("mode");
    const auto length = static_cast<float>(interval_of(wire.bounds(), axis).length);
    for (bool last = false; !last;) {
      last = interval_of(wire.bounds(), axis).length <= Fold::group;
      wire = node.add_area<Fold>(wire, axis, mode, last && mode == Projection::mean ? length : 1.0f);
    }
    return as_picture(node, wire, axis);
  }
};

const RegisterOp<Project> project;

}  // namespace
}  // namespace kiln::volume
