#pragma once

#include <cstdint>
#include <vector>

namespace kiln::label {

/// For the pieces of one slab that cross a seam, their roots and the branches to which they belong: see Seams.
///
/// Noise has millions of those, and they must all be kept. Each entry is close to the one before, so the list holds
/// only the differences, in as few bytes as they need.
class CrossingList {
public:
  struct Entry {
    std::uint32_t root = 0, branch = 0;
  };

  void push_back(Entry entry);
  void shrink_to_fit() { bytes_.shrink_to_fit(); }

  std::vector<Entry> entries() const;
  std::size_t bytes() const { return bytes_.size(); }

private:
  std::vector<std::uint8_t> bytes_;
  Entry last_;
};

}  // namespace kiln::label
