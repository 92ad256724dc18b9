#pragma once

#include <kiln/engine/file_format.hpp>

// Some files hold several pictures, of which `load` reads one: the frames of an animation, or the parts of a file.
// `noun` is what the format calls one of them.

namespace kiln::io {

/// The one that `load page=N` picks, or else the first, with a warning if there are more.
std::int64_t chosen_frame(const LoadRequest& request, std::int64_t count, std::string_view noun);

/// For `FileContents::unread`, as "its other 4 frames". Empty when there are no others.
std::string its_other(std::int64_t others, std::string_view noun);

/// Refuses a `channel`, `time` or `level` other than the first.
void expect_only_frames(const Params& load);

}  // namespace kiln::io
