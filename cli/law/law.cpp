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
  /// Relative to the expected value, or to the unit if that is larger.
  double size = 0;
  std::string where;
};

/// The size of the gap between two numbers. Two NaNs are equal.
double gap_between(double found, double expected, double unit) {
  if (found == expected || (std::isnan(found) && std::isnan(expected))) return 0;
  const double relative = std::abs(found - expected) / std::max(unit, std::abs(expected));
  return std::isnan(relative) ? HUGE_VAL : relative;
}

/// Over the region of `part`.
Gap widest_gap(const Image& part, const Image& whole, double unit = 1) {
  const ConstPixels found = part.pixels(), expected = whole.pixels();
  Gap widest;
  visit_samples(part, [&](std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
    const float a = sample_at(found, x, y, z, channel), b = sample_at(expected, x, y, z, channel);
    if (const double size = gap_between(a, b, unit); size > widest.size)
      widest = {size, fmt::format("channel {} at {},{},{} is {}, not {}", channel, x, y, z, a, b)};
  });
  return widest;
}

Gap widest_gap(const ValueTable& found, const ValueTable& expected, double unit = 1) {
  if (found.rows() != expected.rows())
    return {HUGE_VAL, fmt::format("its table has {} rows, not {}", found.rows(), expected.rows())};
  Gap widest;
  for (const ValueTable::Column& column : expected.columns) {
    const std::vector<double>& values = found[column.name];
    for (std::size_t row = 0; row < values.size(); ++row) {
      const double a = values[row], b = column.values[row];
      if (const double size = gap_between(a, b, unit); size > widest.size)
        widest = {size, fmt::format("the value '{}' in row {} is {}, not {}", column.name, row, a, b)};
    }
  }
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

/// The values of a node, which must be the same in small tiles.
ValueTable values_in_any_tiles(const Node& node, Engine& whole, Engine& tiled, Report& report) {
  ValueTable values = whole.values(node, {.report = &report});
  const Gap gap = widest_gap(tiled.values(node), values);
  if (gap.size == 0) return values;
  throw Error(fmt::format("in tiles of {}, {}: it depends on how the jobs are cut", small_tile, gap.where));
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
    return param.type == ParamType::path && ((param.required && (!is_given || op.info.saves)) || op.inputs.empty());
  };
  return std::ranges::none_of(op.params, needs_file);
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
  for (const Reference& reference : references_for(reference_, op, given)) {
    ++verdict.trials;
    for (std::size_t i = 0; i < engines_.size(); ++i) {
      Finding& finding = verdict.findings[i];
      if (!finding.breach.empty()) continue;
      try {
        finding.largest_difference = std::max(finding.largest_difference, try_on(engines_[i], op, reference));
      } catch (const Error& error) {
        finding.breach = fmt::format("with {}, {}", to_string(reference.accepted), error.what());
      }
    }
  }
  return verdict;
}

double Examiner::try_on(Engines& engines, const OpDefinition& op, const Reference& reference) {
  const Accepted& accepted = reference.accepted;
  Report report;
  RenderOptions options = accepted.whole;
  options.report = &report;
  const Image whole = engines.whole.render(accepted.node, options);
  // An op that only passes its image on does all its work for the values, so the report of those comes last.
  const ValueTable values = reference.values.columns.empty()
                                ? ValueTable{}
                                : values_in_any_tiles(accepted.node, engines.whole, engines.tiled, report);
  if (engines.backend.options.device != "cpu" && op.info.opencl) require_kernel(report);
  require_written(whole);
  require_same(engines.tiled.render(accepted.node, options), whole, fmt::format("in tiles of {}", small_tile));
  options.region = inner_part(options.region);
  require_same(engines.whole.render(accepted.node, options), whole, "in a part of the result");

  // An op's tolerance is for equal input, which it does not get where a curve is applied on the way in.
  const double tolerance = is_converted(accepted) ? std::max(op.info.tolerance, 1e-6) : op.info.tolerance;
  // A sum of large numbers is only as precise as they are, however small it comes out.
  const double unit = accepted.trial.samples == Samples::counts ? largest_count : 1;
  const Gap gap = std::ranges::max(widest_gap(premultiplied(whole), premultiplied(reference.pixels), unit),
                                   widest_gap(values, reference.values, unit), {}, &Gap::size);
  if (gap.size <= tolerance) return gap.size;
  if (op.info.discontinuous) {
    // The curve's rounding may have carried a sample across a jump, so an input that needs no curve decides.
    if (const auto direct = without_curve(reference_, op, accepted)) return try_on(engines, op, *direct);
  }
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
