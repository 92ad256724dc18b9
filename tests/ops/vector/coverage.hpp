#pragma once

#include "tests/support/testing.hpp"

#include <array>
#include <string>
#include <vector>

namespace kiln::test {

using Corner = std::array<double, 2>;
using Outline = std::vector<Corner>;

std::string path_data(const std::vector<Outline>& outlines);

/// Seeded corners anywhere in the region, or up to 2 pixels outside it.
Outline random_outline(int corners, const Region& region, unsigned seed);

/// What `contour-fill` paints in white on a black region.
Node white_on_black(const Region& region, const std::string& d, std::vector<Argument> arguments = {});

/// The area of each pixel within an outline that does not cross itself, by clipping it to the pixel.
Image exact_coverage(const Region& region, const Outline& outline);

/// The coverage of any outlines, measured along many level lines through each pixel.
Image sampled_coverage(const Region& region, const std::vector<Outline>& outlines, bool even_odd, int lines = 256);

/// The sum of an image's last channel.
double area_of(const Image& image);

}  // namespace kiln::test
