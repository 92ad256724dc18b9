#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

std::unique_ptr<Reader> open_gif(const LoadRequest& request);
std::unique_ptr<Writer> create_gif(const SaveRequest& request);

}  // namespace kiln::io
