#pragma once

#include <kiln/engine/image_info.hpp>

#include <string_view>

namespace kiln {

/// Throws an Error that names the difference, unless two images can be combined voxel by voxel. Volumes must agree in
/// spacing and in their place in the world, as far as both state these. If both hold data, the other must also cover
/// the input. A picture repeats along z, so a picture of data need agree only along x and y. A picture in colour is not
/// checked. `name` is what the message calls the other image. The engine calls this for the inputs of a formula.
KILN_API void require_same_grid(const ImageInfo& input, const ImageInfo& other, std::string_view name);

/// The same for an op that pairs each voxel of the input with one of the other image, and so neither repeats a picture
/// along z nor reads zeros outside it. The other image must cover the input, whatever their kinds. A volume is no
/// partner for a picture at z = 0, which may have come from any of its slices.
KILN_API void require_matching_voxels(const ImageInfo& input, const ImageInfo& other, std::string_view name);

}  // namespace kiln
