#pragma once

#include "cli/law/trials.hpp"

// The trials that an op accepts, with the results to which every backend is then held.

namespace kiln::law {

/// A trial that the op has accepted, and what it gave.
struct Reference {
  Accepted accepted;
  Image pixels;
  /// It has no columns unless the op yields values.
  ValueTable values;
};

/// What an op has made of some trials.
struct Response {
  /// Empty if it refused them all.
  std::vector<Reference> references;
  /// Why it refused the first.
  std::string refusal;
};

/// Runs the first of these trials that the op accepts. If it refuses them all, their stand-ins are tried. If it makes a
/// flat image of noise, a stand-in that shows more is run as well.
///
/// An op may refuse samples only once it sees them, as one that needs whole numbers does. If no stand-in mends such a
/// failure, it is thrown.
Response offer(Engine& engine, const OpDefinition& op, const std::vector<Trial>& trials);

/// Every trial that the op accepts. Throws Error if it accepts none of some alternatives.
std::vector<Reference> references_for(Engine& engine, const OpDefinition& op, const std::vector<Setting>& given);

/// Whether the op works in another light than its input has.
bool is_converted(const Accepted& accepted);

/// Runs a trial again, with its inputs in the light that the op works in. Gives nothing if no tone curve lies between
/// the two lights, or if the op refuses or converts those inputs too.
std::optional<Reference> without_curve(Engine& engine, const OpDefinition& op, const Accepted& accepted);

}  // namespace kiln::law
