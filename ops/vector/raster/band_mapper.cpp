#include "ops/vector/raster/band_mapper.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

namespace kiln::contour {

BandMapper::BandMapper(const Drawing& drawing, const Ramps& ramps, const DrawingOutlines& outlines,
                       const TileBox& tiles)
    : drawing_(drawing),
      ramps_(ramps),
      outlines_(outlines),
      tiles_(tiles),
      cutter_(columns()),
      stacker_(columns()),
      wanted_columns_(columns()) {
  wanted_columns_.set(tiles.first_column, tiles.end_column, true);
}

BandMap BandMapper::map(int band) {
  band_ = band;
  open_groups_.clear();
  visible_.assign(1, wanted_columns_);
  clip_spans_.clear();
  shadings_.clear();
  edges_.clear();
  const auto marks = outlines_.marks_in(band);
  std::for_each(marks.rbegin(), marks.rend(), [&](const DrawingOutlines::BandMark& each) {
    if (each.reaches(tiles_)) add_mark(each);
  });
  return stacker_.finish(shadings_, edges_);
}

void BandMapper::add_mark(const DrawingOutlines::BandMark& entry) {
  throw_if_cancelled();
  EdgeLimit::check(std::ssize(edges_));
  const Mark& mark = drawing_.marks[entry.mark];
  enter(mark.group);
  if (visible_.back().find(entry.first_column, entry.end_column, true) == entry.end_column) return;
  mark_spans_.clear();
  find_spans(outline_of(entry.mark), visible_.back(), mark_spans_);
  if (mark_spans_.empty()) return;
  const Coat coat = coat_of(mark);
  stacker_.begin_coat(coat);
  for (const Span& span : mark_spans_) {
    stacker_.add(span);
    if (span.edge_count == 0 && coat.is_opaque) visible_.back().set(span.first, span.end, false);
  }
}

const Outline& BandMapper::outline_of(std::uint32_t mark) {
  if (const Outline* kept = outlines_.of_mark(mark)) return *kept;
  // A band meets each mark once, and a single tile may have any number of them.
  if (tiles_.bands() == 1) made_outlines_.clear();
  EdgeLimit limit;
  return made_outlines_.try_emplace(mark, drawing_.marks[mark].shape, outlines_.window(), limit).first->second;
}

Coat BandMapper::coat_of(const Mark& mark) {
  const bool is_opaque = mark.paint.alpha == 1;
  if (!mark.gradient) return {.paint = mark.paint, .depth = depth(), .is_opaque = is_opaque};
  const Region& window = outlines_.window();
  shadings_.push_back(ramps_.shading_of(mark, {window.x, window.y + band_ * tile_side, 0, window.width, tile_side}));
  return {.paint = mark.paint,
          .shading = static_cast<std::uint32_t>(shadings_.size() - 1),
          .depth = depth(),
          .source = Coat::Source::gradient,
          .is_opaque = is_opaque && shadings_.back().is_opaque};
}

/// Leaves and opens groups until this is the innermost.
void BandMapper::enter(std::optional<std::size_t> group) {
  const auto open = group ? std::ranges::find(open_groups_, *group) : open_groups_.end();
  if (group && open == open_groups_.end()) {
    enter(drawing_.groups[*group].parent);
    return open_group(*group);
  }
  open_groups_.erase(group ? open + 1 : open_groups_.begin(), open_groups_.end());
  visible_.erase(visible_.begin() + depth() + 1, visible_.end());
}

/// The layer that lays a group down lies above its members, and so comes first here.
void BandMapper::open_group(std::size_t group) {
  const Group& opened = drawing_.groups[group];
  stacker_.begin_coat({.paint = {.alpha = opened.opacity}, .depth = depth(), .source = Coat::Source::group});
  ColumnSet within{columns()};
  const auto show_through = [&](const Span& span) {
    visible_.back().for_each_stretch(span.first, span.end, [&](int first, int end) {
      stacker_.add({first, end, span.first_edge, span.edge_count});
      within.set(first, end, true);
    });
  };
  if (opened.clip) {
    std::ranges::for_each(spans_of_clip(*opened.clip), show_through);
  } else {
    show_through({tiles_.first_column, tiles_.end_column});
  }
  open_groups_.push_back(group);
  visible_.push_back(std::move(within));
}

const std::vector<Span>& BandMapper::spans_of_clip(std::size_t clip) {
  const auto [entry, is_new] = clip_spans_.try_emplace(clip);
  if (!is_new) return entry->second;
  const std::span<const Outline> outlines = outlines_.of_clip(clip);
  outlines.size() == 1 ? find_spans(outlines[0], wanted_columns_, entry->second)
                       : find_spans_of_union(outlines, entry->second);
  return entry->second;
}

void BandMapper::find_spans(const Outline& outline, const ColumnSet& wanted, std::vector<Span>& spans) {
  const Interior interior = outline.interior();
  cutter_.for_each_stretch(outline, band_, [&](int first, int end, const TileContours& contours) {
    if (contours.strands.empty()) {
      if (!interior.holds(contours.backdrop)) return;
      wanted.for_each_stretch(first, end, [&](int from, int to) { spans.push_back({from, to}); });
    } else if (wanted.contains(first)) {
      const std::size_t first_edge = edges_.size();
      finder_.add_boundary(contours, interior, edges_);
      add_span(first, first_edge, spans);
    }
  });
}

void BandMapper::find_spans_of_union(std::span<const Outline> outlines, std::vector<Span>& spans) {
  ColumnSet covered{columns()};
  std::map<int, std::vector<WindingEdge>> boundaries;
  for (const Outline& outline : outlines) {
    cutter_.for_each_stretch(outline, band_, [&](int first, int end, const TileContours& contours) {
      if (!contours.strands.empty()) {
        if (!wanted_columns_.contains(first)) return;
        std::ranges::copy(finder_.exact_boundary(contours, outline.interior()), std::back_inserter(boundaries[first]));
      } else if (outline.interior().holds(contours.backdrop)) {
        covered.set(first, end, true);
      }
    });
  }
  covered.for_each_stretch(0, covered.columns(), [&](int first, int end) { spans.push_back({first, end}); });
  for (const auto& [column, boundary] : boundaries) {
    if (covered.contains(column)) continue;
    const std::size_t first_edge = edges_.size();
    finder_.add_boundary(boundary, {}, edges_);
    add_span(column, first_edge, spans);
  }
}

/// Adds the span of one tile, whose boundary is the last of the edges.
inline void BandMapper::add_span(int column, std::size_t first_edge, std::vector<Span>& spans) {
  const auto count = static_cast<std::uint32_t>(edges_.size() - first_edge);
  const auto has_same_edges = [&](const Span& span) {
    const std::span<const TileEdge> edges{edges_};
    return std::ranges::equal(edges.subspan(span.first_edge, span.edge_count), edges.subspan(first_edge));
  };
  if (count == 0) return;
  if (count == 1 && edges_.back() == whole_side) {
    edges_.pop_back();
    spans.push_back({column, column + 1});
  } else if (!spans.empty() && spans.back().end == column && has_same_edges(spans.back())) {
    // Level lines give the same boundary to all the tiles that they pass through.
    edges_.resize(first_edge);
    ++spans.back().end;
  } else {
    spans.push_back({column, column + 1, static_cast<std::uint32_t>(first_edge), count});
  }
}

}  // namespace kiln::contour
