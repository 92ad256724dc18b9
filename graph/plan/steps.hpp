#pragma once

#include "graph/external_pixels.hpp"
#include "graph/plan/stream.hpp"

#include <kiln/engine/op.hpp>

#include <memory>
#include <optional>
#include <variant>
#include <vector>

namespace kiln {

/// One output of a step, or later of a stage.
struct Port {
  std::size_t owner = 0, output = 0;

  friend auto operator<=>(const Port&, const Port&) = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct Sink {
  Expansion::OpenWriter open;
  std::vector<ImageInfo> levels;
};

struct ExternalStep {
  ExternalPixels pixels;
  std::vector<SourceChange> changes;
};
struct ReadStep {
  std::shared_ptr<Stream> stream;
};
struct PointStep {
  /// Null for a copy.
  const Formula* formula = nullptr;
  std::vector<float> constants;
};
struct AreaStep {
  std::shared_ptr<const AreaOp> op;
  bool volumetric = false;
  double work = 1;
  std::size_t device_scratch_bytes = 0;
  /// For an op that only moves samples which a float cannot hold: the floats as which it is given their bits.
  std::optional<Format> moved_as;
};
struct WriteStep {
  std::shared_ptr<const Sink> sink;
  std::size_t level = 0;
};

struct StepInput {
  Port from;
  Format wanted;
  Edge edge = Edge::none;
};

struct StepOutput {
  Region bounds;
  Format format;
  /// The part that the render needs. Set by `find_regions`.
  Region region;
  /// Stands for its pixels in the cache, apart from changes to the caller's memory. 0 when they are not to be kept.
  std::uint64_t key = 0;

  double needed_bytes() const { return volume_of(region) * format.pixel_bytes(); }
};

/// What nodes expand into. A write step has an output too, which describes what it writes.
struct Step {
  std::variant<ExternalStep, ReadStep, PointStep, AreaStep, WriteStep> action;
  std::vector<StepInput> inputs;
  std::vector<StepOutput> outputs;
  /// The node of the graph that it came from.
  std::size_t node = 0;
  Pin pin = Pin::none;
  bool has_kernel = false;
  /// No file or image is upstream of it.
  bool generated = false;
  /// Its samples are more than copies of a source's.
  bool computed = false;
  /// Its alpha is still that of a source with `Metadata::alpha_is_guessed`.
  bool alpha_is_guessed = false;
  /// It is no part of its node's op, but only adapts the format for a writer or the caller.
  bool is_conversion = false;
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
};

/// Steps, each after its inputs, and those among them that the render is for.
struct Steps {
  std::vector<Step> all;
  std::vector<std::size_t> goals;
  std::shared_ptr<std::vector<InputFile>> input_files = std::make_shared<std::vector<InputFile>>();

  const StepOutput& output(Port port) const { return all[port.owner].outputs[port.output]; }
  /// Whether a step only moves samples.
  bool keeps_format(const Step& step) const {
    return step.is_copy() && output(step.inputs.front().from).format == step.outputs.front().format;
  }
};

struct WireAccess {
  static Wire wire(ImageInfo info, Port port) { return {std::move(info), port.owner, port.output}; }
  static Port port(const Wire& wire) { return {wire.step_, wire.output_}; }
};

}  // namespace kiln
