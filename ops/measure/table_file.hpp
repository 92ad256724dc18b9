#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::measure {

/// Where a node's table goes, by its parameters `path` and `format`. Throws Error if they name no place for a table.
///
/// Without a path the writer does nothing. The table is then still computed when the graph is run, for the report.
OpenTableWriter table_writer_for(const Expansion& node);

}  // namespace kiln::measure
