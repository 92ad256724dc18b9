#pragma once

#include "engine/tiles/axes.hpp"

#include <kiln/engine/wire.hpp>

#include <array>
#include <optional>
#include <vector>

namespace kiln {

/// Whether every pixel outside the bounds is the same.
constexpr bool is_constant(Edge edge) { return edge == Edge::none || edge == Edge::black || edge == Edge::white; }

/// That pixel, in the format's channels.
std::array<float, 4> edge_pixel(Edge edge, const Format& format);

/// The coordinate inside `bounds` whose pixel stands at `at`, or none where a constant does.
std::optional<std::int64_t> edge_source(std::int64_t at, Interval bounds, Edge edge);

/// The pixels that stand in `wanted`, as one box, which is empty when there are none. Under `loop` it may run past the
/// far side of the bounds, and goes on from the near side.
Region edge_footprint(const Region& wanted, const Region& bounds, Edge edge);

/// A part of a footprint that lies inside the bounds, and its place in the footprint.
struct FootprintPart {
  Region source, place;
};

std::vector<FootprintPart> footprint_parts(const Region& footprint, const Region& bounds);

}  // namespace kiln
