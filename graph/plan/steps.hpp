#pragma once

#include "engine/compute/reduction_computations.hpp"
#include "graph/external_pixels.hpp"
#include "graph/plan/stream.hpp"

#include <kiln/engine/op.hpp>

#include <memory>
#include <optional>
#include <variant>
#include <vector>

namespace kiln {

/// Names one output of a step or, after fusion, of a stage. `owner` is the index of that step or stage.
struct Port {
  std::size_t owner = 0, output = 0;

  friend auto operator<=>(const Port&, const Port&) = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

/// A writer that is not open yet, and the images that it will receive: one for each mip level.
struct Sink {
  Expansion::OpenWriter open;
  std::vector<ImageInfo> levels;
};

/// Supplies pixels that the caller holds in memory.
struct ExternalStep {
  ExternalPixels pixels;
  std::vector<SourceChange> changes;
};
/// Reads an image from a stream.
struct ReadStep {
  std::shared_ptr<Stream> stream;
};
/// Applies a formula to each pixel, or copies pixels into other bounds or another format.
struct PointStep {
  /// Null for a copy.
  const Formula* formula = nullptr;
  std::vector<float> constants;
};
/// Runs an AreaOp. The plain fields are those of its `AreaLayout`.
struct AreaStep {
  std::shared_ptr<const AreaOp> op;
  bool volumetric = false;
  double work = 1;
  std::size_t device_scratch_bytes = 0;
  /// Set for an op that only moves samples which a float cannot hold. The op is given their bits in this float format.
  std::optional<Format> moved_as;
  std::size_t host_scratch_bytes = 0;
  Extent block{};
};
/// Folds an image into a small one. Its inputs are the values and then the bins, as far as it has them.
struct ReduceStep {
  ReductionShape shape;
  /// Reductions with the same number go over their images together, after those with lower numbers. Set by
  /// `order_reductions`.
  std::size_t sweep = 0;
};
struct Steps;
/// Runs some steps, called a round, again and again on an image, called the state, until they no longer change it. Its
/// first input is the state to start from, and the rest are the other images that the round reads.
struct RepeatStep {
  /// It starts with an ExternalStep for each input, and ends with the step whose destination is the next state.
  std::shared_ptr<const Steps> round;
  std::int64_t most_rounds = 0;

  /// The region of an input that a round reads.
  Region needs(std::size_t input) const;
};
/// Stands for the state of a repeat while an op adds the steps of its round. It never runs.
struct StateStep {};
/// Sends one mip level to a sink.
struct WriteStep {
  std::shared_ptr<const Sink> sink;
  std::size_t level = 0;
};

/// An image that a step reads, the format in which it wants it, and what lies outside its bounds.
struct StepInput {
  Port from;
  Format wanted;
  Edge edge = Edge::none;
  /// Set if a point step reads all its samples as constants: the index of the first in `PointStep::constants`.
  std::optional<std::size_t> first_constant;
};

/// An image that a step makes.
struct StepOutput {
  Region bounds;
  Format format;
  /// The part that the render needs. Set by `find_regions`.
  Region region;
  /// Identifies its pixels in the cache, apart from changes to the caller's memory. It is 0 if they are not to be
  /// cached.
  std::uint64_t key = 0;

  double needed_bytes() const { return volume_of(region) * format.pixel_bytes(); }
};

/// One operation on whole images. A node of the graph expands into any number of steps. A write step has an output too,
/// which describes what it writes.
struct Step {
  std::variant<ExternalStep, ReadStep, PointStep, AreaStep, ReduceStep, RepeatStep, StateStep, WriteStep> action;
  std::vector<StepInput> inputs;
  std::vector<StepOutput> outputs;
  /// The node of the graph that it came from.
  std::size_t node = 0;
  Pin pin = Pin::none;
  bool has_kernel = false;
  /// True if no file or image is upstream of it.
  bool generated = false;
  /// True if its samples are not just copies of a source's.
  bool computed = false;
  /// True if its alpha is still that of a source with `Metadata::alpha_is_guessed`.
  bool alpha_is_guessed = false;
  /// True for a format conversion that the engine has added, as for a writer or the caller. It is no part of its node's
  /// op.
  bool is_conversion = false;
  /// The axes along which its first output is computed whole, or not at all.
  std::array<bool, 3> uncut{};
  /// True if a source upstream of it is held in parts, some of which are missing.
  bool reads_gaps = false;
  /// It is `outside` unless the step depends on the state of a repeat. It is then `open` while the op adds the steps
  /// of that round, and `closed` afterwards, when no new step may read it.
  enum class Round : std::uint8_t { outside, open, closed } round = Round::outside;
  /// Where its output must go, when it is a result.
  std::optional<ExternalPixels> destination;
  /// Set by `place`.
  bool on_device = false;

  template <class Action>
  const Action* as() const {
    return std::get_if<Action>(&action);
  }
  bool is_copy() const { return as<PointStep>() != nullptr && as<PointStep>()->formula == nullptr; }
  bool is_needed() const { return !outputs.front().region.empty(); }
  /// The region of an input with these bounds that a part of the first output depends on. It may reach outside them.
  Region needs(std::size_t input, const Region& part, const Region& input_bounds) const;
};

/// All the steps of a render, each after its inputs. The goals are the indices of those that write or deliver a result.
struct Steps {
  std::vector<Step> all;
  std::vector<std::size_t> goals;
  /// See `Expansion::input_files`.
  std::shared_ptr<std::vector<InputFile>> input_files = std::make_shared<std::vector<InputFile>>();

  const StepOutput& output(Port port) const { return all[port.owner].outputs[port.output]; }
  /// Whether a step is a copy that converts nothing.
  bool keeps_format(const Step& step) const {
    return step.is_copy() && output(step.inputs.front().from).format == step.outputs.front().format;
  }
};

/// Gives the planner access to the private part of a Wire, which is the port that it names.
struct WireAccess {
  static Wire wire(ImageInfo info, Port port) { return {std::move(info), port.owner, port.output}; }
  static Port port(const Wire& wire) { return {wire.step_, wire.output_}; }
  static bool has_recipe(const Wire& wire) { return wire.recipe_.has_value(); }
};

}  // namespace kiln
