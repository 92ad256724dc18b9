#include "ops/texture/cube_layers.hpp"

#include "kernels/gather_layers.hpp"
#include "ops/io/stack.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <cstring>
#include <span>
#include <utility>

namespace kiln::texture {
namespace {

/// This is no formula, because a formula reads all of its inputs for every pixel.
class GatherLayers final : public AreaOp {
public:
  GatherLayers(std::vector<Wire> images, const std::vector<LayerSource>& layers, Metadata metadata)
      : images_(std::move(images)), metadata_(std::move(metadata)) {
    for (const auto& [image, slice] : layers) {
      const Region& bounds = images_[image].bounds();
      corners_.push_back({static_cast<int>(bounds.x), static_cast<int>(bounds.y), static_cast<int>(bounds.z + slice),
                          static_cast<int>(image)});
    }
  }

  AreaLayout layout() const override {
    const Format& format = images_.front().format();
    const std::int64_t side = images_.front().bounds().width;
    AreaLayout layout{.outputs = {{{0, 0, 0, side, side, std::ssize(corners_)}, format, metadata_}},
                      .volumetric = true,
                      .only_moves_samples = true};
    for (const Wire& image : images_) layout.inputs.push_back({image, format.working(format.light, format.alpha)});
    return layout;
  }

  Region needs(std::size_t input, const Region& output) const override {
    const Region layers =
        intersection(output, {output.x, output.y, 0, output.width, output.height, std::ssize(corners_)});
    Region needed;
    for (std::int64_t z = layers.z; z < layers.back() && !layers.empty(); ++z) {
      const Corner& from = corners_[z];
      if (std::cmp_equal(from.image, input))
        needed = enclosing(needed, {from.x + output.x, from.y + output.y, from.z, output.width, output.height, 1});
    }
    return needed;
  }

  void process(Job& job) const override {
    const Floats& out = job.output();
    for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
      const Corner& from = corners_[z];
      const ConstFloats& in = job.input(from.image);
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y)
        std::memcpy(out.row(y, z), in.row(from.y + y, from.z), out.row_floats() * sizeof(float));
    }
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region();
    job.launch({.source = kernels::gather_layers,
                .kernel = "gather_layers",
                .defines = {{"SOURCES", std::ssize(images_)}},
                .items = {region.width, region.height, region.depth}},
               {job.table(std::as_bytes(std::span{corners_}))});
  }

private:
  /// The first pixel of the slice that a layer copies. The kernel reads this as an int4.
  struct Corner {
    int x, y, z, image;
  };

  std::vector<Wire> images_;
  std::vector<Corner> corners_;
  Metadata metadata_;
};

}  // namespace

Wire add_cube_layers(Expansion& node, std::vector<Wire> images, const std::vector<LayerSource>& layers,
                     Metadata metadata) {
  metadata = transform::without_place(std::move(metadata));
  metadata.extra.erase(io::stack_files_key);
  metadata.layered = metadata.cube = true;
  metadata.paged = false;
  return node.add_area<GatherLayers>(std::move(images), layers, std::move(metadata));
}

}  // namespace kiln::texture
