#include "graph/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

/// Twice the least that will do lets each stage work a band ahead of the next.
std::uint64_t allowance_for(std::uint64_t peak, std::uint64_t budget) {
  return std::min(budget, std::max(2 * peak, peak + 64 * mebibyte));
}

[[noreturn]] void refuse_budget(const Footing& least, const Footing& budget) {
  const bool host = least.host > budget.host;
  if (!host && least.device <= budget.device)
    throw Error("a part of this graph needs a larger buffer than the device has");
  throw Error(fmt::format("this graph does not fit its {0} budget: it needs --{0} {1}M",
                          host ? "memory" : "device-memory", divide_up(host ? least.host : least.device, mebibyte)));
}

}  // namespace

Plan plan_placed(const Steps& steps, const Machine& machine) {
  // Memory beyond this buys little speed on the CPU, so tiles shrink a few times to stay under it.
  constexpr std::uint64_t modest_peak = 128 * mebibyte;
  constexpr double least_efficient_scale = 0.25;

  const DeviceLimits device = machine.device.value_or(DeviceLimits{});
  const Footing budget{machine.host_budget, device.budget};
  Plan plan{add_transfers(fuse(steps))};
  const bool resident = std::ranges::all_of(plan.stages, &Stage::on_device);
  const double least_scale = machine.tile > 0 ? 1 : resident ? 0x1p-22 : 0x1p-10;

  for (double scale = 1;; scale /= 2) {
    cut_into_tiles(plan.stages, machine, scale);
    plan.schedule = schedule(plan.stages);
    const Footing& peak = plan.schedule.peak;
    const bool fits = peak.within(budget) && plan.schedule.largest_device_buffer <= device.max_allocation;
    const bool roomy = peak.host <= std::min(modest_peak, budget.host / 2) && peak.device <= budget.device / 2;
    if (fits && (roomy || scale <= std::max(least_efficient_scale, least_scale))) break;
    if (scale <= least_scale) refuse_budget(peak, budget);
  }
  plan.allowance = {allowance_for(plan.schedule.peak.host, budget.host),
                    allowance_for(plan.schedule.peak.device, budget.device)};
  return plan;
}

}  // namespace kiln
