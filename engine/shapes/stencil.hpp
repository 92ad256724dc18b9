#pragma once

#include <kiln/engine/stencil_op.hpp>

#include <vector>

namespace kiln {

/// A stencil formula with its inputs, format and constants.
struct Stencil {
  const StencilFormula* formula;
  std::vector<Reading> inputs;
  Format format;
  /// With any table.
  std::vector<float> constants;
  /// What the formula reads of each input, and of any.
  std::vector<detail::Reach> reaches{};
  detail::Reach widest{};

  /// Whether the first input's alpha takes the place of the formula's.
  bool keeps_alpha() const { return formula->per_channel && format.alpha == Alpha::straight; }
};

/// The input that a part of the output depends on.
Region reached(const Region& output, const detail::Reach& reach);

/// Fills a job on the CPU.
void run_stencil(const Stencil& stencil, Job& job);

}  // namespace kiln
