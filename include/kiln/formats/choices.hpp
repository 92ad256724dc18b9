#pragma once

#include <kiln/engine/file_format.hpp>

// A file may hold several images, of which the parameters `channel`, `time`, `level` and `page` of `load` pick one.
// Every reader checks all four with these functions.

namespace kiln::io {

/// The index that one of those parameters picks among the `count` that a file has.
/// Throws an Error that says how to choose when it is out of range, or is needed and has no value.
KILN_API std::int64_t chosen_index(const Params& load, std::string_view name, std::int64_t count);

/// For a file with one image: refuses a `channel`, `time`, `level` or `page` other than the first.
KILN_API void expect_no_choice(const Params& load);

/// For the frames of an animation or the parts of a file: the one that `page` picks, or else the first, with a warning
/// if there are more. `noun` is what the format calls one of them.
KILN_API std::int64_t chosen_frame(const LoadRequest& request, std::int64_t count, std::string_view noun);

/// For a file with frames: refuses a `channel`, `time` or `level` other than the first.
KILN_API void expect_only_frames(const Params& load);

/// For `FileContents::unread`, as "its other 4 frames". Empty when there are no others.
KILN_API std::string its_other(std::int64_t others, std::string_view noun);

}  // namespace kiln::io
