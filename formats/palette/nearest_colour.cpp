#include "formats/palette/nearest_colour.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::io {

NearestColour::NearestColour(const Palette& palette) {
  for (int index = 0; index < std::ssize(palette); ++index) {
    points_.push_back(point_of(palette[index]));
    all_.indices.push_back(index);
    if (palette[index].is_opaque()) opaque_.indices.push_back(index);
  }
  if (opaque_.indices.empty()) opaque_.indices = all_.indices;
  if (opaque_.indices == all_.indices) all_.indices.clear();
  find_neighbours(opaque_);
  find_neighbours(all_);

  const Choices& widest = all_.indices.empty() ? opaque_ : all_;
  if (widest.indices.size() < 2) return;
  float steps = 0;
  for (const int index : widest.indices) steps += 2 * std::sqrt(widest.neighbours[index].front().squared_half_way);
  const float mean_step = std::max(steps / static_cast<float>(widest.indices.size()), 1.0f);
  squared_step_ = mean_step * mean_step;
}

void NearestColour::find_neighbours(Choices& choices) const {
  constexpr std::ptrdiff_t most_neighbours = 48;
  std::vector<Neighbour> others;
  for (const int index : choices.indices) {
    others.clear();
    for (const int other : choices.indices) {
      if (other != index) others.push_back({squared_length(points_[other] - points_[index]) / 4, other});
    }
    const auto end = others.begin() + std::min(most_neighbours, std::ssize(others));
    std::ranges::nth_element(others, end, {}, &Neighbour::squared_half_way);
    std::ranges::sort(others.begin(), end, {}, &Neighbour::squared_half_way);
    choices.neighbours[index].assign(others.begin(), end);
  }
}

int NearestColour::find_among_all(ColourPoint wanted, const Choices& choices) const {
  float least = std::numeric_limits<float>::infinity();
  int nearest = 0;
  for (const int index : choices.indices) {
    if (const float distance = squared_length(wanted - points_[index]); distance < least) {
      least = distance;
      nearest = index;
    }
  }
  return nearest;
}

}  // namespace kiln::io
