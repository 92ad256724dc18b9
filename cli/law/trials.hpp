#pragma once

#include <kiln/kiln.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Ways to call an op that follow from its declaration alone.

namespace kiln::law {

/// What the samples of a trial's inputs are drawn from.
enum class Samples : std::uint8_t {
  /// Any number from 0 to 1.
  noise,
  /// Round fractions, such as 0.35 or 128/255, as pictures and drawings have them.
  fractions,
  /// Large whole numbers that lie close together, as a scan has them.
  counts
};

/// The largest sample among `Samples::counts`.
inline constexpr int largest_count = 4095;

/// What an input of a trial shows.
enum class Contents : std::uint8_t {
  /// The trial's samples.
  samples,
  /// Small objects with whole numbers from 1, on a background of 0. They serve as labels, as markers and as a mask.
  objects,
  /// A few positive weights, as a kernel or a point spread function has.
  weights
};

/// Random inputs, and the parameters that are off their defaults.
struct Trial {
  Region bounds;
  Format format;
  /// Those of each input but the main one. If this is empty, the optional ones are not connected.
  Region aux_bounds;
  std::vector<Setting> settings;
  Samples samples = Samples::noise;
  /// Of the main input, and of the others. Those others are one channel of data, unless they hold the samples.
  Contents contents = Contents::samples, aux_contents = Contents::samples;
};

/// An op may refuse some of these, but must accept one.
using Alternatives = std::vector<Trial>;

/// The declared example; for a number without one, a value near its default.
std::optional<Value> example_of(const Param& param);

/// Every shape of input with the default parameters, then each parameter off its default in turn. The parameters that
/// are `given` have those values in every trial.
std::vector<Alternatives> trials_for(const OpDefinition& op, const std::vector<Setting>& given = {});

/// Trials in which a difference of one rounding, as a fused multiply-add makes, grows large. Noise hides it: a random
/// value never lies on the step of a `floor`, two never cancel, and small coordinates have digits to spare.
std::vector<Trial> rounding_trials(const OpDefinition& op, const std::vector<Setting>& given = {});

/// Variants of a trial, for an op that cannot use random samples on every input. In turn, the further inputs lie on the
/// grid of the main one, hold weights, and hold objects. Last, the main input holds objects.
std::vector<Trial> stand_ins_for(const OpDefinition& op, const Trial& trial);

/// The same trial on the faces of two cube maps, for an op that takes nothing else. Further inputs hold one face of
/// each.
Trial on_cubes(Trial trial);

/// The same trial, with every input connected.
Trial with_all_inputs(Trial trial);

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
