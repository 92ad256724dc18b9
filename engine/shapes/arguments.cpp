#include "engine/shapes/arguments.hpp"

#include "engine/opencl/codegen.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <optional>
#include <tuple>

namespace kiln {
namespace {

constexpr std::size_t alpha_component = 3;

/// The stored channel that a component of an Rgba shows, if there is one.
std::optional<std::size_t> channel_in(std::size_t component, const Format& format) {
  if (format.colours == 1 && component != alpha_component) return 0;
  const std::vector<std::size_t> components = stored_components(format);
  const auto found = std::ranges::find(components, component);
  return found == components.end() ? std::nullopt : std::optional<std::size_t>{found - components.begin()};
}

/// A formula that returns its second input.
struct SecondInput {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(const Rgba<F>& /*first*/, const Rgba<F>& second) {
    return second;
  }
};

}  // namespace

std::vector<std::size_t> stored_components(const Format& format) {
  std::vector<std::size_t> components{0, 1, 2, 3};
  components.resize(format.colours);
  if (format.has_alpha()) components.push_back(alpha_component);
  return components;
}

float* plane_of(std::size_t floats, Job& job) {
  // An odd number of cache lines, so that several planes do not compete for the same cache sets.
  const std::span plane = job.scratch(((floats / widest_vector + 2) | 1U) * widest_vector);
  std::ranges::fill(plane.subspan(floats), 0.0f);
  return plane.data();
}

RgbaPlanes::RgbaPlanes(const Format& format, std::size_t floats, Job& job)
    : loops_(sample_loops(job.simd())), channels_(format.channels()) {
  for (int channel = 0; channel < channels_; ++channel) stored_.at(channel) = plane_of(floats, job);
  for (std::size_t component = 0; component < planes_.size(); ++component) {
    if (const auto channel = channel_in(component, format)) {
      planes_.at(component) = stored_.at(*channel);
    } else {
      planes_.at(component) = plane_of(floats, job);
      std::fill_n(planes_.at(component), floats, component == alpha_component ? 1.0f : 0.0f);
    }
  }
}

void RgbaPlanes::fill(std::ptrdiff_t offset, const float* pixels, std::size_t count) const {
  std::array<float*, 4> to{};
  for (int channel = 0; channel < channels_; ++channel) to.at(channel) = stored_.at(channel) + offset;
  loops_.deinterleave(pixels, to.data(), channels_, count);
}

PositionPlanes::PositionPlanes(std::size_t longest_run, Job& job) {
  for (float*& plane : planes_) std::fill_n(plane = plane_of(longest_run, job), longest_run, 0.0f);
}

void PositionPlanes::fill(const Region& run, const std::array<float, 2>& shift) const {
  const auto first = static_cast<int>(run.x), count = static_cast<int>(run.width);
  const float beside = shift[0];
  for (int x = 0; x < count; ++x) planes_[0][x] = static_cast<float>(first + x) + beside;
  std::fill_n(planes_[1], count, static_cast<float>(run.y) + shift[1]);
  std::fill_n(planes_[2], count, static_cast<float>(run.z));
}

std::string rgba_function(std::size_t input, const Format& format) {
  std::array<std::string, 4> components{"0.0f", "0.0f", "0.0f", "1.0f"};
  for (std::size_t component = 0; component < components.size(); ++component) {
    if (const auto channel = channel_in(component, format)) {
      components.at(component) = format.channels() == 1 ? "p" : fmt::format("p.s{}", *channel);
    }
  }
  return fmt::format("static inline float4 rgba{}(pixel{} p) {{ return (float4)({}); }}\n", input, index_suffix(input),
                     fmt::join(components, ", "));
}

Reading aligned_with(Expansion& node, const Reading& first, Reading other) {
  const Region& slices = first.wire.bounds();
  Region bounds = other.wire.bounds();
  if (bounds.empty() || (slices.depth == 1 && bounds.depth == 1 && bounds.z == slices.z)) return other;
  if (bounds.depth == 1) std::tie(bounds.z, bounds.depth) = std::tie(slices.z, slices.depth);
  other.wire =
      node.add_point(formula_of<SecondInput>(), {.inputs = {first, other}, .format = other.format, .bounds = bounds});
  return other;
}

}  // namespace kiln
