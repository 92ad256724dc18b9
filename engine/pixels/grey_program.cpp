// The part of PixelProgram that finds out whether its channels need telling apart.

#include "engine/pixels/program.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>

namespace kiln {
namespace {

Format as_grey(Format format) {
  format.colours = 1;
  format.order = ChannelOrder::rgba;
  return format;
}

}  // namespace

std::optional<PixelProgram> PixelProgram::for_each_sample() const {
  const std::size_t channels = output_planes_.size();
  const auto has_same_channels = [&](const Input& input) {
    return !input.format.has_alpha() && input.planes.size() == channels;
  };
  if (channels == 1 || output_format_.has_alpha() || !std::ranges::all_of(inputs_, has_same_channels)) {
    return std::nullopt;
  }

  /// The one stored channel that a plane depends on, and the plane that stands for it in the grey program.
  struct Origin {
    std::size_t channel;
    Plane grey;
  };
  std::vector<std::optional<Origin>> origins(plane_count_);
  PixelProgram grey;
  for (const Input& input : inputs_) {
    for (std::size_t c = 0; c < channels; ++c) origins[input.planes[c]] = Origin{c, input.planes.front()};
    grey.inputs_.push_back({as_grey(input.format), {input.planes.front()}, input.decoding_table});
  }

  for (Instruction call : instructions_) {
    if (call.formula == nullptr || !call.formula->per_channel || call.in.empty()) return std::nullopt;
    const std::optional<Origin> first = origins[call.in.front()];
    for (Plane& operand : call.in) {
      const std::optional<Origin>& origin = origins[operand];
      if (!first || !origin || origin->channel != first->channel) return std::nullopt;
      operand = origin->grey;
    }
    // The calls of a formula for each channel follow one another, and become one.
    const Instruction* last = grey.instructions_.empty() ? nullptr : &grey.instructions_.back();
    if (last == nullptr || last->formula != call.formula || last->constants != call.constants || last->in != call.in) {
      grey.instructions_.push_back(call);
    }
    origins[call.out.front()] = Origin{first->channel, grey.instructions_.back().out.front()};
  }

  for (std::size_t c = 0; c < channels; ++c) {
    const std::optional<Origin> origin = origins[output_planes_[c]], first = origins[output_planes_.front()];
    if (!first || !origin || origin->channel != c || origin->grey != first->grey) return std::nullopt;
    grey.output_planes_ = {origin->grey};
  }
  grey.output_format_ = as_grey(output_format_);
  grey.constants_ = constants_;
  grey.plane_count_ = plane_count_;
  return grey;
}

}  // namespace kiln
