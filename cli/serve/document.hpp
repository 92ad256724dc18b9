#pragma once

#include "cli/call.hpp"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace kiln::cli::serve {

/// The command line's graph at one moment. It is kept as text, from which each request reads a copy of its own to edit.
struct Snapshot {
  std::int64_t version = 0;
  std::string title, xml;
  /// The ids that the user gave, as opposed to those that the text needs.
  std::set<std::string> ids;
  /// Why the file can no longer be read. The rest is then the last graph that could.
  std::string error;
};

/// Follows the graph file, and the files that its nodes read. It may be used from many threads.
class Document {
public:
  /// Throws Error if the graph, or the image that it starts from, cannot be read.
  explicit Document(const Call& call);

  /// As last read.
  std::shared_ptr<const Snapshot> snapshot() const;
  /// Reads it again first, if a file has changed.
  std::shared_ptr<const Snapshot> refreshed();

private:
  struct Stamp {
    explicit Stamp(std::filesystem::path path);
    friend bool operator==(const Stamp&, const Stamp&) = default;

    std::filesystem::path file;
    std::filesystem::file_time_type written;
    std::uintmax_t size = 0;
  };

  Snapshot read();

  const Call& call_;
  mutable std::mutex mutex_;
  std::vector<Stamp> stamps_;
  std::shared_ptr<const Snapshot> snapshot_;
};

}  // namespace kiln::cli::serve
