// The recursive filter of Gastal and Oliveira, "Domain Transform for Edge-Aware Image and Video Processing" (2011).
// Each pixel is drawn towards the one before it, by a weight that falls with the contrast between the two. That is done
// forwards and backwards along every row and then every column, several times, over ever shorter distances.

#include "kernels/domain_transform.hpp"
#include "ops/colour/saturate.hpp"

#include "ops/blur/lines.hpp"

#include <kiln/engine/stencil_op.hpp>
#include <kiln/engine/vectorised.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace kiln::smooth {
namespace {

using blur::Axis;

/// Contrast is measured on 8-bit colours, and summed over red, green and blue.
constexpr int white_level = 255, greatest_contrast = 3 * white_level;

/// The weight of a neighbour for each contrast.
using Feedback = std::array<float, greatest_contrast + 1>;

/// The contrast of a pixel with its neighbour, as a whole number.
struct Contrast {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Index<F> dx, Index<F> dy) {
    const auto level = [](const F& value) { return round(colour::saturate(value) * white_level); };
    const Rgba<F> step = map_rgb(in(0, 0), level) - map_rgb(in(dx, dy), level);
    const F contrast = abs(step.r) + abs(step.g) + abs(step.b);
    return {contrast, contrast, contrast, 1};
  }
};

/// One pass forwards and backwards along whole rows or whole columns.
class RecursivePass final : public AreaOp {
public:
  RecursivePass(Reading image, const Wire& contrast, Axis axis, const Feedback& feedback)
      : image_(std::move(image)),
        contrast_{contrast, contrast.format().working(Light::data, Alpha::none)},
        axis_(axis),
        feedback_(feedback) {}

  AreaLayout layout() const override {
    return {.inputs = {image_, contrast_},
            .outputs = {{image_.wire.bounds(), image_.format, image_.wire.metadata()}},
            .work = 30,
            .device_scratch_bytes = device_pixel_bytes(),
            .uncut = {axis_ == Axis::x, axis_ == Axis::y, false}};
  }

  void process(Job& job) const override {
    const Region region = job.region();
    // Each step waits for the last, so a few rows advance together. Columns all do, because they lie side by side.
    const std::int64_t rows = axis_ == Axis::x ? 4 : region.height;
    for (std::int64_t y = region.y; y < region.bottom(); y += rows) {
      const Region part{region.x, y, region.z, region.width, std::min(rows, region.bottom() - y), 1};
      blur::with_channels(image_.format.channels(), [&](auto channels) { filter<channels>(job, part); });
    }
  }

  void cl_process(ClJob& job) const override {
    const Region region = job.region();
    job.launch({.source = kernels::domain_transform,
                .kernel = "recursive_pass",
                .items = {axis_ == Axis::x ? region.height : region.width, 1, region.depth}},
               {static_cast<int>(axis_), job.table(std::as_bytes(std::span{feedback_})), greatest_contrast,
                job.scratch(region.pixels() * device_pixel_bytes())});
  }

private:
  /// The lines of a part of an image, along this pass's axis.
  template <class Float>
  struct Lines {
    Float* first;
    std::ptrdiff_t along, across;

    Float* at(std::int64_t place, std::int64_t line) const { return first + place * along + line * across; }
  };

  template <class Float>
  Lines<Float> lines_of(const BasicFloats<Float>& image, const Region& part) const {
    Lines<Float> lines{image.at(part.x, part.y), image.channels, image.row_stride};
    if (axis_ == Axis::y) std::swap(lines.along, lines.across);
    return lines;
  }

  /// A value that is not finite would spread over the whole image, so it draws no other.
  template <std::size_t Channels>
  static void draw(const float* pixel, const float* neighbour, float weight, float* result) {
    const auto drawn = [&](const auto& own, const auto& other) { return own + (other - own) * weight; };
    constexpr float largest = std::numeric_limits<float>::max();
    if constexpr (Channels == 4) {
      const Lanes<4> own = Lanes<4>::load(pixel), moved = drawn(own, Lanes<4>::load(neighbour));
      where(abs(moved) <= largest, moved, own).store(result);
    } else {
      for (std::size_t channel = 0; channel < Channels; ++channel) {
        const float moved = drawn(pixel[channel], neighbour[channel]);
        result[channel] = std::abs(moved) <= largest ? moved : pixel[channel];
      }
    }
  }

