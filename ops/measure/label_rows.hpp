#pragma once

#include "ops/measure/moments.hpp"

#include <deque>
#include <vector>

namespace kiln::measure {

/// A row of moments for each label that has been seen. Its memory follows the number of labels, whatever their values.
class LabelRows {
public:
  /// Each row has an Intensity for each of so many channels, which may be none.
  explicit LabelRows(std::size_t channels) : channels_(channels) {}

  std::size_t size() const { return shapes_.size(); }
  std::size_t channels() const { return channels_; }

  /// The row of a label other than 0. It is added if there is none yet.
  std::size_t row_of(std::uint32_t label);

  Shape& shape(std::size_t row) { return shapes_[row]; }
  const Shape& shape(std::size_t row) const { return shapes_[row]; }
  Intensity& intensity(std::size_t row, std::size_t channel) { return intensities_[row * channels_ + channel]; }
  const Intensity& intensity(std::size_t row, std::size_t channel) const {
    return intensities_[row * channels_ + channel];
  }

  void merge(const LabelRows& other) { merge(other.shapes_, other.intensities_); }
  /// Merges rows that are laid out as here, with the intensities of each shape side by side.
  template <class Shapes, class Intensities>
  void merge(const Shapes& shapes, const Intensities& intensities) {
    auto next = intensities.begin();
    for (const Shape& other : shapes) {
      const std::size_t row = row_of(other.label);
      shape(row).merge(other);
      for (std::size_t channel = 0; channel < channels_; ++channel) intensity(row, channel).merge(*next++);
    }
  }

  /// The numbers of the rows, by rising label.
  std::vector<std::uint32_t> in_order() const;

private:
  /// An entry of the hash table. It is free if its label is 0.
  struct Slot {
    std::uint32_t label = 0, row = 0;
  };

  /// The slot that holds a label, or else the one where it belongs.
  Slot& slot_for(std::uint32_t label);
  void grow();

  std::size_t channels_;
  /// Their number is a power of two, and at most half are in use.
  std::vector<Slot> slots_;
  /// Deques, since they grow without copying.
  std::deque<Shape> shapes_;
  std::deque<Intensity> intensities_;
};

}  // namespace kiln::measure
