#include "ops/distance/pass.hpp"
#include "ops/edge/white.hpp"

#include <kiln/engine/formula.hpp>

namespace kiln::distance {
namespace {

Format numbers() { return {.colours = 1, .light = Light::data}; }

/// The background is 0, and the rest is 1. The threshold may rise from slice to slice.
struct Foreground {
  template <class F>
  static F channel(F in, Position<F> at, F threshold, F rise) {
    return where(in > threshold + at.z * rise, F{1}, 0);
  }
};

struct CappedDistance {
  template <class F>
  static F channel(F distance, F greatest, F factor) {
    return min(distance, greatest) * factor;
  }
};

struct NormalisedDistance {
  /// `ranges` holds the least and the greatest distance of each slice.
  template <class F>
  static F channel(F distance, Position<F> at, F first_slice, F white, Table<F> ranges) {
    const F greatest = ranges[2 * (at.z - first_slice) + 1];
    return where(greatest > 0, distance / greatest * white, 0);
  }
};

struct DistanceTransform {
  static constexpr OpInfo info{.name = "distance-transform",
                               .summary = "Gives each pixel its distance to the nearest dark one, as opaque grey.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "metric", .type = ParamType::choice, .initial = "euclidean", .choices = "euclidean manhattan chebyshev",
       .doc = "Equal distances from a point form a circle, a diamond or a square."},
      {.name = "edge-handling", .type = ParamType::choice, .initial = "below", .choices = "above below",
       .doc = "Whether the outside of the input counts as above the threshold, or as dark."},
      {.name = "threshold-lo", .initial = 0.0001, .min = 0, .max = 1, .example = 0.2,
       .doc = "A pixel is dark if its linear luminance is no higher."},
      {.name = "threshold-hi", .initial = 1, .min = 0, .max = 1, .example = 0.8,
       .doc = "Where the thresholds of averaging end. It also multiplies a result that is averaged or normalised."},
      {.name = "averaging", .type = ParamType::integer, .initial = 0, .min = 0, .max = 1000, .example = 3,
       .doc = "Takes the mean of the distances for this many thresholds between the two. It needs a picture."},
      {.name = "normalize", .type = ParamType::boolean, .initial = true,
       .doc = "Divides by the greatest distance in the picture or slice. Otherwise the result is in pixels."}};
  // clang-format on

  /// For averaging, each threshold gets a slice of its own.
  static Wire foreground_of(Expansion& node, const Reading& grey) {
    const Params& params = node.params();
    // The input is zero outside its bounds, so a margin is background.
    const std::int64_t margin = params.text("edge-handling") == "below" ? 1 : 0;
    Region bounds = grey.wire.bounds().grown(margin, margin);
    if (!bounds.bounded()) throw Error("the input has no edges; crop it first");

    const double low = params.number("threshold-lo"), white = edge::white_of(grey.wire);
    double rise = 0;
    if (const std::int64_t thresholds = params.integer("averaging"); thresholds > 0) {
      if (bounds.depth > 1) throw Error("averaging needs a picture, and the input is a volume; take a slice of it");
      rise = (params.number("threshold-hi") - low) / static_cast<double>(thresholds + 1);
      bounds.z = 0;
      bounds.depth = thresholds;
    }
    return node.add_point(formula_of<Foreground>(), {.inputs = {grey},
                                                     .format = numbers(),
                                                     .constants = constants_of((low + rise) * white, rise * white),
                                                     .bounds = bounds});
  }

  /// The distances, or their mean times threshold-hi, within the input's bounds.
  static Wire distances_of(Expansion& node, const Reading& grey) {
    const Params& params = node.params();
    const Wire foreground = foreground_of(node, grey);
    Region slice = foreground.bounds();
    slice.depth = 1;
    Metric metric = metric_for(slice, {1, 1, 1});
    metric.norm = params.choice<Norm>("metric");

    const Region& bounds = grey.wire.bounds();
    const bool averages = params.integer("averaging") > 0;
    // Only a slice without any background reaches this cap.
    const Wire distances = node.add_point(
        formula_of<CappedDistance>(),
        {.inputs = {{add_distances(node, {foreground, numbers()}, metric), numbers()}},
         .format = numbers(),
         .constants = constants_of(bounds.width + bounds.height, averages ? params.number("threshold-hi") : 1)});
    return node.add_copy(averages ? node.add("project", {distances}, {{"mode", "mean"}}) : distances, numbers(),
                         bounds);
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    if (input.bounds().empty()) return input;
    const bool is_data = input.format().is_data() && input.format().colours == 1;
    if (!is_data) require_colour(input);
    const Format format = is_data ? numbers() : Format{.colours = 1};
    const Reading distances{distances_of(node, {input, format}), numbers()};

    const bool normalises = node.params().boolean("normalize");
    Metadata metadata = input.metadata();
    metadata.labels = false;
    metadata.overshoot = 0;
    if (is_data) metadata.full_scale = normalises ? 1 : 0;
    if (!normalises) return node.add_copy(distances.wire, format, input.bounds()).with_metadata(std::move(metadata));
    const PointLayout layout{.inputs = {distances},
                             .format = format,
                             .constants = constants_of(input.bounds().z, node.params().number("threshold-hi")),
                             .computed_table = node.add_reduction({.values = distances, .per_slice = true})};
    return node.add_point(formula_of<NormalisedDistance>(), layout).with_metadata(std::move(metadata));
  }
};

const RegisterOp<DistanceTransform> distance_transform;

}  // namespace
}  // namespace kiln::distance
