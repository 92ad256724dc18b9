#include "engine/compute/result_writer.hpp"

namespace kiln {

ResultWriter::ResultWriter(const Conversion& conversion, const Pixels& output, Simd simd, Scratch& scratch)
    : writer_(output, simd, scratch), converter_(std::in_place, conversion, simd, scratch) {}

ResultWriter::ResultWriter(const FusedProgram& points, std::span<const TiledImage> inputs,
                           std::span<const float> constants, const Pixels& output, Simd simd, Scratch& scratch)
    : writer_(output, simd, scratch), points_(std::in_place, points, inputs, constants, writer_, simd, scratch) {}

float* ResultWriter::place_for(const Region& row, float* spare) {
  const bool takes_floats = converter_ && converter_->conversion().is_copy() && !writer_.bypasses_caches();
  return takes_floats ? reinterpret_cast<float*>(writer_.place_for(row)) : spare;
}

void ResultWriter::write(const Region& row, const float* floats) {
  const auto* bytes = reinterpret_cast<const std::byte*>(floats);
  if (converter_) writer_.convert(*converter_, bytes, row);
  if (points_) points_->run(row, bytes);
}

}  // namespace kiln
