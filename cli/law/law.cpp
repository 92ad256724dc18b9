#include "cli/law/law.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace kiln::law {
namespace {

constexpr std::int64_t small_tile = 7;
/// The most that is compared of a result that reaches from the origin to an input far from it.
constexpr std::int64_t most_compared_pixels = 1 << 16;

/// Calls `visit(x, y, z, channel)` for each sample of an image.
template <class Visit>
void visit_samples(const Image& image, const Visit& visit) {
  const Region& region = image.info().bounds;
  for (std::int64_t z = region.z; z < region.back(); ++z) {
    for (std::int64_t y = region.y; y < region.bottom(); ++y) {
      for (std::int64_t x = region.x; x < region.right(); ++x) {
        for (int channel = 0; channel < image.info().format.channels(); ++channel) visit(x, y, z, channel);
      }
    }
  }
}

float sample_at(const ConstPixels& floats, std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
  return reinterpret_cast<const float*>(floats.at(x, y, z))[channel];
}

struct Gap {
  /// Relative to the expected value, or to the unit if that is larger.
  double size = 0;
  std::string where;
};

/// Over the region of `part`. Two NaNs are equal.
Gap widest_gap(const Image& part, const Image& whole, float unit = 1) {
  const ConstPixels found = part.pixels(), expected = whole.pixels();
  Gap widest;
  visit_samples(part, [&](std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
    const float a = sample_at(found, x, y, z, channel), b = sample_at(expected, x, y, z, channel);
    if (a == b || (std::isnan(a) && std::isnan(b))) return;
    const double relative = std::abs(double{a} - b) / std::max(unit, std::abs(b));
    const double size = std::isnan(relative) ? HUGE_VAL : relative;
    if (size > widest.size)
      widest = {size, fmt::format("channel {} at {},{},{} is {}, not {}", channel, x, y, z, a, b)};
  });
  return widest;
}

Image premultiplied(const Image& image) {
  const Format& format = image.info().format;
  Image copy{{image.info().bounds, format.working(format.light, Alpha::premultiplied)}};
  convert(image.pixels(), copy.pixels());
  return copy;
}

/// Under KILN_POISON every bit of a fresh buffer is set, which is a NaN that no arithmetic makes by itself.
void require_written(const Image& image) {
  const ConstPixels pixels = image.pixels();
  visit_samples(image, [&](std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
    if (std::bit_cast<std::uint32_t>(sample_at(pixels, x, y, z, channel)) != UINT32_MAX) return;
    throw Error(fmt::format("channel {} at {},{},{} was never written, or comes from beyond what needs() asks for",
                            channel, x, y, z));
  });
}

void require_same(const Image& part, const Image& whole, std::string_view how) {
  const Gap gap = widest_gap(part, whole);
  if (gap.size == 0) return;
  throw Error(fmt::format("{}, {}: needs() asks for too little, or a pixel depends on its job", how, gap.where));
}

void require_kernel(const Report& report) {
  const Report::Entry& node = report.nodes.back();
  if (!node.elided && (node.device == "cpu" || report.kernel_launches == 0)) {
    throw Error("it declares that it runs on OpenCL, but launched no kernel");
  }
}

/// Whether the op works in another light than its input has.
bool is_converted(const Accepted& accepted) {
  return !accepted.node.inputs().empty() && accepted.trial.format.light != accepted.whole.format->light;
}

Region inner_part(const Region& all) {
  return {all.x + all.width / 3, all.y + all.height / 2, all.z + all.depth / 4,
          (all.width + 1) / 2,   (all.height + 2) / 3,   (all.depth + 1) / 2};
}

}  // namespace

std::vector<Backend> backends(const std::vector<std::string>& devices) {
  constexpr std::array<const char*, simd_levels> names{"baseline", "avx2", "avx512"};
  std::vector<Backend> all;
  for (std::size_t level = 0; level <= static_cast<std::size_t>(best_simd()); ++level) {
    all.push_back({names.at(level), {.device = "cpu", .simd = static_cast<Simd>(level)}});
  }
  for (const std::string& device : devices) {
    all.push_back({device + " plain", {.device = device, .kernels = Kernels::plain}});
    all.push_back({device + " tuned", {.device = device, .kernels = Kernels::tuned}});
  }
  return all;
}

bool can_examine(const OpDefinition& op, const std::vector<Setting>& given) {
  const auto needs_file = [&](const Param& param) {
    const bool is_given = std::ranges::count(given, std::string{param.name}, &Setting::name) > 0;
    return param.type == ParamType::path && ((param.required && !is_given) || op.inputs.empty());
  };
  return !op.info.saves && std::ranges::none_of(op.params, needs_file);
}

