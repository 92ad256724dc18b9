#include "formats/gif/module/module.hpp"

namespace kiln::io {
namespace {

const RegisterFileFormat gif_codec{{.name = "GIF", .open = open_gif, .create = create_gif}};

}  // namespace
}  // namespace kiln::io
