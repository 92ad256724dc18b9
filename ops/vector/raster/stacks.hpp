#pragma once

#include "ops/vector/raster/column_set.hpp"
#include "ops/vector/raster/tile_map.hpp"

#include <span>
#include <vector>

namespace kiln::contour {

/// Neighbouring tiles of a band that a shape covers alike.
struct Span {
  /// In tiles.
  int first = 0, end = 0;
  /// The boundary within each of them, which needs no other tile. With no edges the tiles are wholly covered.
  std::uint32_t first_edge = 0, edge_count = 0;
};

/// Stacks the spans of a band tile by tile. What is hidden is left out, and flat layers are merged.
class Stacker {
public:
  explicit Stacker(int columns) : run_starts_(columns), run_at_(columns + 1) {}

  /// Starts a coat that lies below all earlier ones.
  void begin_coat(const Coat& coat) { coats_.push_back(coat); }
  /// Adds a span to the last coat.
  void add(const Span& span) { spans_.push_back({span, static_cast<std::uint32_t>(coats_.size() - 1)}); }

  /// Returns the band, and starts the next. The coats refer to `shadings`, and the spans to `edges`.
  BandMap finish(std::span<const Shading> shadings, std::span<const TileEdge> edges);

private:
  struct CoatedSpan {
    Span span;
    std::uint32_t coat = 0;
  };

  struct Entry {
    /// It starts as `coats_[origin]`, and may be merged with others.
    Coat coat;
    std::uint32_t origin = 0, first_edge = 0, edge_count = 0;

    bool is_flat() const { return edge_count == 0 && coat.source == Coat::Source::colour; }
  };
  /// The layers of one run, lowest first.
  using Stack = std::vector<Entry>;

  static void paint(Stack& stack, const Entry& entry);
  static void close_group(Stack& stack, const Entry& entry);
  static Stack::iterator group_start(Stack& stack, int depth);
  static bool same_flat_paint(const Stack& one, const Stack& other);

  void find_runs();
  void fill_stacks();
  void write_stack(const Stack& stack);

  std::vector<Coat> coats_;
  std::vector<CoatedSpan> spans_;

  ColumnSet run_starts_;
  /// The first column of each run, and the run that starts at each of those columns.
  std::vector<int> first_columns_, run_at_;
  /// One for each run. There may be more, which are kept for their memory.
  std::vector<Stack> stacks_;

  BandMap band_;
  /// For each of `coats_`, the last of the band's coats that was made of it.
  std::vector<std::uint32_t> written_coats_;
};

}  // namespace kiln::contour
