#pragma once

#include "engine/pixels/program.hpp"

#include <kiln/engine/wire.hpp>

#include <span>
#include <string>
#include <vector>

namespace kiln {

/// Generated OpenCL C, and the floats that it reads through the argument `constants_`. Values are never in the text,
/// so a changed parameter needs no new build.
///
/// The macro IMAGES declares, in order: each input's buffer, the Box that it holds and the image's bounds; each
/// output's buffer, the Box that it holds and the job's Box; and the constants.
struct GeneratedCode {
  std::string text;
  std::vector<float> constants;
};

struct KernelInput {
  PixelProgram conversion;
  Edge edge;
};

/// What goes before an area op's source: the macros and functions that ClLaunch describes.
GeneratedCode area_prelude(std::span<const KernelInput> inputs, std::span<const PixelProgram> outputs);

/// A whole program with the kernel `point_program`, a work-item per pixel.
GeneratedCode point_kernel(const PixelProgram& program);

}  // namespace kiln
