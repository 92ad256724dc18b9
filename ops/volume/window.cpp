#include "ops/volume/value_range.hpp"

#include <kiln/engine/formula.hpp>

namespace kiln::volume {
namespace {

/// The ends that the user has given, and the range of the input, which stands in for the others.
template <class F>
struct WindowEnds {
  F low, high, has_low, has_high, least, greatest;
};

/// A range that is empty sends everything to black.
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
  return where(share > 0 && abs(width) > 0, where(abs(offset) < abs(width), min(share, 1), 1), 0);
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
    const bool has_low = params.has("low"), has_high = params.has("high");
    const float low = has_low ? static_cast<float>(params.number("low")) : 0;
    const float high = has_high ? static_cast<float>(params.number("high")) : 0;
    PointLayout layout{{input}, input.format, {low, high, has_low ? 1.0f : 0.0f, has_high ? 1.0f : 0.0f}};
    if (has_low && has_high) {
      if (low == high) throw Error("low and high are equal; for two levels use `threshold`");
      layout.constants.insert(layout.constants.end(), {low, high});
      return layout;
    }
    if (!input.wire.bounds().bounded()) throw Error("the input has no edges; crop it, or set both low and high");
    layout.computed_constants = add_range(node, input);
    return layout;
  }
};

const RegisterOp<Window> window;

}  // namespace
}  // namespace kiln::volume
