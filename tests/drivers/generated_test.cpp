// The OpenCL that kiln writes itself: formulas, and the loads and stores of each format.

#include "cli/law/law.hpp"
#include "tests/drivers/driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>

namespace kiln::test {
namespace {

std::vector<const OpDefinition*> ops_with_kernels() {
  std::vector<const OpDefinition*> ops = all_ops();
  std::erase_if(ops, [](const OpDefinition* op) { return !op->info.opencl || !law::can_examine(*op); });
  return ops;
}

/// The first of the trials that the op accepts, if any, with only a corner of its result to be rendered.
std::optional<law::Accepted> accept_corner(const OpDefinition& op, const std::vector<law::Trial>& trials) {
  const law::Response response = law::offer(cpu().engine(), op, trials);
  if (response.references.empty()) return std::nullopt;
  law::Accepted accepted = response.references.back().accepted;
  // A part of a looped image is put together by copies that Oclgrind does not follow.
  if (law::to_string(accepted).find("=loop") != std::string::npos) return accepted;
  Region& region = accepted.whole.region;
  region.width = std::min<std::int64_t>(region.width, 10);
  region.height = std::min<std::int64_t>(region.height, 4);
  return accepted;
}

/// The same on images that an interpreter gets through.
std::optional<law::Accepted> accept_tiny(const OpDefinition& op, std::vector<law::Trial> trials) {
  for (law::Trial& trial : trials) {
    trial.bounds = intersection(trial.bounds, {-5, -1, 0, 10, 7, 3});
    if (trial.bounds.depth > 1) trial.bounds.height = 2;
    if (!trial.aux_bounds.empty()) trial.aux_bounds = {trial.bounds.x - 1, trial.bounds.y + 1, 0, 3, 3, 1};
  }
  return accept_corner(op, trials);
}

void check_trial(const OpDefinition& op, const law::Accepted& accepted) {
  INFO(law::to_string(accepted));
  check_on_driver(accepted.node, accepted.whole, Kernels::tuned, std::max(op.info.tolerance, 1e-6));
}

}  // namespace

TEST_CASE("every op runs clean with its examples", "[.][examples]") {
  for (const OpDefinition* op : ops_with_kernels()) {
    DYNAMIC_SECTION(op->info.name) {
      std::optional<law::Accepted> accepted;
      const law::Alternatives shapes = law::trials_for(*op).at(op->info.aux == Pad::optional ? 1 : 0);
      for (const law::Trial& shape : shapes) {
        if (!accepted) accepted = accept_tiny(*op, {law::with_examples(*op, shape), shape});
      }
      if (!accepted) accepted = accept_corner(*op, {law::on_cubes(shapes.front())});
      REQUIRE(accepted);
      check_trial(*op, *accepted);
    }
  }
}

TEST_CASE("every op runs clean in each of the law's trials", "[.][trials]") {
  for (const OpDefinition* op : ops_with_kernels()) {
    DYNAMIC_SECTION(op->info.name) {
      for (const law::Alternatives& alternatives : law::trials_for(*op)) {
        for (const law::Trial& trial : alternatives) {
          const auto accepted = accept_tiny(*op, {trial, law::with_examples(*op, trial)});
          if (accepted) check_trial(*op, *accepted);
        }
      }
    }
  }
}

TEST_CASE("every sample type is loaded and stored as a scalar and as a vector", "[.][formats]") {
  using enum SampleType;
  const auto [type, colours] = GENERATE(table<SampleType, int>(
      {{u8, 3}, {u8, 4}, {i8, 1}, {u16, 2}, {i16, 3}, {u32, 4}, {i32, 1}, {f16, 1}, {f16, 3}, {f16, 4}, {f32, 3}}));
  const Format format{.colours = colours, .light = Light::data, .type = type};
  CAPTURE(to_string(format));
  const Image image =
      make_image({-2, 3, 0, 5, 3, 1}, format, [](auto x, auto y, auto, int c) { return x * y + c + 10; });
  check_on_driver(Graph{}.source(image).then("add", {{"value", 2}}), {.format = format}, Kernels::plain, 0);
}

}  // namespace kiln::test
