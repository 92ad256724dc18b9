#pragma once

#include "ops/texture/faces.hpp"

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace kiln::texture {

/// For each face of one cube, in the order of `face_names`: its place in a list.
using FacePlaces = std::array<std::size_t, face_count>;

/// From six words that each name a face, such as "nx ny nz px py pz". Throws Error for any other text.
FacePlaces places_of_listed_faces(std::string_view list);

/// Sorts files into cubes by the faces that their paths name, as `sky_px.png` or `day/Top.jpg` do. The cubes come in
/// the order of their first files. It is empty unless each file is one face of one whole cube.
std::optional<std::vector<FacePlaces>> cubes_of_named_files(std::span<const std::string_view> files);

/// Whether the paths of each six files in a row differ only in one number, which then gives their order.
bool are_numbered_faces(std::span<const std::string_view> files);

}  // namespace kiln::texture
