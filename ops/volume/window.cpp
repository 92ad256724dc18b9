#include "ops/histogram/found_values.hpp"
#include "ops/histogram/percentiles.hpp"
#include "ops/volume/value_range.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

namespace kiln::volume {
namespace {

/// The ends that the user has given, and the range or the percentiles of the input, which stand in for the others.
template <class F>
struct WindowEnds {
  F low, high, has_low, has_high, least, greatest;
};

/// A range that is empty sends everything to black, except what lies above a `high` that was found.
template <class F>
F windowed(F value, const WindowEnds<F>& ends) {
  // Only a user who gives both ends can mean to turn the range round.
  const auto has_low = ends.has_low > 0, has_high = ends.has_high > 0, has_values = ends.least <= ends.greatest;
  const F low = where(has_low, ends.low, where(has_high, min(ends.least, ends.high), where(has_values, ends.least, 0)));
  const F high =
      where(has_high, ends.high, where(has_low, max(ends.greatest, ends.low), where(has_values, ends.greatest, 1)));
  // The exact quotient would slow a GPU by a third. The quick one may fall just short of 1, so white is found without
  // it.
  const F offset = value - low, width = high - low, share = quick_quotient(offset, width);
  // No two tests are joined by && or ||, which GCC 12 would work out lane by lane under AVX-512.
  const F beyond = where(abs(width) > 0, F{1}, 1 - ends.has_high);
  return where(share > 0, where(abs(offset) < abs(width), min(share, 1), beyond), 0);
}

/// One end of the window, as the parameters describe it.
struct WindowEnd {
  std::optional<double> value;
  double percent;

  WindowEnd(const Params& params, const std::string& name, double usual_percent) : percent(usual_percent) {
    if (params.has(name)) value = params.number(name);
    if (!params.has(name + "-percentile")) return;
    if (value) throw Error(fmt::format("give either {0} or {0}-percentile, but not both", name));
    percent = params.number(name + "-percentile");
  }

  double in(const histogram::Histograms& all) const {
    return value ? *value : histogram::percentile(all.of(0), all.bins.front(), percent);
  }
};

/// Reports both ends, and returns them as constants.
Wire add_percentiles(Expansion& node, const Reading& input, const WindowEnd& low, const WindowEnd& high) {
  if (!low.value && !high.value && low.percent >= high.percent) {
    throw Error(fmt::format("the low percentile, {}, must be below the high one, {}", low.percent, high.percent));
  }
  const auto conclude = [low, high](const histogram::Histograms& all) {
    return ValueTable{{{"low", {low.in(all)}}, {"high", {high.in(all)}}}};
  };
  const histogram::Binning binning = histogram::binning_for(input.wire.info(), input.format, histogram::fine_levels);
  const Summary ends =
      histogram::add_histograms(node, {.samples = input, .binning = binning, .pooled = true, .conclude = conclude});
  return histogram::add_found_values(node, ends, 2);
}

/// Data with more than one channel, as red, green and blue.
struct WindowInColour {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F has_blue, F low, F high, F has_low, F has_high, F least, F greatest) {
    const WindowEnds<F> ends{low, high, has_low, has_high, least, greatest};
    return {windowed(in.r, ends), windowed(in.g, ends), windowed(in.b, ends) * has_blue, F{1}};
  }
};

struct Window {
  static constexpr OpInfo info{.name = "window", .summary = "Turns a range of data into grey, for viewing."};
  static constexpr Param params[]{
      {.name = "low", .example = -160, .doc = "The value that becomes black; by default the least in the input."},
      {.name = "high", .example = 240, .doc = "The value that becomes white; by default the greatest in the input."},
      {.name = "low-percentile",
       .min = 0,
       .max = 100,
       .example = 1,
       .doc = "In place of low: the percentile of the input that becomes black. Both ends are then reported."},
      {.name = "high-percentile",
       .min = 0,
       .max = 100,
       .example = 99,
       .doc = "In place of high: the percentile of the input that becomes white. Both ends are then reported."},
  };

  template <class F>
  static F channel(F in, F low, F high, F has_low, F has_high, F least, F greatest) {
    return windowed(in, WindowEnds<F>{low, high, has_low, has_high, least, greatest});
  }

  static Wire expand(Expansion& node) {
    const Format& format = node.input().format();
    // Equal steps of the data should look equal, so they are steps of encoded light.
    const Reading input{node.input(), format.working(Light::encoded, Alpha::straight)};
    PointLayout layout = layout_with_ends(node, input);
    if (!format.is_data()) return node.add_point(formula_of<Window>(), std::move(layout));

    if (format.colours == 4) node.warn()("the fourth channel is not shown; choose it with `load channel=3`");
    const bool in_colour = format.colours > 1;
    layout.format = {.colours = in_colour ? 3 : 1, .light = Light::encoded};
    if (in_colour) layout.constants.insert(layout.constants.begin(), format.colours > 2 ? 1.0f : 0.0f);
    const Wire picture =
        node.add_point(in_colour ? formula_of<WindowInColour>() : formula_of<Window>(), std::move(layout));
    Metadata metadata = picture.metadata();
    metadata.file_type = SampleType::u8;
    return picture.with_metadata(std::move(metadata));
  }

  /// Its constants are the fields of WindowEnds.
  static PointLayout layout_with_ends(Expansion& node, const Reading& input) {
    const Params& params = node.params();
    const WindowEnd low_end{params, "low", 0}, high_end{params, "high", 100};
    const bool has_low = low_end.value.has_value(), has_high = high_end.value.has_value();
    const auto low = static_cast<float>(low_end.value.value_or(0)),
               high = static_cast<float>(high_end.value.value_or(0));
    PointLayout layout{{input}, input.format, {low, high, has_low ? 1.0f : 0.0f, has_high ? 1.0f : 0.0f}};
    if (has_low && has_high) {
      if (low == high) throw Error("low and high are equal; for two levels use `threshold`");
      layout.constants.insert(layout.constants.end(), {low, high});
      return layout;
    }
    if (!input.wire.bounds().bounded()) throw Error("the input has no edges; crop it, or set both low and high");
    const bool has_percentile = params.has("low-percentile") || params.has("high-percentile");
    layout.computed_constants =
        has_percentile ? add_percentiles(node, input, low_end, high_end) : add_range(node, input);
    return layout;
  }
};

const RegisterOp<Window> window;

}  // namespace
}  // namespace kiln::volume
