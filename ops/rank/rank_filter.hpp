#pragma once

#include "ops/rank/histogram_filter.hpp"
#include "ops/volume/kernel.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>

namespace kiln::rank {

/// What the ops over neighbourhoods in three dimensions share.
struct RankFilter {
  // clang-format off
  static constexpr Param size_param
      {.name = "size", .type = ParamType::text, .initial = "3x3x3", .example = "19x8x2",
       .doc = "The neighbourhood's sides along x, y and z. One number is a cube, and a picture ignores the third."};
  static constexpr Param params[]{
      size_param,
      {.name = "shape", .type = ParamType::choice, .initial = "box", .choices = "box ball diamond",
       .doc = "The whole box, or the pixels whose centres lie in an ellipsoid or an octahedron that touches its faces."},
      {.name = "abyss-policy", .type = ParamType::choice, .initial = "clamp", .choices = edge_choices,
       .doc = "What lies outside the input."}};
  // clang-format on

  static Reading reading_of(const Expansion& node) {
    return {node.input(), node.input().format().working(Light::linear, Alpha::premultiplied),
            node.params().choice<Edge>("abyss-policy")};
  }

  static Triple size_of(const Expansion& node) {
    constexpr Triple largest = HistogramFilter::largest_size;
    auto [x, y, z] = volume::parse_sides(node.params().text("size"));
    if (node.input().bounds().depth <= 1) z = std::min<std::int64_t>(z, 1);
    if (std::min({x, y, z}) < 1 || x > largest[0] || y > largest[1] || z > largest[2]) {
      throw Error(fmt::format("size must be from 1x1x1 to {}, not {}x{}x{}", fmt::join(largest, "x"), x, y, z));
    }
    return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
  }
};

}  // namespace kiln::rank
