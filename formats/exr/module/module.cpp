#include "formats/exr/module/module.hpp"

namespace kiln::io {
namespace {

const RegisterFileFormat exr_codec{{.name = "OpenEXR", .open = open_exr, .create = create_exr}};

}  // namespace
}  // namespace kiln::io
