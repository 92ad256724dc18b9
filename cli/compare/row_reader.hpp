#pragma once

#include "cli/compare/common_samples.hpp"

#include <kiln/graph/engine.hpp>

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <span>
#include <thread>

namespace kiln::cli {

/// Gives the rows of a node's result on demand, so that two images can be read in step. An engine only pushes its
/// bands, so the scan runs on a thread of its own, and waits while a few rows are ready.
class RowReader {
public:
  /// The region must be bounded, and lie within the node's bounds.
  RowReader(const Node& node, const Region& region, SampleMapping mapping, const EngineOptions& options);
  /// Stops the scan, if it is still running.
  ~RowReader();
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;

  /// The next row, in the order z, y. It is valid until the next call. Throws whatever the scan has thrown.
  std::span<double> next();
  /// Call it after the last row, since a file may turn out to be damaged only at its end.
  const Report& finish();

private:
  void scan(const Node& node, const Region& region, const EngineOptions& options);
  void hand_over(const ConstPixels& band);

  SampleMapping mapping_;
  std::size_t row_length_;
  /// The rows that `next` is going through, and how many of their samples it has given.
  std::vector<double> rows_;
  std::size_t given_ = 0;
  Report report_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::vector<double>> ready_;
  std::exception_ptr failure_;
  bool abandoned_ = false;
  std::thread thread_;
};

}  // namespace kiln::cli
