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

void ResultWriter::write(const Floats& piece, FlatAreas& flat_areas, Scratch& scratch) {
  if (converter_ && !flat_areas.empty()) return flat_areas.convert(piece, *converter_, writer_, scratch);
  // A point op may depend on the position or on another image, so it needs every pixel.
  flat_areas.write_into(piece);
  const Region& region = piece.region;
  for (std::int64_t z = region.z; z < region.back(); ++z) {
    for (std::int64_t y = region.y; y < region.bottom(); ++y)
      write({region.x, y, z, region.width, 1, 1}, piece.row(y, z));
  }
}

}  // namespace kiln
