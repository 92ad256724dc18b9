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
  /// Where the constants of the last program that it stores through begin.
  std::size_t first_program_constant = 0;
};

/// How a kernel loads one input: the conversion from its stored format, and its edge rule.
struct KernelInput {
  PixelProgram conversion;
  Edge edge;
  /// The edge rule is `mirror`, and the op reads no further out than the image's first reflections. A load then needs
  /// no branch and no division, so a GPU can have many under way at once.
  bool is_mirrored_once = false;
};

/// The code that goes before an area op's source: the macros and functions that ClLaunch describes.
/// The first input of each output's program is what the kernel stores. If there is only one output, its program may
/// read more images, which follow the kernel's inputs. With `has_job_region`, the job's Box stands in place of outputs.
GeneratedCode area_prelude(std::span<const KernelInput> inputs, std::span<const PixelProgram> outputs,
                           bool has_job_region);

/// The function `compute_pixel` for fused point ops, which kernels/point_program.cl calls. It has an input for each of
/// the program's, and one output.
GeneratedCode point_kernel(const PixelProgram& program);

/// The suffix that tells inputs or outputs apart, as in `load1`. The first has none.
std::string index_suffix(std::size_t index);

}  // namespace kiln
