#include "ops/rank/extremum.hpp"

#include "ops/rank/running_extremum.hpp"
#include "ops/rank/table_extremum.hpp"

namespace kiln::rank {

Format format_of_extremum(const Reading& input) {
  const Format& stored = input.wire.format();
  const bool is_plain = stored.is_data() && stored.scale == 1 && stored.offset == 0;
  return is_plain && is_integer(stored.type) && size_of(stored.type) < sizeof(float) ? stored : input.format;
}

Wire add_extremum(Expansion& node, Reading input, const Extremum& filter, const Region& bounds, const Format& format) {
  constexpr int most_for_one_pass = 9;
  const Triple& size = filter.size;
  if (filter.shape != Shape::box || size[0] * size[1] * size[2] <= most_for_one_pass) {
    return node.add_area<TableExtremum>(input, filter, ImageInfo{bounds, format, input.wire.metadata()});
  }
  // A box takes a pass for each axis. That along z is first, so that no earlier step need keep slices waiting for it.
  const std::size_t last_axis = size[0] > 1 ? 0 : size[1] > 1 ? 1 : 2;
  for (const std::size_t axis : {2, 1, 0}) {
    if (size[axis] == 1) continue;
    Extremum line = filter;
    line.size = {1, 1, 1};
    line.size[axis] = size[axis];
    const ImageInfo output{bounds, axis == last_axis ? format : format_of_extremum(input), input.wire.metadata()};
    input.wire = axis == 0 ? node.add_area<TableExtremum>(input, line, output)
                           : node.add_area<RunningExtremum>(input, line, output);
  }
  return input.wire;
}

}  // namespace kiln::rank
