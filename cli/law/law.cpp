#include "cli/law/law.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace kiln::law {
namespace {

constexpr std::int64_t small_tile = 7;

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
  /// Relative above 1.
  double size = 0;
  std::string where;
};

/// Over the region of `part`. Two NaNs are equal.
Gap widest_gap(const Image& part, const Image& whole) {
  const ConstPixels found = part.pixels(), expected = whole.pixels();
  Gap widest;
  visit_samples(part, [&](std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
    const float a = sample_at(found, x, y, z, channel), b = sample_at(expected, x, y, z, channel);
    if (a == b || (std::isnan(a) && std::isnan(b))) return;
    const double relative = std::abs(double{a} - b) / std::max(1.0f, std::abs(b));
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

bool can_examine(const OpDefinition& op) {
  const auto needs_file = [&](const Param& param) {
    return param.type == ParamType::path && (param.required || op.info.input == Pad::absent);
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

Verdict Examiner::examine(const OpDefinition& op) {
  Verdict verdict;
  for (const Engines& engines : engines_) verdict.findings.push_back({engines.backend.name});
  for (const Alternatives& alternatives : trials_for(op)) {
    for (const Accepted& accepted : accepted_among(op, alternatives)) {
      ++verdict.trials;
      const Image reference = reference_.render(accepted.node, accepted.whole);
      for (std::size_t i = 0; i < engines_.size(); ++i) {
        Finding& finding = verdict.findings[i];
        if (!finding.breach.empty()) continue;
        try {
          finding.largest_difference =
              std::max(finding.largest_difference, try_on(engines_[i], op, accepted, reference));
        } catch (const Error& error) {
          finding.breach = fmt::format("with {}, {}", to_string(accepted), error.what());
        }
      }
    }
  }
  return verdict;
}

std::vector<Accepted> Examiner::accepted_among(const OpDefinition& op, const Alternatives& alternatives) {
  std::vector<Accepted> accepted;
  std::string first_refusal;
  const auto offer = [&](const Trial& trial) {
    try {
      accepted.push_back(accept(reference_, op, trial));
      return true;
    } catch (const Error& error) {
      if (first_refusal.empty()) first_refusal = error.what();
      return false;
    }
  };
  // Some ops do nothing until several of their parameters are set.
  for (const Trial& trial : alternatives) {
    if (!offer(trial)) offer(with_examples(op, trial));
  }
  if (!accepted.empty()) return accepted;
  const std::vector<Setting>& settings = alternatives.front().settings;
  throw Error(fmt::format("it refuses every input{}: {}",
                          settings.empty() ? "" : " when '" + settings.front().name + "' is set", first_refusal));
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
  const bool converted = accepted.trial.format.light != options.format->light;
  const double tolerance = converted ? std::max(op.info.tolerance, 1e-6) : op.info.tolerance;
  const Gap gap = widest_gap(premultiplied(whole), premultiplied(reference));
  if (gap.size <= tolerance) return gap.size;
  throw Error(fmt::format("it disagrees with the CPU by {:.3g}, and its tolerance is {:g}: {}", gap.size, tolerance,
                          gap.where));
}

}  // namespace kiln::law