  template <std::size_t Channels>
  void filter(const Job& job, const Region& part) const {
    const Lines<const float> in = lines_of(job.input(0), part), contrast = lines_of(job.input(1), part);
    const Lines<float> out = lines_of(job.output(), part);
    const std::int64_t length = blur::interval_of(part, axis_).length, lines = part.pixels() / length;
    const auto weight = [&](std::int64_t place, std::int64_t line) {
      return feedback_[static_cast<int>(*contrast.at(place, line))];
    };

    for (std::int64_t line = 0; line < lines; ++line) std::copy_n(in.at(0, line), Channels, out.at(0, line));
    for (std::int64_t place = 1; place < length; ++place) {
      for (std::int64_t line = 0; line < lines; ++line) {
        draw<Channels>(in.at(place, line), out.at(place - 1, line), weight(place, line), out.at(place, line));
      }
    }
    for (std::int64_t place = length - 2; place >= 0; --place) {
      for (std::int64_t line = 0; line < lines; ++line) {
        draw<Channels>(out.at(place, line), out.at(place + 1, line), weight(place + 1, line), out.at(place, line));
      }
    }
  }

  std::size_t device_pixel_bytes() const { return std::bit_ceil(image_.format.channels() * sizeof(float)); }

  Reading image_, contrast_;
  Axis axis_;
  Feedback feedback_;
};

/// `edge_length` is the distance in pixels that a step from black to white in one channel stands for.
Feedback feedback_for(double std_dev, double edge_length) {
  // Less than this has no effect, except that it leads to subnormal numbers, which are slow.
  constexpr double negligible = 1e-12;
  Feedback feedback{};
  for (int contrast = 0; contrast <= greatest_contrast; ++contrast) {
    const double weight = std::exp(-std::numbers::sqrt2 * (1 + edge_length * contrast / white_level) / std_dev);
    feedback.at(contrast) = weight < negligible ? 0 : static_cast<float>(weight);
  }
  return feedback;
}

struct DomainTransform {
  static constexpr OpInfo info{.name = "domain-transform",
                               .summary = "Smooths far within regions and not across edges, at a cost that is fixed.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "n-iterations", .type = ParamType::integer, .initial = 3, .min = 1, .max = 5, .example = 1,
       .doc = "How often it filters the rows and columns. Fewer leave streaks along them."},
      {.name = "spatial-factor", .initial = 30, .min = 0, .max = 1000, .unit = "pixels", .example = 8,
       .doc = "The standard deviation of the blur where there is no edge."},
      {.name = "edge-preservation", .initial = 0.8, .min = 0, .max = 1, .example = 0.3,
       .doc = "How strongly edges stop the blur. At 0 they do not, and at 1 nothing changes."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    Wire image = node.input();
    const double std_dev = node.params().number("spatial-factor");
    const double preservation = node.params().number("edge-preservation");
    if (std_dev == 0 || preservation == 1 || image.bounds().empty()) return image;
    if (!image.bounds().bounded()) throw Error("the input is unbounded: crop it first");
    require_colour(image);

    const Format format = image.format().working(Light::encoded, Alpha::straight);
    const auto contrast_with = [&](int dx, int dy) {
      const Format whole{.colours = 1, .light = Light::data, .type = SampleType::u16};
      return add_stencil(node, stencil_of<Contrast>(), {{{image, format, Edge::clamp}}, whole, constants_of(dx, dy)});
    };
    const Wire with_left = contrast_with(-1, 0), with_above = contrast_with(0, -1);

    // Each iteration has half the standard deviation of the last, and their variances add up to the one asked for.
    const auto iterations = static_cast<int>(node.params().integer("n-iterations"));
    const double least_std_dev = std_dev * std::sqrt(3 / (std::pow(4, iterations) - 1));
    for (int left = iterations - 1; left >= 0; --left) {
      const Feedback feedback =
          feedback_for(std::ldexp(least_std_dev, left), std_dev * preservation / (1 - preservation));
      image = node.add_area<RecursivePass>(Reading{image, format}, with_left, Axis::x, feedback);
      image = node.add_area<RecursivePass>(Reading{image, format}, with_above, Axis::y, feedback);
    }
    return image;
  }
};

const RegisterOp<DomainTransform> domain_transform;

}  // namespace
}  // namespace kiln::smooth
