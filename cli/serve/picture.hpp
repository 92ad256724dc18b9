#pragma once

#include "cli/serve/plane.hpp"

#include <array>
#include <optional>
#include <vector>

namespace kiln::cli::serve {

/// The longest side of a view, in pixels of the screen.
inline constexpr std::int64_t longest_view = 8192;

/// A window onto a plane.
struct View {
  struct Camera {
    /// The point at the centre, and the pixels of the screen that one of the plane is wide.
    double x = 0, y = 0, zoom = 1;
  };

  std::int64_t width = 1, height = 1;
  /// Without one, the whole plane is fitted to the window.
  std::optional<Camera> camera;
  /// Asks for a draft, and names the node that is being edited.
  std::optional<std::size_t> draft_from;
};

/// What a view shows: sRGB bytes with alpha for colour and labels, and floats for other data.
struct Picture {
  Plane plane;
  /// How many times the plane was halved.
  int level = 0;
  bool is_draft = false;
  /// None if the view misses the plane.
  std::optional<Image> image;
  /// The x, y, width and height of the part of the plane that the image covers.
  std::array<double, 4> covers{};
  Report report;
  std::vector<Remark> warnings;
};

Picture render_picture(const RenderSession& session, const Cut& cut, const View& view);

/// One pixel at full size. Both are empty outside the plane.
struct Sample {
  /// Colour in linear light, or data in its own units.
  std::vector<double> values;
  bool is_label = false;
  /// For colour and labels: red, green, blue and alpha as shown.
  std::vector<int> bytes;
};

Sample render_sample(const RenderSession& session, const Cut& cut, std::int64_t x, std::int64_t y);

}  // namespace kiln::cli::serve
