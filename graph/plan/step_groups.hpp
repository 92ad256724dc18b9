#pragma once

#include "graph/plan/steps.hpp"

#include <map>

namespace kiln {

/// Decides which of the needed steps share a stage. Point steps join the point steps that read them, and an area step
/// takes in the conversion or the group of point steps that follows it.
class StepGroups {
public:
  /// Steps that run as one. Only the last step's output is stored.
  struct Group {
    /// In order. If there are several, all are point steps.
    std::vector<std::size_t> steps;
    /// The images that they read from outside, each in the format that is wanted of it.
    std::vector<std::pair<Port, Format>> images;
    /// The arithmetic of one call of each formula.
    double operations = 0;
    /// An area step that stores its output through these steps, and so has no group of its own.
    std::optional<std::size_t> area;
  };

  StepGroups(const Steps& steps, bool caches_tiles);

  /// By their last steps, so that each comes after those that it reads.
  const std::map<std::size_t, Group>& groups() const { return groups_; }

  /// A copy step that an area step can take in, by storing this output as the copy would. The copy must take the whole
  /// output, and may change the format only if it is the only reader.
  std::optional<std::size_t> foldable_copy(Port port) const;

private:
  void form_groups();
  void join_group(std::size_t index);
  bool fuses_into_readers(std::size_t index) const;
  bool is_read_only_by_group(Port port, std::size_t last) const;
  bool can_absorb(const Step& reader) const;
  bool mark_groups_with_too_many_images();
  std::optional<std::size_t> area_before(std::size_t last, const Group& group) const;

  const Steps& steps_;
  bool caches_tiles_;
  std::map<Port, std::vector<std::size_t>> readers_;
  /// For each step, whether a formula reads its output as constants.
  std::vector<bool> is_read_as_constants_;
  /// For each step, whether its group read too many images at the first try. The second try limits such groups.
  std::vector<bool> is_limited_;
  /// For each step, the last step of its group.
  std::vector<std::size_t> last_of_group_;
  std::map<std::size_t, Group> groups_;
};

}  // namespace kiln
