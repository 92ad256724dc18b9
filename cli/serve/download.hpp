#pragma once

#include "cli/serve/http.hpp"
#include "cli/serve/plane.hpp"

#include <string_view>

namespace kiln::cli::serve {

/// The extensions that the result can be asked for in. No other text of a request becomes part of a file's name.
inline constexpr std::string_view download_formats[]{"png", "jpg",    "webp", "tif",  "exr",
                                                     "npy", "nii.gz", "nrrd", "ktx2", "dds"};

/// The whole result as a file, which has no name on this machine by the time that this returns.
/// It passes through a temporary file, which must lie in the engine's sandbox if there is one.
Response download_result(const RenderSession& session, std::string_view format, const std::filesystem::path& sandbox);

}  // namespace kiln::cli::serve
