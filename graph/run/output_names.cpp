#include "graph/run/output_names.hpp"

#include "graph/node_error.hpp"

#include <fmt/format.h>
#include <kiln/support/file_identity.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/name_pattern.hpp>
#include <kiln/support/pending_file.hpp>

#include <algorithm>
#include <set>
#include <unordered_map>

namespace kiln {
namespace {

/// The files that one path of a save node stands for.
struct OutputSet {
  const DagNode* node = nullptr;
  NamePattern pattern;
  /// The level and slice of each file. A number that is not in the name is 0.
  std::set<std::pair<std::int64_t, std::int64_t>> numbers{};
  /// Whether only some slices of the volume are written. Files for the other slices may then exist.
  bool is_part = false;
};

void add_level(OutputSet& set, std::size_t level, const Region& bounds) {
  constexpr std::int64_t most_files = 1 << 20;
  const std::int64_t numbered_level = set.pattern.has("level") ? static_cast<std::int64_t>(level) : 0;
  if (!set.pattern.has("z")) {
    set.numbers.emplace(numbered_level, 0);
    return;
  }
  if (bounds.depth > most_files) {
    throw Error(fmt::format("it would write {} files, and the limit is {}", bounds.depth, most_files));
  }
  for (std::int64_t z = bounds.z; z < bounds.back(); ++z) set.numbers.emplace(numbered_level, z);
}

std::vector<OutputSet> output_sets(const Dag& dag, const Description& description) {
  std::map<std::size_t, std::vector<const Step*>> writes_of_node;
  for (const std::size_t goal : description.steps.goals) {
    const Step& step = description.steps.all[goal];
    const auto* values = step.as<ValuesStep>();
    if (step.as<WriteStep>() != nullptr || (values != nullptr && values->open))
      writes_of_node[step.node].push_back(&step);
  }
  std::vector<OutputSet> sets;
  for (const auto& [node, writes] : writes_of_node) {
    const Region &whole = description.nodes.at(node).result.bounds(), &written = writes.front()->outputs.front().bounds;
    for (const auto& path : files_named_by(dag.nodes[node].params)) {
      OutputSet set{.node = &dag.nodes[node], .pattern = NamePattern{path}};
      set.is_part = set.pattern.has("z") && written.depth < whole.depth;
      for (const Step* write : writes) {
        const std::size_t level = write->as<WriteStep>() != nullptr ? write->as<WriteStep>()->level : 0;
        on_behalf_of(*set.node, [&] { add_level(set, level, write->outputs.front().bounds); });
      }
      sets.push_back(std::move(set));
    }
  }
  return sets;
}

void refuse_shared_stream(const Dag& dag, const Description& description) {
  const DagNode* writer = nullptr;
  for (const std::size_t goal : description.steps.goals) {
    const DagNode& node = dag.nodes[description.steps.all[goal].node];
    const auto is_stream = [&](const Param& param) {
      return param.type == ParamType::path && node.params.has(param.name) &&
             is_standard_stream(node.params.text(param.name));
    };
    if (&node == writer || std::ranges::none_of(node.params.declared(), is_stream)) continue;
    if (writer != nullptr) {
      throw Error(fmt::format("{}: standard output is also written by {}", node.label(), writer->label()));
    }
    writer = &node;
  }
}

/// Keeps a list of the files that are to be written, and refuses any that must not be.
class OutputClaims {
public:
  OutputClaims(const WatchedFiles& inputs, const Sandbox& sandbox) : sandbox_(sandbox) {
    for (const auto& input : inputs.entries()) inputs_.emplace(file_identity(input.stamp.file()), &input);
  }

  void claim(const OutputSet& set) {
    for (const auto& [level, z] : set.numbers) {
      const std::filesystem::path file = set.pattern.name(level, z);
      sandbox_.check(file);
      try {
        claim(set, file);
      } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", file.string(), error.what()));
      }
    }
  }

  /// Throws Error if existing files continue the numbering of a set. kiln cannot know whose they are, so it deletes
  /// none. It probes for each name rather than list the folder, so that a batch does not slow down as its folder fills.
  void refuse_leftovers(const OutputSet& set) const {
    if (set.is_part) return;
    std::vector<std::string> leftovers;
    const auto probe = [&](std::pair<std::int64_t, std::int64_t> number, std::int64_t level_step, std::int64_t z_step) {
      for (std::int64_t gap = 0; gap < numbering_gap; ++gap) {
        const auto file = set.pattern.name(number.first += level_step, number.second += z_step);
        std::error_code missing;
        if (!is_regular_file(file, missing) || writers_.contains(file_identity(file))) continue;
        sandbox_.check(file);
        leftovers.push_back(file);
        gap = -1;
      }
    };
    for (auto number = set.numbers.begin(); number != set.numbers.end() && set.pattern.has("z"); ++number) {
      const auto next = std::next(number);
      if (next == set.numbers.end() || next->first != number->first) probe(*number, 0, 1);
    }
    if (set.pattern.has("level")) probe({set.numbers.rbegin()->first, 0}, 1, 0);
    if (leftovers.empty()) return;
    throw Error(fmt::format(
        "{} would be left beside the new files, and later load as part of them; move or delete what is old, or choose "
        "another name{}",
        leftovers.size() == 1 ? leftovers.front() : leftovers.front() + " to " + leftovers.back(),
        set.pattern.has("z") ? ". To write only some slices again, pick them with --roi" : ""));
  }

private:
  void claim(const OutputSet& set, const std::filesystem::path& file) {
    const std::string identity = file_identity(file);
    if (const auto [first, is_first] = writers_.emplace(identity, set.node); !is_first) {
      throw Error(first->second == set.node ? "two of its slices or levels would be written to this one file"
                                            : "it is also written by " + first->second->label());
    }
    require_replaceable(file);
    const auto input = inputs_.find(identity);
    if (input == inputs_.end()) return;
    if (input->second->role == WatchedFiles::Role::companion) {
      throw Error("the input refers to this file and needs it; choose another name");
    }
    if (input->second->role == WatchedFiles::Role::named && set.numbers.size() > 1) {
      throw Error("it is an input, and one of the numbered files would replace it; choose another name");
    }
  }

  const Sandbox& sandbox_;
  /// The keys of both are from `file_identity`.
  std::unordered_map<std::string, const WatchedFiles::Entry*> inputs_;
  std::unordered_map<std::string, const DagNode*> writers_;
};

}  // namespace

void check_output_names(const Dag& dag, const Description& description, const WatchedFiles& inputs,
                        const Sandbox& sandbox) {
  refuse_shared_stream(dag, description);
  const std::vector<OutputSet> sets = output_sets(dag, description);
  if (sets.empty()) return;
  OutputClaims claims{inputs, sandbox};
  for (const OutputSet& set : sets) on_behalf_of(*set.node, [&] { claims.claim(set); });
  for (const OutputSet& set : sets) on_behalf_of(*set.node, [&] { claims.refuse_leftovers(set); });
}

}  // namespace kiln
