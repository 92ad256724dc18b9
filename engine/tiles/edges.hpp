#pragma once

#include "engine/tiles/axes.hpp"

#include <kiln/engine/wire.hpp>

#include <array>
#include <optional>
#include <vector>

namespace kiln {

/// Whether every pixel outside the bounds is the same.
constexpr bool is_constant(Edge edge) { return edge == Edge::none || edge == Edge::black || edge == Edge::white; }

/// The pixel outside the bounds under a constant edge rule, in the format's channels.
std::array<float, 4> edge_pixel(Edge edge, const Format& format);

/// The coordinate inside `bounds` that the edge rule reads for the coordinate `at`, or none if the rule gives a
/// constant.
std::optional<std::int64_t> edge_source(std::int64_t at, Interval bounds, Edge edge);

/// The footprint of `wanted`: one box around the pixels that the edge rule reads to fill it. It is empty if none are
/// read. Under `loop` it may run past the far side of the bounds, which means that it continues from the near side.
Region edge_footprint(const Region& wanted, const Region& bounds, Edge edge);

/// One piece of a footprint: where its pixels are inside the bounds, and where they belong in the footprint.
struct FootprintPart {
  Region source, place;
};

/// Cuts a footprint where it wraps around the bounds.
std::vector<FootprintPart> footprint_parts(const Region& footprint, const Region& bounds);

}  // namespace kiln
