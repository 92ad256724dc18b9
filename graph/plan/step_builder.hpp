#pragma once

#include "graph/plan/steps.hpp"

namespace kiln {

/// Appends the steps of one node, and checks what its op asks for.
class StepBuilder {
public:
  /// `key` stands for the node's op, parameters and inputs.
  StepBuilder(Steps& steps, std::size_t node, Pin pin, std::uint64_t key = 0)
      : steps_(steps), node_(node), pin_(pin), key_(key) {}

  /// Stands for all that was added so far.
  std::uint64_t key() const { return key_; }
  /// Makes the steps from here on depend on something more.
  void depend_on(std::uint64_t version);

  Wire given(const DagNode& source);
  Wire read(std::function<std::unique_ptr<Reader>()> open);
  Wire point(const Formula& formula, PointLayout layout);
  Wire copy(const Wire& original, const Format& format, const Region& bounds);
  std::vector<Wire> area(std::shared_ptr<const AreaOp> op, bool has_kernel);

  // These two add goals.
  void write(const Wire& wire, const Format& format, const Region& region, Expansion::OpenWriter open);
  void deliver(const Wire& wire, const GivenPixels& destination);

private:
  StepInput input_for(const Reading& reading);
  /// Adds whatever part of the way to a format needs a colour profile's tables.
  Wire through_profiles(const Wire& wire, const Format& wanted);
  Wire adapt(const Wire& wire, const Format& format, const Region& bounds);
  std::vector<Wire> append(Step step, std::vector<ImageInfo> outputs);

  Steps& steps_;
  std::size_t node_;
  Pin pin_;
  std::uint64_t key_;
};

/// An image and its smaller levels, each cut to a region. Throws Error unless that leaves something finite to compute.
std::vector<std::pair<Wire, Region>> levels_within(const Wire& wire, const Region& region);

}  // namespace kiln
