#include "graph/plan/round_steps.hpp"

#include "graph/plan/passes.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace kiln {
namespace {

/// The steps after the state that depend on it, and the last step, in order.
std::set<std::size_t> steps_of_round(const Steps& steps, std::size_t state) {
  std::set<std::size_t> inside;
  const auto is_inside = [&](const StepInput& input) {
    return input.from.owner == state || inside.contains(input.from.owner);
  };
  for (std::size_t index = state + 1; index < steps.all.size(); ++index) {
    // The round of an inner repeat runs as a part of that repeat's own step.
    if (steps.all[index].round == Step::Round::closed) continue;
    if (index + 1 == steps.all.size() || std::ranges::any_of(steps.all[index].inputs, is_inside)) inside.insert(index);
  }
  return inside;
}

}  // namespace

Step close_round(Steps& steps, std::size_t state, Port start, std::int64_t most_rounds) {
  const std::set<std::size_t> inside = steps_of_round(steps, state);
  Step repeat{.has_kernel = true, .computed = true, .uncut = {true, true, true}};
  Steps round;
  std::map<Port, Port> in_round;

  const auto add_input = [&](Port stands_for, Port from) {
    const StepOutput& image = steps.output(from);
    if (!in_round.try_emplace(stands_for, Port{round.all.size(), 0}).second) return;
    round.all.push_back({ExternalStep{{.number = repeat.inputs.size()}}, {}, {{image.bounds, image.format}}});
    repeat.inputs.push_back({from, image.format});
  };
  add_input({state, 0}, start);
  for (const std::size_t index : inside) {
    for (const StepInput& input : steps.all[index].inputs) {
      if (!inside.contains(input.from.owner)) add_input(input.from, input.from);
    }
  }

  steps.all[state].round = Step::Round::closed;
  for (const std::size_t index : inside) {
    steps.all[index].round = Step::Round::closed;
    Step& step = round.all.emplace_back(steps.all[index]);
    for (StepInput& input : step.inputs) input.from = in_round.at(input.from);
    for (std::size_t i = 0; i < step.outputs.size(); ++i) in_round[{index, i}] = {round.all.size() - 1, i};
  }
  round.all.back().destination.emplace();
  round.goals = {round.all.size() - 1};
  find_regions(round);

  for (const Step& step : std::span{round.all}.subspan(repeat.inputs.size())) {
    repeat.has_kernel &= step.has_kernel || !step.is_needed();
  }
  repeat.action = RepeatStep{std::make_shared<const Steps>(std::move(round)), most_rounds};
  return repeat;
}

}  // namespace kiln
