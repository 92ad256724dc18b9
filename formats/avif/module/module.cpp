#include "formats/avif/module/module.hpp"

namespace kiln::io {
namespace {

const RegisterFileFormat avif_codec{{.name = "AVIF", .open = open_avif, .create = create_avif}};

}  // namespace
}  // namespace kiln::io
