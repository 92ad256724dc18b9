#pragma once

#include "graph/plan/stages.hpp"

#include <map>

namespace kiln {

/// The open writers of one pass, and how many rows each has been given. They stay open when an attempt fails, and the
/// next attempt skips the rows that they already have.
class Writers {
public:
  explicit Writers(const Dag& dag) : dag_(dag) {}

  /// Opens the writers of a plan, unless an earlier attempt did.
  void open(const Stages& stages);

  /// Passes the new rows of a packed band to their writer. Calls for different sinks may overlap.
  void write(const WriteStep& target, const ConstPixels& band);
  /// Passes a table to its writer, unless an earlier attempt did.
  void write(const ValuesStep& target, const ValueTable& table);

  /// Completes every file, still under its temporary name.
  void finish();
  /// Gives every file its final name.
  void publish();

private:
  /// One open writer, and the node that it belongs to.
  struct Open {
    std::size_t node = 0;
    std::unique_ptr<Writer> writer;
    /// The rows that each level has been given, counted through all its slices.
    std::vector<std::int64_t> rows_written;
  };

  /// The same for a table.
  struct OpenTable {
    std::size_t node = 0;
    const OpenTableWriter* opened_by = nullptr;
    std::unique_ptr<TableWriter> writer;
    bool is_written = false;
  };

  void open_image(const Stage& stage);
  void open_table(const Stage& stage);

  const Dag& dag_;
  std::vector<OpenTable> tables_;
  std::map<const Sink*, Open> open_;
  std::vector<Open*> in_order_;
};

}  // namespace kiln
