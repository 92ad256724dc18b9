#include "ops/io/upright.hpp"

#include "ops/transform/move.hpp"

#include <kiln/formats/orientation.hpp>

namespace kiln::io {
namespace {

using transform::Linear;

/// The map from the upright image to the stored one, which has these bounds. The corner of both is the origin.
transform::Matrix to_stored(const Region& stored, int orientation) {
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const Linear x{.x = 1}, y{.y = 1}, column = transposed ? y : x, row = transposed ? x : y;
  const Linear width{.constant = static_cast<double>(stored.width)};
  const Linear height{.constant = static_cast<double>(stored.height)};
  return {from_right ? width - column : column, from_bottom ? height - row : row};
}

}  // namespace

Wire upright(Expansion& node, const Wire& stored) {
  const int orientation = orientation_of(stored.metadata());
  if (orientation == 1) return stored;
  Region bounds = stored.bounds();
  if (is_transposed(stored.metadata())) std::swap(bounds.width, bounds.height);
  Metadata metadata = stored.metadata();
  metadata.file.orientation.reset();
  return transform::add_move(node, stored.with_metadata(std::move(metadata)), Edge::none,
                             to_stored(stored.bounds(), orientation), bounds);
}

}  // namespace kiln::io
