#pragma once

namespace kiln::colour {

/// A formula's number, kept within 0 and 1. Unlike `clamp`, it turns NaN into 0.
template <class F>
F saturate(const F& value) {
  return where(value > 0, min(value, 1), 0);
}

}  // namespace kiln::colour
