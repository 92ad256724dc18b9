#pragma once

#include "graph/plan/steps.hpp"

namespace kiln {

/// Appends the steps of one node, and checks what its op asks for.
class StepBuilder {
public:
  /// `key` is a hash of the node's op, parameters and inputs. If it is 0, none of the steps is cached.
  StepBuilder(Steps& steps, std::size_t node, Pin pin, std::uint64_t key = 0)
      : steps_(steps), node_(node), pin_(pin), key_(key) {}

  /// The cache key, which covers every step that was added so far.
  std::uint64_t key() const { return key_; }
  /// Mixes a value into the cache key of the steps that are added from here on.
  void depend_on(std::uint64_t version);

  Wire external(const DagNode& source);
  /// `files` are those that the node's parameters name.
  Wire read(std::function<std::unique_ptr<Reader>()> open, std::vector<std::filesystem::path> files);
  Wire point(const Formula& formula, PointLayout layout);
  Wire copy(const Wire& original, const Format& format, const Region& bounds);
  std::vector<Wire> area(std::shared_ptr<const AreaOp> op, bool has_kernel);
  Wire deferred_area(const ImageInfo& output, bool has_kernel, std::function<std::shared_ptr<const AreaOp>()> make);
  Wire reduce(const Reduction& reduction);
  Summary summarise(std::shared_ptr<const ReductionOp> op);
  Wire repeat(const Wire& start, std::int64_t most_rounds, const Expansion::Round& round);

  /// Throws Error unless all of an image can be computed, for an op that looks at the whole of it.
  void require_whole(const Wire& wire) const;

  /// The wire with `Metadata::computed` and `alpha_is_guessed` as the engine has tracked them, whatever an op has put
  /// there.
  Wire described(const Wire& wire) const;

  // These two add goals: one sends an image to a writer, and the other to the caller's memory.
  void write(const Wire& wire, const Format& format, const Region& region, Expansion::OpenWriter open);
  void deliver(const Wire& wire, const ExternalPixels& destination);

  // These two make a summary or an image the node's values. `open` is used only if they are a goal.
  void values(const Summary& table, bool is_goal, OpenTableWriter open);
  void values(const Wire& image, std::vector<std::string> column_names);

private:
  /// The inputs of an op that is written by hand.
  std::vector<StepInput> job_inputs(const std::vector<Reading>& images, const std::vector<Summary>& summaries,
                                    bool integers_as_bits);
  void append_values(ValuesStep values, const StepInput& input);
  StepInput input_for(const Reading& reading);
  /// An input whose samples are constants. `places` gets a zero for each, to hold its place.
  StepInput constants_input(const Wire& wire, std::vector<float>& places);
  /// The image as plain floats in the usual order of channels.
  Wire as_plain_floats(const Wire& wire);
  const Step& step_of(const StepInput& input) const { return steps_.all[input.from.owner]; }
  /// Adds the steps that must come before a conversion to `wanted`.
  Wire readable_as(const Wire& wire, const Format& wanted);
  /// Adds the part of a conversion that needs a colour profile's lookup tables, if there is such a part.
  Wire through_profiles(const Wire& wire, const Format& wanted);
  /// Adds a copy that is no part of the node's op: see `Step::is_conversion`.
  Wire adapt(const Wire& wire, const Format& format, const Region& bounds);
  Wire append_source(Step step, ImageInfo image);
  /// Sets the flags that a step takes from those that it reads.
  void inherit(Step& step) const;
  std::vector<Wire> append(Step step, std::vector<ImageInfo> outputs);

  Steps& steps_;
  std::size_t node_;
  Pin pin_;
  std::uint64_t key_;
};

/// An image and its smaller levels, each cut to a region. Throws Error unless that leaves something finite to compute.
std::vector<std::pair<Wire, Region>> levels_within(const Steps& steps, const Wire& wire, const Region& region);

}  // namespace kiln