Examiner::Examiner(const std::vector<Backend>& backends) {
  for (const Backend& backend : backends) {
    EngineOptions tiled = backend.options;
    tiled.tile = small_tile;
    engines_.push_back({backend, Engine{backend.options}, Engine{tiled}});
  }
}

Verdict Examiner::examine(const OpDefinition& op, const std::vector<Setting>& given) {
  Verdict verdict;
  for (const Engines& engines : engines_) verdict.findings.push_back({engines.backend.name});
  for (const Accepted& accepted : accepted_trials(op, given)) {
    ++verdict.trials;
    const Image reference = reference_.render(accepted.node, accepted.whole);
    for (std::size_t i = 0; i < engines_.size(); ++i) {
      Finding& finding = verdict.findings[i];
      if (!finding.breach.empty()) continue;
      try {
        finding.largest_difference = std::max(finding.largest_difference, try_on(engines_[i], op, accepted, reference));
      } catch (const Error& error) {
        finding.breach = fmt::format("with {}, {}", to_string(accepted), error.what());
      }
    }
  }
  return verdict;
}

std::vector<Accepted> Examiner::accepted_trials(const OpDefinition& op, const std::vector<Setting>& given) {
  std::vector<Accepted> accepted;
  for (const Alternatives& alternatives : trials_for(op, given)) {
    const std::size_t before = accepted.size();
    std::optional<std::string> refusal;
    for (const Trial& trial : alternatives) {
      // Some ops do nothing until several of their parameters are set, and some settings need an optional input.
      const auto reason = offer(op, {trial, with_examples(op, trial), with_all_inputs(trial)}, accepted);
      if (!refusal) refusal = reason;
    }
    // The values that are given may rule out the example of another parameter.
    const bool may_refuse = !given.empty() && before > 0;
    if (accepted.size() > before || may_refuse) continue;
    const std::vector<Setting>& settings = alternatives.front().settings;
    throw Error(fmt::format("it refuses every input{}: {}",
                            settings.empty() ? "" : " when '" + settings.front().name + "' is set", *refusal));
  }
  for (const Trial& trial : rounding_trials(op, given)) {
    if (offer(op, {trial}, accepted)) continue;
    Region& region = accepted.back().whole.region;
    if (region.pixels() > most_compared_pixels) region = intersection(region, trial.bounds);
    // A curve on the way in would round differently by itself, which is no fault of the op's.
    if (region.empty() || is_converted(accepted.back())) accepted.pop_back();
  }
  return accepted;
}

std::optional<std::string> Examiner::offer(const OpDefinition& op, const std::vector<Trial>& trials,
                                           std::vector<Accepted>& to) {
  std::optional<std::string> refusal;
  for (const Trial& trial : trials) {
    try {
      to.push_back(accept(reference_, op, trial));
      return std::nullopt;
    } catch (const Error& error) {
      // What the engine has wrapped is a fault in the op's code, and no refusal.
      if (dynamic_cast<const std::nested_exception*>(&error) != nullptr) throw;
      if (!refusal) refusal = error.what();
    }
  }
  return refusal;
}

double Examiner::try_on(Engines& engines, const OpDefinition& op, const Accepted& accepted, const Image& reference) {
  Report report;
  RenderOptions options = accepted.whole;
  options.report = &report;
  const Image whole = engines.whole.render(accepted.node, options);
  if (engines.backend.options.device != "cpu" && op.info.opencl) require_kernel(report);
  require_written(whole);
  require_same(engines.tiled.render(accepted.node, options), whole, fmt::format("in tiles of {}", small_tile));
  options.region = inner_part(options.region);
  require_same(engines.whole.render(accepted.node, options), whole, "in a part of the result");

  // An op's tolerance is for equal input, which it does not get where a curve is applied on the way in.
  const double tolerance = is_converted(accepted) ? std::max(op.info.tolerance, 1e-6) : op.info.tolerance;
  // A sum of large numbers is only as precise as they are, however small it comes out.
  const float unit = accepted.trial.samples == Samples::counts ? largest_count : 1;
  const Gap gap = widest_gap(premultiplied(whole), premultiplied(reference), unit);
  if (gap.size <= tolerance) return gap.size;
  const std::string_view cause =
      accepted.trial.samples == Samples::noise
          ? ""
          : "; it agrees on noise, so the likely cause is a fused multiply-add, which rounds once where a * b + c "
            "rounds twice: start the kernel with `#pragma OPENCL FP_CONTRACT OFF`, and compile the C++ with "
            "-ffp-contract=off";
  throw Error(fmt::format("it disagrees with the CPU by {:.3g}, and its tolerance is {:g}: {}{}", gap.size, tolerance,
                          gap.where, cause));
}

}  // namespace kiln::law
