// An image is packed into a bit mask, and cut into slabs that fit the memory. If there are several, a first pass labels
// each in turn and joins them at their seams. The second pass labels each slab again, and paints it.

#include "ops/label/components.hpp"

#include "ops/label/cpu_slab.hpp"
#include "ops/label/device_slab.hpp"
#include "ops/label/label_image.hpp"
#include "ops/label/seams.hpp"

#include <kiln/engine/interval.hpp>

#include <algorithm>

namespace kiln::label {
namespace {

/// The operations that a voxel of a typical mask costs in each pass.
constexpr double work_per_voxel = 8;

/// The most scratch memory that a slab takes for each word, on either device.
std::size_t slab_bytes_per_word(const Rule& rule) {
  // Each run has a parent and a value. Two more numbers cover the rows' counts and the set of roots that are kept.
  return sizeof(Word) + (2 * most_runs_per_word(rule.width) + 2) * sizeof(std::uint32_t);
}

/// The same for each word of one layer, while a slab's two faces are joined with the last face of the slab before.
std::size_t face_bytes_per_word(const Rule& rule) {
  constexpr std::size_t faces_with_copies = 5;
  return faces_with_copies * (sizeof(Word) + most_runs_per_word(rule.width) * sizeof(Piece));
}

/// How a bit mask is cut into slabs. Its layers are slices, or the rows of a picture.
class Slabs {
public:
  Slabs(const Expansion& node, const Region& mask, const Rule& rule) : mask_(mask), axis_(mask.depth > 1 ? 2 : 1) {
    // A larger slab would make a kernel run too long for a display's watchdog. Runs must have numbers of 32 bits.
    constexpr std::int64_t most_words = (1 << 27) / voxels_per_word, most_words_in_layer = 1 << 27;
    if (words_per_layer() > most_words_in_layer)
      throw Error("a slice of its input has over 2^32 voxels: crop it first");
    const std::int64_t scratch_per_voxel =
        divide_up(mask.width * static_cast<std::int64_t>(slab_bytes_per_word(rule)), rule.width);
    const std::int64_t rows = node.pixels_per_job(scratch_per_voxel + sizeof(float)) / rule.width;
    const std::int64_t thickest =
        std::max<std::int64_t>(std::min(rows * mask.width, most_words) / words_per_layer(), 1);
    const std::int64_t layers = axes_of(mask).at(axis_).length;
    thickness_ = divide_up(layers, divide_up(layers, thickest));
  }

  std::int64_t words_per_layer() const { return axis_ == 2 ? mask_.width * mask_.height : mask_.width; }
  /// The layers in each slab but the last.
  std::int64_t thickness() const { return thickness_; }
  bool are_several() const { return at(0) != mask_; }

  Region at(std::int64_t index) const {
    Axes slab = axes_of(mask_);
    slab.at(axis_) = {index * thickness_, thickness_};
    return intersection(region_of(slab), mask_);
  }

  /// The indices of the slabs that meet a part of the mask.
  Interval meeting(const Region& part) const {
    const Interval layers = axes_of(part).at(axis_);
    return Interval::between(layers.start / thickness_, layers.last() / thickness_ + 1);
  }

  /// The axes of a layer.
  std::array<bool, 3> uncut() const { return {true, axis_ == 2, false}; }

private:
  Region mask_;
  std::size_t axis_;
  std::int64_t thickness_ = 1;
};

class SeamAccumulator final : public Accumulator {
public:
  SeamAccumulator(const Rule& rule, std::int64_t words_per_layer)
      : rule_(rule), words_per_layer_(words_per_layer), seams_(rule) {}

  void process(Job& job) override { seams_.add(CpuSlab{job, job.region(), rule_}.outline(words_per_layer_)); }
  void cl_process(ClJob& job) override { seams_.add(DeviceSlab{job, job.region(), rule_}.outline(words_per_layer_)); }
  std::any finish() override { return std::move(seams_).finish(); }
  std::size_t bytes() const override { return seams_.bytes(); }

private:
  Rule rule_;
  std::int64_t words_per_layer_;
  Seams seams_;
};

/// The first pass. Its result is a SeamSummary.
class JoinSlabs final : public ReductionOp {
public:
  JoinSlabs(Wire mask, const Slabs& slabs, const Rule& rule) : mask_(std::move(mask)), slabs_(slabs), rule_(rule) {}

