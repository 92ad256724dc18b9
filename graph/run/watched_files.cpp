#include "graph/run/watched_files.hpp"

#include "graph/node_error.hpp"

#include <fmt/format.h>

#include <unordered_set>

namespace kiln {

WatchedFiles::WatchedFiles(const Dag& dag, std::span<const std::size_t> results) {
  for (const std::size_t node : evaluation_order(dag, results)) {
    if (is_save(dag.nodes[node])) continue;
    for (const auto& file : files_named_by(dag.nodes[node].params)) {
      if (FileStamp stamp{file}; stamp.was_regular_file()) entries_.push_back({std::move(stamp), node});
    }
  }
}

void WatchedFiles::add_other_files(const Steps& steps) {
  std::unordered_set<std::size_t> names_a_file;
  for (const Entry& entry : entries_) names_a_file.insert(entry.node);
  for (const Step& step : steps.all) {
    const auto* read = step.as<ReadStep>();
    if (read == nullptr) continue;
    const Role role = names_a_file.contains(step.node) ? Role::companion : Role::slice;
    for (const FileStamp& stamp : read->stream->other_stamps()) entries_.push_back({stamp, step.node, role});
  }
}

void WatchedFiles::require_unchanged(const Dag& dag) const {
  for (const Entry& entry : entries_) {
    if (!entry.stamp.content_has_changed()) continue;
    throw NodeError(fmt::format("{}: {}: the file changed while it was being read; run again",
                                dag.nodes[entry.node].label(), entry.stamp.file().string()));
  }
}

}  // namespace kiln
