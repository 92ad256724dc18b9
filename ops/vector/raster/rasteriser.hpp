#pragma once

#include "ops/vector/raster/window_mapper.hpp"

#include <kiln/engine/area_op.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace kiln::contour {

/// Paints a drawing over every slice of an input, or on transparency.
class Rasteriser : public AreaOp {
public:
  /// `output` has the format of the paints, with any alpha premultiplied. Nothing is painted outside `painted`.
  Rasteriser(Drawing drawing, const Region& painted, ImageInfo output, const std::optional<Wire>& input);

  AreaLayout layout() const override { return layout_; }
  void process(Job& job) const override;
  void cl_process(ClJob& job) const override;

private:
  /// Shows `visit` parts that make up the region, each with a map to paint it from. Of the maps that are made on
  /// demand, it makes `at_once` in parallel.
  template <class Visit>
  void for_each_part(const Region& region, std::size_t at_once, const Visit& visit) const;
  std::shared_ptr<const WindowMapper> mapper_of_block(const Region& block) const;
  void describe_work(const WindowMapper& mapper, const ImageInfo& output);

  AreaLayout layout_;
  Ramps ramps_;
  std::optional<WindowMapper> mapper_;

  // A drawing too vast for one window, of which only a part can be wanted, is prepared block by block on demand.
  std::shared_ptr<const Drawing> vast_;
  mutable std::mutex blocks_mutex_;
  mutable std::map<std::pair<std::int64_t, std::int64_t>, std::shared_ptr<const WindowMapper>> blocks_;
};

}  // namespace kiln::contour
