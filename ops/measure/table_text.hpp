#pragma once

#include <kiln/engine/value_table.hpp>
#include <kiln/support/byte_sink.hpp>

#include <cstdint>

namespace kiln::measure {

/// In the order of the choices of `measure format=`.
enum class TableFormat : std::uint8_t { csv, json };

/// Appends a table as text, whose numbers read back exactly in any locale. The names of its columns must need no
/// quoting or escapes: they hold only letters, digits and `_`.
///
/// CSV follows RFC 4180, has a header, and spells `NaN`, `Inf` and `-Inf`. JSON is a list with an object for each row,
/// and has `null` for those three.
void write_table(const ValueTable& table, TableFormat format, ByteSink& sink);

}  // namespace kiln::measure
