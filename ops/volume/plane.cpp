#include "ops/volume/plane.hpp"

#include "kernels/plane.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <algorithm>

namespace kiln::volume {
namespace {

/// The axes of the volume that become the picture's x, y and z.
std::array<Axis, 3> axes_facing(Axis axis) {
  return {axis == Axis::x ? Axis::y : Axis::x, axis == Axis::z ? Axis::y : Axis::z, axis};
}

/// The map from a picture to the plane of the volume that it shows.
io::Affine to_plane(Axis axis, std::int64_t index) {
  io::Affine map{};
  for (std::size_t column = 0; column < 3; ++column) {
    map.at(4 * static_cast<std::size_t>(axes_facing(axis)[column]) + column) = 1;
  }
  map.at(4 * static_cast<std::size_t>(axis) + 3) = static_cast<double>(index);
  return map;
}

class Turn : public AreaOp {
public:
  Turn(Wire plane, Axis axis, const Warn& warn)
      : plane_(std::move(plane)), axis_(axis), index_(interval_of(plane_.bounds(), axis).start) {
    const Interval across = interval_of(plane_.bounds(), axes_facing(axis)[0]);
    const Interval down = interval_of(plane_.bounds(), axes_facing(axis)[1]);
    const Region bounds{across.start, down.start, 0, across.length, down.length};
    picture_ = {bounds, plane_.format(),
                transform::moved_metadata(plane_.info(), to_plane(axis, index_), bounds, warn)};
    picture_.metadata.layered = false;
  }

  AreaLayout layout() const override {
    const Format& format = plane_.format();
    return {.inputs = {{plane_, format.working(format.light, format.alpha)}},
            .outputs = {picture_},
            .volumetric = true,
            .only_moves_samples = true};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    if (axis_ == Axis::x) return {index_, output.x, output.y, 1, output.width, output.height};
    if (axis_ == Axis::y) return {output.x, index_, output.y, output.width, 1, output.height};
    return {output.x, output.y, index_, output.width, output.height, 1};
  }

  void process(Job& job) const override {
    const ConstFloats& in = job.input();
    const Floats& out = job.output();
    const std::ptrdiff_t across = axis_ == Axis::x ? in.row_stride : in.channels;
    const std::ptrdiff_t down = axis_ == Axis::z ? in.row_stride : in.slice_stride;
    for (std::int64_t y = 0; y < out.region.height; ++y) {
      float* to = out.row(out.region.y + y);
      for (std::int64_t x = 0; x < out.region.width; ++x) {
        to = std::copy_n(in.data + y * down + x * across, in.channels, to);
      }
    }
  }

  void cl_process(ClJob& job) const override {
    job.launch({.source = kernels::plane, .kernel = "turn", .items = {job.region().width, job.region().height, 1}},
               {static_cast<int>(axis_), static_cast<int>(index_)});
  }

private:
  Wire plane_;
  Axis axis_;
  std::int64_t index_;
  ImageInfo picture_;
};

}  // namespace

Wire as_picture(Expansion& node, const Wire& plane, Axis axis) { return node.add_area<Turn>(plane, axis, node.warn()); }

}  // namespace kiln::volume
