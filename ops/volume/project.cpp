#include "kernels/project.hpp"

#include "engine/divide_up.hpp"
#include "ops/volume/plane.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::volume {
namespace {

enum class Projection : std::uint8_t { max, min, mean, sum };

/// Shortens an axis by combining each group of neighbours into one voxel. A cascade of these holds only a few slices
/// at a time, whatever the depth, and rounds a long sum less than a single loop would.
class Fold : public AreaOp {
public:
  static constexpr std::int64_t group = 16;

  /// Every result is divided by `divisor`.
  Fold(Wire input, Axis axis, Projection mode, float divisor)
      : input_(std::move(input)), axis_(axis), mode_(mode), divisor_(divisor), all_(extent_of(input_.bounds(), axis)) {}

  AreaLayout layout() const override {
    const Format format = input_.format().working(Light::linear, Alpha::premultiplied);
    const Region bounds = with_extent(input_.bounds(), axis_, {all_.start, divide_up(all_.size, group)});
    return {.inputs = {{input_, format}},
            .outputs = {{bounds, format, input_.metadata()}},
            .volumetric = true,
            .work = static_cast<double>(std::min(group, all_.size))};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    const Extent groups = extent_of(output, axis_);
    const std::int64_t start = all_.start + (groups.start - all_.start) * group;
    return with_extent(output, axis_, {start, std::min(groups.size * group, all_.end() - start)});
  }

  void process(Job& job) const override {
    if (mode_ == Projection::max) return fold(job, [](float a, float b) { return b > a || std::isnan(a) ? b : a; });
    if (mode_ == Projection::min) return fold(job, [](float a, float b) { return b < a || std::isnan(a) ? b : a; });
    fold(job, std::plus<>{});
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region();
    job.launch({.source = kernels::project, .kernel = "project", .items = {region.width, region.height, region.depth}},
               {static_cast<int>(axis_), static_cast<int>(mode_), static_cast<int>(all_.start),
                static_cast<int>(all_.end()), static_cast<int>(group), divisor_});
  }

private:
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
          fold_samples(from, stride, extent_of(source, axis_).size,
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
      to.front() = folded / divisor_;
      return;
    }
    std::copy_n(from, to.size(), to.begin());
    for (std::int64_t k = 1; k < count; ++k)
      std::transform(to.begin(), to.end(), from + k * stride, to.begin(), combine);
    for (float& sample : to) sample /= divisor_;
  }

  Wire input_;
  Axis axis_;
  Projection mode_;
  float divisor_;
  Extent all_;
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
    const auto length = static_cast<float>(extent_of(wire.bounds(), axis).size);
    for (bool last = false; !last;) {
      last = extent_of(wire.bounds(), axis).size <= Fold::group;
      wire = node.add_area<Fold>(wire, axis, mode, last && mode == Projection::mean ? length : 1.0f);
    }
    return as_picture(node, wire, axis);
  }
};

const RegisterOp<Project> project;

}  // namespace
}  // namespace kiln::volume
