#pragma once

#include "graph/dag.hpp"
#include "graph/plan/file_version.hpp"
#include "graph/plan/steps.hpp"

namespace kiln {

/// The files that a render reads, as they were when it began.
class WatchedFiles {
public:
  /// Why a node reads a file: a parameter names it (`named`), it matches a pattern (`slice`), or another file refers to
  /// it (`companion`).
  enum class Role : std::uint8_t { named, slice, companion };

  /// One file, and the node that reads it.
  struct Entry {
    FileStamp stamp;
    std::size_t node = 0;
    Role role = Role::named;
  };

  WatchedFiles() = default;
  /// Starts with the files that are named by the nodes on which the results depend. Call it before any of them is
  /// opened, so that no change is missed.
  WatchedFiles(const Dag& dag, std::span<const std::size_t> results);

  /// Adds the slices and companions that the readers have found.
  void add_other_files(const Steps& steps);

  const std::vector<Entry>& entries() const { return entries_; }

  /// Throws Error if a file has changed, since the pixels might then be partly the old and partly the new.
  void require_unchanged(const Dag& dag) const;

private:
  std::vector<Entry> entries_;
};

}  // namespace kiln
