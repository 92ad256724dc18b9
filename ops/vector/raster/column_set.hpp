#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace kiln::contour {

/// Some of the columns of a band. It has a byte for each, which `memchr` searches many at a time.
class ColumnSet {
public:
  explicit ColumnSet(int columns) : flags_(columns) {}

  int columns() const { return static_cast<int>(flags_.size()); }
  bool contains(int column) const { return flags_[column] != 0; }

  void set(int column, bool member) { flags_[column] = member ? 1 : 0; }
  void set(int first, int end, bool member) { std::fill(flags_.begin() + first, flags_.begin() + end, member ? 1 : 0); }

  /// The first column from `first` up to `end` that is a member, or that is not. It is `end` if there is none.
  int find(int first, int end, bool member) const {
    if (first == end || contains(first) == member) return first;
    const auto* found = static_cast<const std::uint8_t*>(std::memchr(&flags_[first], member ? 1 : 0, end - first));
    return found == nullptr ? end : static_cast<int>(found - flags_.data());
  }

  /// Calls `visit(first, end)` for each stretch of members among these columns.
  template <class Visit>
  void for_each_stretch(int first, int end, const Visit& visit) const {
    while ((first = find(first, end, true)) < end) {
      const int stretch_end = find(first + 1, end, false);
      visit(first, stretch_end);
      first = stretch_end;
    }
  }

private:
  std::vector<std::uint8_t> flags_;
};

}  // namespace kiln::contour
