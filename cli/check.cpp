#include "cli/child.hpp"
#include "cli/commands.hpp"
#include "cli/job.hpp"
#include "cli/law/law.hpp"
#include "cli/law/slips.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <span>

namespace kiln::cli {
namespace {

/// Under `auto`, every one that can be used.
std::vector<std::string> devices_to_check(const Call& call) {
  std::vector<std::string> devices;
  if (call.engine.device == "auto") {
    for (const DeviceInfo& device : opencl_devices()) {
      if (device.usable) devices.push_back(fmt::format("opencl:{}", device.index));
    }
  } else if (call.engine.device != "cpu") {
    Engine{call.engine}.opencl_queue();  // a device that is missing is not the op's fault
    devices.push_back(call.engine.device);
  }
  return devices;
}

/// The parameters that follow the op's name, as in `radius=9`.
std::vector<Setting> given_settings(const OpDefinition& op, const Call& call) {
  std::vector<Setting> settings;
  Params params{op.params};
  for (const std::string& word : std::span{call.operands}.subspan(1)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string::npos) {
      throw UsageError(in_quotes(word) + " is one word too many; check one op, and write its parameters as NAME=VALUE");
    }
    try {
      const std::string name{params.declaration(word.substr(0, equals)).name};
      params.set(name, word.substr(equals + 1));
      settings.push_back({name, word.substr(equals + 1)});
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", op.info.name, error.what()));
    }
  }
  return settings;
}

void warn_of_slips(const OpDefinition& op) {
  Report report;
  for (const std::string& slip : law::slips_in(op))
    report.warnings.push_back(fmt::format("{}: {}", op.info.name, slip));
  show_warnings(report);
}

void hold_to_law(const OpDefinition& op, const std::vector<Setting>& given, const Call& call) {
  setenv("KILN_POISON", "1", 1);
  law::Examiner examiner{law::backends(devices_to_check(call))};
  const law::Verdict verdict = examiner.examine(op, given);
  fmt::print("{} in {} trials, with a tolerance of {:g}\n", op.info.name, verdict.trials, op.info.tolerance);
  for (const law::Finding& finding : verdict.findings) {
    const std::string kept = fmt::format("ok, within {:.2g}", finding.largest_difference);
    fmt::print("  {:<16}{}\n", finding.backend, finding.breach.empty() ? kept : "FAILED");
  }
  for (const law::Finding& finding : verdict.findings) {
    if (!finding.breach.empty())
      throw Error(fmt::format("{} fails on {}: {}", op.info.name, finding.backend, finding.breach));
  }
}

/// Four million pixels, at the examples if the op takes them, since many defaults do nothing.
law::Reference large_trial(const OpDefinition& op, const std::vector<Setting>& given) {
  const Region picture{0, 0, 0, 2048, 2048, 1}, volume{0, 0, 0, 256, 256, 64};
  const Format colour{.alpha = Alpha::straight}, data{.colours = 1, .light = Light::data};
  const law::Trial shapes[]{{picture, colour, picture, given},
                            {picture, colour, {}, given},
                            {volume, data, {}, given},
                            {volume, data, volume, given}};
  Engine engine{{.device = "cpu"}};
  for (const law::Trial& shape : shapes) {
    const law::Response response = law::offer(engine, op, {law::with_examples(op, shape), shape});
    if (!response.references.empty()) return response.references.back();
  }
  return law::references_for(engine, op, given).front();
}

/// The least of a few runs, after one that builds kernels and touches memory.
double least_seconds(const std::function<void()>& run) {
  using Clock = std::chrono::steady_clock;
  run();
  Clock::duration least = Clock::duration::max();
  const Clock::time_point end = Clock::now() + std::chrono::seconds{1};
  for (int runs = 0; runs < 5 && Clock::now() < end; ++runs) {
    const Clock::time_point start = Clock::now();
    run();
    least = std::min(least, Clock::now() - start);
  }
  return std::chrono::duration<double>(least).count();
}

/// Gives a node its inputs in the memory of an engine's device.
void move_inputs_to_device(const Node& node, Engine& engine) {
  for (const auto& [name, source] : node.inputs()) {
    const DeviceImage resident = engine.render_on_device(source, {.format = engine.describe(source).format});
    node.set({std::string{name}, node.graph().source(resident)});
  }
}

void time_op(const OpDefinition& op, const std::vector<Setting>& given, const Call& call) {
  const law::Reference reference = large_trial(op, given);
  const law::Accepted& large = reference.accepted;
  const auto pixels = static_cast<double>(std::max(large.whole.region.pixels(), large.trial.bounds.pixels()));
  const auto time = [&](const std::string& device) {
    Engine engine{{.device = device}};
    const Node node = law::accept(engine, op, large.trial).node;
    if (device != "cpu") move_inputs_to_device(node, engine);
    const double seconds = least_seconds([&] {
      // An op that saves only passes its image on.
      if (op.info.saves) {
        engine.values(node);
      } else if (device == "cpu") {
        engine.render(node, large.whole);
      } else {
        engine.render_on_device(node, large.whole);
      }
    });
    fmt::print("  {:<16}{:.3f} ms, {:.0f} megapixels a second\n", device, seconds * 1e3, pixels / seconds / 1e6);
  };
  fmt::print("Time with {}, from memory to memory on the device\n", to_string(large));
  time("cpu");
  if (op.info.opencl) std::ranges::for_each(devices_to_check(call), time);
}

}  // namespace

void check_op(const Call& call) {
  if (call.operands.empty()) throw UsageError("name the op to check; 'kiln ops' lists them");
  const OpDefinition& op = find_op(call.operands.front());
  warn_of_slips(op);
  const std::vector<Setting> given = given_settings(op, call);
  if (!law::can_examine(op, given))
    throw Error(fmt::format("{} needs a file, so it cannot be tried on noise", op.info.name));
  // A wrong op may well crash, and the poisoned buffers that show its faults would slow the timing.
  run_in_child([&] { hold_to_law(op, given, call); },
               fmt::format("{} crashed: it may reach beyond what needs() asks for, or its job's output", op.info.name));
  time_op(op, given, call);
}

}  // namespace kiln::cli