  ReductionLayout layout() const override {
    const Region slab = slabs_.at(0);
    const std::size_t scratch = slab_bytes_per_word(rule_) + face_bytes_per_word(rule_) / slabs_.thickness();
    return {.inputs = {{mask_, mask_.format(), Edge::clamp}},
            .work = work_per_voxel * voxels_per_word,
            .volumetric = true,
            .integers_as_bits = true,
            .in_order = true,
            .block = {slab.width, slab.height, slab.depth},
            .host_scratch_bytes = scratch,
            .device_scratch_bytes = scratch};
  }

  std::unique_ptr<Accumulator> start() const override {
    return std::make_unique<SeamAccumulator>(rule_, slabs_.words_per_layer());
  }

private:
  Wire mask_;
  Slabs slabs_;
  Rule rule_;
};

/// The second pass, or the only one.
class PaintSlabs final : public AreaOp {
public:
  PaintSlabs(Wire mask, const Slabs& slabs, std::vector<Summary> seams, const Rule& rule, Painting painting,
             ImageInfo output)
      : mask_(std::move(mask)),
        slabs_(slabs),
        seams_(std::move(seams)),
        rule_(rule),
        painting_(painting),
        output_(std::move(output)) {}

  AreaLayout layout() const override {
    const Region slab = slabs_.at(0);
    return {.inputs = {{mask_, mask_.format(), Edge::clamp}},
            .outputs = {output_},
            .volumetric = true,
            .work = work_per_voxel,
            .device_scratch_bytes = slab_bytes_per_word(rule_),
            .uncut = slabs_.uncut(),
            .block = {rule_.width, slab.height, slab.depth},
            .host_scratch_bytes = slab_bytes_per_word(rule_),
            .summaries = seams_,
            .integers_as_bits = true};
  }

  Region needs(std::size_t /*input*/, const Region& output) const override {
    const Interval slabs = slabs_.meeting(in_mask(output));
    return enclosing(slabs_.at(slabs.start), slabs_.at(slabs.last()));
  }

  void process(Job& job) const override {
    const Region layers = in_mask(job.region());
    const std::int64_t index = slabs_.meeting(layers).start;
    CpuSlab{job, slabs_.at(index), rule_}.paint(layers, numbering_of(index, job), painting_);
  }

  void cl_process(ClJob& job) const override {
    const Region layers = in_mask(job.region());
    const Interval slabs = slabs_.meeting(layers);
    for (std::int64_t index = slabs.start; index < slabs.end(); ++index) {
      DeviceSlab slab{job, slabs_.at(index), rule_};
      slab.paint(intersection(layers, slabs_.at(index)), output_.bounds, numbering_of(index, job), painting_);
    }
  }

private:
  /// The whole rows of the mask that hold a part of the output.
  Region in_mask(const Region& part) const {
    return {0, part.y - output_.bounds.y, part.z - output_.bounds.z, mask_.bounds().width, part.height, part.depth};
  }

  template <class AnyJob>
  Numbering numbering_of(std::int64_t slab, const AnyJob& job) const {
    return seams_.empty() ? Numbering{} : std::any_cast<const SeamSummary&>(job.summary()).numbering_of(slab);
  }

  Wire mask_;
  Slabs slabs_;
  /// It is empty if there is one slab.
  std::vector<Summary> seams_;
  Rule rule_;
  Painting painting_;
  ImageInfo output_;
};

ImageInfo painted_image(const Wire& image, Painting painting) {
  if (painting == Painting::labels) return labels_for(image.info());
  return {image.bounds(), {.colours = 1, .light = Light::data}, mask_metadata(image.metadata())};
}

}  // namespace

Wire add_components(Expansion& node, const Wire& image, Voxels voxels, Rule rule, Painting painting) {
  const Region& bounds = image.bounds();
  const ImageInfo output = painted_image(image, painting);
  if (bounds.empty()) return node.add_copy(image, output.format, bounds).with_metadata(output.metadata);
  if (!bounds.bounded()) throw Error("its input is unbounded: crop it first");
  rule.width = static_cast<std::int32_t>(bounds.width);
  rule.height = static_cast<std::int32_t>(bounds.height);
  rule.depth = static_cast<std::int32_t>(bounds.depth);

  const Wire mask = add_bit_mask(node, image, voxels);
  const Slabs slabs{node, mask.bounds(), rule};
  std::vector<Summary> seams;
  if (slabs.are_several()) seams.push_back(node.add_summary(std::make_shared<JoinSlabs>(mask, slabs, rule)));
  return node.add_area<PaintSlabs>(mask, slabs, std::move(seams), rule, painting, output);
}

}  // namespace kiln::label
