#pragma once

// The faces of a cube map, as Vulkan, Direct3D and OpenGL all define them. Seen from inside the cube, the axes are
// left-handed: +x is to the right, +y is up and +z is in front.

#include <array>
#include <cstddef>
#include <string_view>

namespace kiln::texture {

inline constexpr std::size_t face_count = 6;

/// In the order of a cube's layers.
inline constexpr std::array<std::string_view, face_count> face_names{"px", "nx", "py", "ny", "pz", "nz"};

/// Directions from the middle of the cube: to the middle of a face, along its rows, and down its columns.
struct FaceAxes {
  std::array<float, 3> forward, right, down;
};

/// These are the major axis, s and t of the specifications' table for choosing a face.
inline constexpr std::array<FaceAxes, face_count> face_axes{{{{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
                                                             {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
                                                             {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},
                                                             {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
                                                             {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},
                                                             {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}}}};

}  // namespace kiln::texture
