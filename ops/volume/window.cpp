#include "ops/volume/value_range.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>

namespace kiln::volume {
namespace {

/// A range that is empty sends everything to black.
template <class F>
F windowed(F value, F low, F high) {
  const F share = (value - low) / (high - low);
  return where(share > 0 && abs(high - low) > 0, min(share, 1), 0);
}

/// Data with more than one channel, as red, green and blue.
struct WindowInColour {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F low, F high, F has_blue) {
    return {windowed(in.r, low, high), windowed(in.g, low, high), windowed(in.b, low, high) * has_blue, F{1}};
  }
};

struct Window {
  static constexpr OpInfo info{.name = "window", .summary = "Turns a range of data into grey, for viewing."};
  static constexpr Param params[]{
      {.name = "low", .example = -160, .doc = "The value that becomes black; by default the least in the input."},
      {.name = "high", .example = 240, .doc = "The value that becomes white; by default the greatest in the input."},
  };

  template <class F>
  static F channel(F in, F low, F high) {
    return windowed(in, low, high);
  }

  static Wire expand(Expansion& node) {
    const Format& format = node.input().format();
    // Equal steps of the data should look equal, so they are steps of encoded light.
    const Reading input{node.input(), format.working(Light::encoded, Alpha::straight)};
    const auto [low, high] = range_to_show(node, input);
    if (!format.is_data()) return node.add_point(formula_of<Window>(), {{input}, input.format, {low, high}});

    if (format.colours == 4) node.warn()("the fourth channel is not shown; choose it with `load channel=3`");
    const Format shown{.colours = format.colours == 1 ? 1 : 3, .light = Light::encoded};
    const Wire picture = format.colours == 1
                             ? node.add_point(formula_of<Window>(), {{input}, shown, {low, high}})
                             : node.add_point(formula_of<WindowInColour>(),
                                              {{input}, shown, {low, high, format.colours > 2 ? 1.0f : 0.0f}});
    Metadata metadata = picture.metadata();
    metadata.file_type = SampleType::u8;
    return picture.with_metadata(std::move(metadata));
  }

  static ValueRange range_to_show(Expansion& node, const Reading& input) {
    const Params& params = node.params();
    const auto given = [&](const char* name) { return static_cast<float>(params.number(name)); };
    if (params.has("low") && params.has("high")) {
      if (given("low") == given("high")) throw Error("low and high are equal; for two levels use `threshold`");
      return {given("low"), given("high")};
    }
    if (!input.wire.bounds().bounded()) throw Error("the input has no edges; crop it, or set both low and high");
    const ValueRange whole = enclosing(channel_ranges(node, input));
    // Only a user who gives both ends can mean to turn the range round.
    if (params.has("low")) return {given("low"), std::max(whole.high, given("low"))};
    if (params.has("high")) return {std::min(whole.low, given("high")), given("high")};
    return whole.low <= whole.high ? whole : ValueRange{0, 1};
  }
};

const RegisterOp<Window> window;

}  // namespace
}  // namespace kiln::volume
