#pragma once

#include "engine/compute/reduction_computations.hpp"
#include "engine/compute/summary_computations.hpp"
#include "graph/external_pixels.hpp"
#include "graph/plan/stream.hpp"

#include <kiln/engine/op.hpp>

#include <functional>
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
/// Runs an AreaOp. Its inputs are the op's images, and then its summaries.
struct AreaStep {
  std::shared_ptr<const AreaOp> op;
  JobLayout jobs;
  /// For each output, whether the op writes the bits of its samples: see `StepInput::as_bits`.
  std::vector<bool> writes_bits;
  /// Set in place of `op` until another step reads this one: see `add_deferred`.
  std::function<std::shared_ptr<const AreaOp>()> make{};
};
/// Folds an image into a small one. Its inputs are the values and then the bins, as far as it has them.
struct ReduceStep {
  ReductionShape shape;
};
/// Runs a ReductionOp, whose inputs are like an AreaStep's. Its output is the summary.
struct SummaryStep {
  SummaryShape shape;
};
/// Turns its input, a summary or a small image, into the values of its node.
struct ValuesStep {
  /// For an image, the name of each channel's column.
  std::vector<std::string> column_names;
  /// Null unless the values are written somewhere.
  std::shared_ptr<const OpenTableWriter> open;
  /// False if the node has added other values after these.
  bool is_reported = true;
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
  /// Whether the op is given the bits of samples that a float cannot hold, in the memory of floats.
  bool as_bits = false;
  bool is_summary = false;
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
  /// Whether it is a summary or an accumulator, and no image. Such an object is on the host, whichever side uses it.
  bool is_object = false;

  double needed_bytes() const { return volume_of(region) * format.pixel_bytes(); }
};

/// One operation on whole images. A node of the graph expands into any number of steps. A step that writes, or that
/// makes values, has an output too, which describes what it reads.
struct Step {
  std::variant<ExternalStep, ReadStep, PointStep, AreaStep, ReduceStep, SummaryStep, RepeatStep, StateStep, WriteStep,
               ValuesStep>
      action;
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
  /// True for a conversion that the engine has added, as for a writer or the caller, or into values. It is no part of
  /// its node's op.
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
  /// The sweep in which it runs: see `number_sweeps`. Set by `order_reductions`.
  std::size_t sweep = 0;
  /// Whether its result waits on the host for later sweeps, because the device has no room. Set by `order_reductions`.
  bool waits_on_host = false;

  template <class Action>
  const Action* as() const {
    return std::get_if<Action>(&action);
  }
  bool is_copy() const { return as<PointStep>() != nullptr && as<PointStep>()->formula == nullptr; }
  bool is_reduction() const { return as<ReduceStep>() != nullptr || as<SummaryStep>() != nullptr; }
  /// Null unless it runs an op that is written by hand.
  const JobLayout* jobs() const;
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

/// Gives the planner access to the private part of a Wire or a Summary, which is the port that it names.
struct WireAccess {
  static Wire wire(ImageInfo info, Port port) { return {std::move(info), port.owner, port.output}; }
  static Port port(const Wire& wire) { return {wire.step_, wire.output_}; }
  static Summary summary(std::size_t step) { return Summary{step}; }
  static Port port(const Summary& summary) { return {summary.step_, 0}; }
  static bool has_recipe(const Wire& wire) { return wire.recipe_.has_value(); }
};

}  // namespace kiln
