#pragma once

#include <kiln/kiln.hpp>

#include <string>
#include <vector>

// Ways to call an op that follow from its declaration alone.

namespace kiln::law {

/// Random inputs, and the parameters that are off their defaults.
struct Trial {
  Region bounds;
  Format format;
  /// Empty for no second input.
  Region aux_bounds;
  std::vector<Setting> settings;
};

/// An op may refuse some of these, but must accept one.
using Alternatives = std::vector<Trial>;

/// Every shape of input with the default parameters, then each parameter off its default in turn.
std::vector<Alternatives> trials_for(const OpDefinition& op);

/// The same trial, with the example of each parameter that is no switch and that it does not set itself.
Trial with_examples(const OpDefinition& op, Trial trial);

/// A trial that the op has accepted.
struct Accepted {
  Trial trial;
  Node node;
  /// All of the result, or a window on it when it has no bounds, in the op's own format.
  RenderOptions whole;
};

/// Throws the Error with which the op refuses the trial.
Accepted accept(Engine& engine, const OpDefinition& op, const Trial& trial);

/// As "radius=3 on 37x23 RGBA f32 linear".
std::string to_string(const Accepted& accepted);

}  // namespace kiln::law
