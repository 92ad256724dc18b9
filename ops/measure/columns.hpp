#pragma once

#include "ops/measure/label_rows.hpp"

#include <kiln/engine/image_info.hpp>
#include <kiln/engine/value_table.hpp>

namespace kiln::measure {

/// The table of `measure`, from the moments of the labels in an image.
ValueTable table_of(const LabelRows& rows, const ImageInfo& labels);

/// The bytes of that table's values.
std::size_t table_bytes(const LabelRows& rows);

}  // namespace kiln::measure
