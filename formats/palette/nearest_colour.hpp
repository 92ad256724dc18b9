#pragma once

#include "formats/palette/colour_point.hpp"

#include <array>
#include <vector>

namespace kiln::io {

/// Finds the colour of a palette that is nearest to a point, by Orchard's method. A colour that is twice as far from a
/// guess as the point is cannot be nearer than the guess, so a good guess leaves only a few of its neighbours to try.
class NearestColour {
public:
  explicit NearestColour(const Palette& palette);

  ColourPoint point(int index) const { return points_[index]; }

  /// The square of the mean distance from a colour to the next. It is positive.
  float squared_step() const { return squared_step_; }

  /// An opaque pixel gets an opaque colour, if the palette has any. The guess is any index of the palette.
  int find(ColourPoint wanted, bool is_opaque, int guess) const {
    const Choices& choices = is_opaque || all_.indices.empty() ? opaque_ : all_;
    const auto& neighbours = choices.neighbours[guess];
    if (neighbours.empty()) return find_among_all(wanted, choices);

    const float from_guess = squared_length(wanted - points_[guess]);
    float least = from_guess;
    int nearest = guess;
    for (const Neighbour& neighbour : neighbours) {
      if (from_guess <= neighbour.squared_half_way) return nearest;
      const float distance = squared_length(wanted - points_[neighbour.index]);
      nearest = distance < least ? neighbour.index : nearest;
      least = std::min(least, distance);
    }
    return neighbours.size() + 1 == choices.indices.size() ? nearest : find_among_all(wanted, choices);
  }

private:
  struct Neighbour {
    float squared_half_way;
    int index;
  };

  /// Some colours of the palette, each with the nearest of the others in order.
  struct Choices {
    std::vector<int> indices{};
    std::array<std::vector<Neighbour>, most_palette_colours> neighbours{};
  };

  void find_neighbours(Choices& choices) const;
  int find_among_all(ColourPoint wanted, const Choices& choices) const;

  std::vector<ColourPoint> points_;
  /// `all_` is left empty where it would be the same as `opaque_`.
  Choices opaque_, all_;
  float squared_step_ = 1;
};

}  // namespace kiln::io
