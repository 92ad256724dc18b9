#pragma once

#include <fmt/format.h>
#include <kiln/engine/op.hpp>

#include <cmath>

namespace kiln {

/// A parameter that is a value: within `limit` of zero on colour, and unbounded on data, which has its own units.
inline double value_within(const Expansion& node, std::string_view name, double limit) {
  const double value = node.params().number(name);
  if (!node.input().format().is_data() && std::abs(value) > limit) {
    throw Error(
        fmt::format("'{}' is {}, which is out of range: on colour it goes from {} to {}", name, value, -limit, limit));
  }
  return value;
}

}  // namespace kiln
