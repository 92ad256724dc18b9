#include "formats/jxl/module/module.hpp"

namespace kiln::io {
namespace {

const RegisterFileFormat jxl_codec{{.name = "JPEG XL", .open = open_jxl, .create = create_jxl}};

}  // namespace
}  // namespace kiln::io
