#include "ops/measure/table_text.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace kiln::measure {
namespace {

void append_number(std::string& text, double number, bool is_integer, TableFormat format) {
  if (!std::isfinite(number)) {
    text += format == TableFormat::json ? "null" : std::isnan(number) ? "NaN" : number > 0 ? "Inf" : "-Inf";
    return;
  }
  constexpr std::size_t longest_number = 32;
  std::array<char, longest_number> digits{};
  char *const first = digits.data(), *const last = first + digits.size();
  char* const end = is_integer ? std::to_chars(first, last, static_cast<std::int64_t>(number)).ptr
                               : std::to_chars(first, last, number).ptr;
  text.append(first, end);
  // A reader that guesses the type of a column then takes it for floats in every file.
  if (!is_integer && std::none_of(first, end, [](char c) { return c == '.' || c == 'e'; })) text += ".0";
}

std::string csv_header(const ValueTable& table) {
  std::string header;
  for (const ValueTable::Column& column : table.columns) header += (header.empty() ? "" : ",") + column.name;
  return header + "\r\n";
}

void append_row(std::string& text, const ValueTable& table, std::size_t row, TableFormat format) {
  const bool is_json = format == TableFormat::json;
  if (is_json) text += row == 0 ? "\n  {" : ",\n  {";
  for (const ValueTable::Column& column : table.columns) {
    if (&column != table.columns.data()) text += is_json ? ", " : ",";
    if (is_json) text.append("\"").append(column.name).append("\": ");
    append_number(text, column.values[row], column.integers, format);
  }
  text += is_json ? "}" : "\r\n";
}

}  // namespace

void write_table(const ValueTable& table, TableFormat format, ByteSink& sink) {
  constexpr std::size_t rows_per_piece = 4096;
  const auto append = [&](std::string_view text) { sink.append(std::as_bytes(std::span{text})); };
  append(format == TableFormat::json ? "[" : csv_header(table));

  // Each thread spells one piece at a time, so the whole text is never in memory.
  std::vector<std::string> pieces(thread_count());
  for (std::size_t first = 0; first < table.rows(); first += pieces.size() * rows_per_piece) {
    parallel_for(pieces.size(), [&](std::size_t piece) {
      std::string text;
      const std::size_t start = first + piece * rows_per_piece, end = std::min(start + rows_per_piece, table.rows());
      for (std::size_t row = start; row < end; ++row) append_row(text, table, row, format);
      pieces[piece] = std::move(text);
    });
    std::ranges::for_each(pieces, append);
  }
  if (format == TableFormat::json) append("\n]\n");
}

}  // namespace kiln::measure
