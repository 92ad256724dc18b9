#include "cli/law/references.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <iterator>
#include <span>

namespace kiln::law {
namespace {

/// Whether an image has several pixels, and they are all the same.
bool is_flat(const Image& image) {
  const std::size_t pixel = image.info().format.pixel_bytes();
  const std::span bytes{image.pixels().data, pixel * image.info().bounds.pixels()};
  return bytes.size() > pixel && std::ranges::equal(bytes.subspan(pixel), bytes.first(bytes.size() - pixel));
}

/// Runs trials of one op, and remembers why the first of them were refused.
class Attempts {
public:
  Attempts(Engine& engine, const OpDefinition& op) : engine_(engine), op_(op) {}

  std::optional<Reference> run(const Trial& trial) {
    std::optional<Accepted> accepted;
    try {
      accepted = accept(engine_, op_, trial);
      return Reference{*accepted, engine_.render(accepted->node, accepted->whole), engine_.values(accepted->node)};
    } catch (const Error& error) {
      // What the engine has wrapped is a fault in the op's code, and no refusal.
      if (dynamic_cast<const std::nested_exception*>(&error) != nullptr) throw;
      if (refusal_.empty()) refusal_ = error.what();
      if (accepted && !failed_render_) failed_render_ = std::current_exception();
      return std::nullopt;
    }
  }

  /// For when no trial was accepted. Throws the error of any that got as far as rendering.
  const std::string& refusal() const {
    if (failed_render_) std::rethrow_exception(failed_render_);
    return refusal_;
  }

private:
  Engine& engine_;
  const OpDefinition& op_;
  std::string refusal_;
  std::exception_ptr failed_render_;
};

}  // namespace

Response offer(Engine& engine, const OpDefinition& op, const std::vector<Trial>& trials) {
  std::vector<Trial> candidates = trials;
  for (const Trial& trial : trials) std::ranges::move(stand_ins_for(op, trial), std::back_inserter(candidates));

  Attempts attempts{engine, op};
  for (const Trial& trial : candidates) {
    const std::optional<Reference> first = attempts.run(trial);
    if (!first) continue;
    if (trial.samples != Samples::noise || !is_flat(first->pixels)) return {{*first}};
    for (const Trial& stand_in : stand_ins_for(op, trial)) {
      const std::optional<Reference> second = attempts.run(stand_in);
      if (second && !is_flat(second->pixels)) return {{*first, *second}};
    }
    return {{*first}};
  }
  return {.refusal = attempts.refusal()};
}

std::vector<Reference> references_for(Engine& engine, const OpDefinition& op, const std::vector<Setting>& given) {
  std::vector<Reference> all;
  for (const Alternatives& alternatives : trials_for(op, given)) {
    const std::size_t before = all.size();
    std::string refusal;
    for (const Trial& trial : alternatives) {
      // Some ops do nothing until several of their parameters are set, and some settings need an optional input.
      Response response = offer(engine, op, {trial, with_examples(op, trial), with_all_inputs(trial)});
      std::ranges::move(response.references, std::back_inserter(all));
      if (refusal.empty()) refusal = response.refusal;
    }
    // The values that are given may rule out the example of another parameter.
    const bool may_refuse = !given.empty() && before > 0;
    if (all.size() > before || may_refuse) continue;
    for (const Trial& trial : alternatives)
      std::ranges::move(offer(engine, op, {on_cubes(trial)}).references, std::back_inserter(all));
    if (all.size() > before) continue;
    const std::vector<Setting>& settings = alternatives.front().settings;
    throw Error(fmt::format("it refuses every input{}: {}",
                            settings.empty() ? "" : " when '" + settings.front().name + "' is set", refusal));
  }
  for (const Trial& trial : rounding_trials(op, given)) {
    for (Reference& reference : offer(engine, op, {trial}).references) {
      // A curve on the way in would round differently by itself, which is no fault of the op's.
      if (!is_converted(reference.accepted)) all.push_back(std::move(reference));
    }
  }
  return all;
}

bool is_converted(const Accepted& accepted) {
  return !accepted.node.inputs().empty() && accepted.trial.format.light != accepted.whole.format->light;
}

std::optional<Reference> without_curve(Engine& engine, const OpDefinition& op, const Accepted& accepted) {
  Trial trial = accepted.trial;
  if (!is_converted(accepted) || trial.format.is_data() || accepted.whole.format->is_data()) return std::nullopt;
  trial.format.light = accepted.whole.format->light;
  std::optional<Reference> reference = Attempts{engine, op}.run(trial);
  if (reference && is_converted(reference->accepted)) return std::nullopt;
  return reference;
}

}  // namespace kiln::law
