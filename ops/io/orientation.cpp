#include "ops/io/orientation.hpp"

#include "kernels/orient.hpp"
#include "ops/io/exif.hpp"

#include <algorithm>

namespace kiln::io {
namespace {

/// One of the eight ways to mirror and turn an image whose corner is the origin.
class Orient final : public AreaOp {
public:
  Orient(Wire stored, int orientation) : stored_(std::move(stored)), transposed_(orientation >= 5) {
    const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const Point along_x{from_right ? -1 : 1, 0}, along_y{0, from_bottom ? -1 : 1};
    corner_ = {from_right ? static_cast<int>(stored_.bounds().width - 1) : 0,
               from_bottom ? static_cast<int>(stored_.bounds().height - 1) : 0};
    across_ = transposed_ ? along_y : along_x;
    down_ = transposed_ ? along_x : along_y;
  }

  AreaLayout layout() const override {
    ImageInfo turned = stored_.info();
    turned.metadata.extra.erase(orientation_key);
    if (transposed_) {
      std::swap(turned.bounds.width, turned.bounds.height);
      if (auto& resolution = turned.metadata.resolution) std::swap((*resolution)[0], (*resolution)[1]);
      if (auto& spacing = turned.metadata.spacing) std::swap((*spacing)[0], (*spacing)[1]);
    }
    const Format& format = stored_.format();
    return {.inputs = {{stored_, format.working(format.light, format.alpha)}}, .outputs = {turned}};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    Region needed = enclosing(source_of(output.x, output.y), source_of(output.right() - 1, output.bottom() - 1));
    needed.z = output.z;
    needed.depth = output.depth;
    return needed;
  }

  void process(Job& job) const override {
    const auto& in = job.input();
    const auto& out = job.output();
    const std::ptrdiff_t step = across_[0] * in.channels + across_[1] * in.row_stride;
    for (auto y = out.region.y; y < out.region.bottom(); ++y) {
      const Region start = source_of(out.region.x, y);
      const float* from = in.at(start.x, start.y);
      float* to = out.row(y);
      for (int channel = 0; channel < out.channels; ++channel) {
        for (std::int64_t x = 0; x < out.region.width; ++x) to[x * out.channels + channel] = from[x * step + channel];
      }
    }
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region();
    const ClLaunch plain{
        .source = kernels::orient, .kernel = "orient", .items = {region.width, region.height, region.depth}};
    // A square group reads whole cache lines even when it walks down the columns.
    ClLaunch square = plain;
    square.group = {16, 16, 1};
    job.launch(job.suits(square, 0) ? square : plain, {corner_, across_, down_});
  }

private:
  using Point = std::array<int, 2>;

  Region source_of(std::int64_t x, std::int64_t y) const {
    return {.x = corner_[0] + x * across_[0] + y * down_[0],
            .y = corner_[1] + x * across_[1] + y * down_[1],
            .width = 1,
            .height = 1};
  }

  Wire stored_;
  bool transposed_;
  /// The stored pixel at the result's corner, and the steps to its neighbours in the result.
  Point corner_{}, across_{}, down_{};
};

}  // namespace

int orientation_of(const Metadata& metadata) {
  int orientation = 1;
  if (const auto given = metadata.extra.find(orientation_key); given != metadata.extra.end()) {
    orientation = std::stoi(given->second);
  } else if (metadata.exif) {
    orientation = exif_orientation(*metadata.exif);
  }
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

Wire upright(Expansion& node, const Wire& stored) {
  const int orientation = orientation_of(stored.metadata());
  return orientation == 1 ? stored : node.add_area<Orient>(stored, orientation);
}

}  // namespace kiln::io
