#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

namespace kiln {

/// Prefetches the rows that a filter will read next, a few cache lines at a time, so that memory and arithmetic
/// overlap. The processor's own prefetching loses its way at each new row, and a whole row at once would stall it.
class Prefetcher {
public:
  /// It keeps pace with loops that read this many new rows of floats for each row that they make.
  explicit Prefetcher(int rows_per_output) : bytes_per_float_(sizeof(float) * rows_per_output) {}

  /// Queues a row. If too many wait, the oldest is dropped, since it has most likely been read by now.
  void add(std::span<const std::byte> row) {
    if (row.empty()) return;
    if (added_ - taken_ == waiting_.size()) ++taken_;
    waiting_[added_++ % waiting_.size()] = row;
  }

  /// A loop calls this for each few vectors that it makes.
  void after(std::size_t floats) {
    constexpr std::size_t line_bytes = 64;
    constexpr int for_reading = 0, into_second_level = 2;
    if (fetched_ >= row_.size()) {
      if (taken_ == added_) return;
      row_ = waiting_[taken_++ % waiting_.size()];
      fetched_ = due_ = 0;
    }
    due_ = std::min(due_ + floats * bytes_per_float_, row_.size());
    for (; fetched_ < due_; fetched_ += line_bytes) __builtin_prefetch(&row_[fetched_], for_reading, into_second_level);
  }

private:
  std::size_t bytes_per_float_;
  /// A ring, and how many rows have entered and left it.
  std::array<std::span<const std::byte>, 4> waiting_{};
  std::size_t added_ = 0, taken_ = 0;
  /// The row in hand, how many of its bytes should be prefetched by now, and how many are.
  std::span<const std::byte> row_;
  std::size_t due_ = 0, fetched_ = 0;
};

}  // namespace kiln
