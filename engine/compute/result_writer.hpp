#pragma once

#include "engine/compute/flat_areas.hpp"
#include "engine/compute/fused_program.hpp"
#include "engine/compute/output_writer.hpp"

#include <optional>

namespace kiln {

/// Stores the floats that an area op has computed on one thread, a row at a time.
class ResultWriter {
public:
  /// Converts them to the output's format.
  ResultWriter(const Conversion& conversion, const Pixels& output, Simd simd, Scratch& scratch);
  /// Passes them through point ops, as the first of those ops' images.
  ResultWriter(const FusedProgram& points, std::span<const TiledImage> inputs, std::span<const float> constants,
               const Pixels& output, Simd simd, Scratch& scratch);

  /// These two are as in RowJob. `row` is one pixel high and deep.
  float* place_for(const Region& row, float* spare);
  void write(const Region& row, const float* floats);

  /// Stores a whole piece, whose floats are unwritten where it is flat.
  void write(const Floats& piece, FlatAreas& flat_areas, Scratch& scratch);

private:
  OutputWriter writer_;
  /// Exactly one of these is set.
  std::optional<Converter> converter_;
  std::optional<ProgramRunner> points_;
};

}  // namespace kiln
