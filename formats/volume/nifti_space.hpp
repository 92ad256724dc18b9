#pragma once

#include <kiln/engine/image_info.hpp>

namespace kiln::io {

/// A NIfTI header names the space in which its matrices count, such as MNI's. This makes an image that has taken the
/// grid of another take those names too, or have none if the other has none.
void take_nifti_space(const Metadata& from, Metadata& to);

}  // namespace kiln::io
