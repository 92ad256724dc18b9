#pragma once

#include "graph/plan/stream.hpp"

#include <mutex>

namespace kiln {

/// The reader of one read stage. It opens the stream for the first of the stage's tiles, and closes it after the last.
/// If the stream is stored in tiles, it may be used from many threads.
class StageReader {
public:
  /// Announces one more call of `read`.
  void expect_tile() { ++tiles_left_; }
  void read(Stream& stream, const Pixels& tile);

private:
  Reader& opened(Stream& stream);

  std::mutex mutex_;
  std::size_t tiles_left_ = 0;
  std::unique_ptr<Reader> reader_;
};

}  // namespace kiln
