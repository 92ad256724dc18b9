#pragma once

#include "engine/tiles/tiled_image.hpp"

#include <kiln/engine/value_table.hpp>

#include <memory>

namespace kiln {

/// A table that a summary in the tile cache may hold too.
using SharedTable = std::shared_ptr<ValueTable>;

/// The table that the tile of a summary holds, without a copy.
SharedTable table_in_summary(const Tile& summary);

/// A table with a column for each channel of some data, and a row for each pixel.
SharedTable table_of_pixels(const ConstPixels& pixels, const std::vector<std::string>& column_names);

/// The table itself, which is moved unless something else holds it. Null gives a table without columns.
ValueTable unshared(SharedTable&& shared);

}  // namespace kiln
