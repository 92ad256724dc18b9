#include "engine/pixels/program.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <bit>
#include <cassert>

namespace kiln {
namespace {

/// The sample that stands for 1 in a colour image.
double full_scale(SampleType type) {
  constexpr std::array<double, 9> white{255, 127, 65535, 32767, 4294967295.0, 2147483647.0, 1, 1, 1};
  return white.at(static_cast<std::size_t>(type));
}

}  // namespace

SampleScale reading_scale(const Format& format) {
  if (format.is_data()) return {static_cast<float>(format.scale), static_cast<float>(format.offset)};
  return {static_cast<float>(1 / full_scale(format.type)), 0};
}

SampleScale writing_scale(const Format& format) {
  if (format.is_data())
    return {static_cast<float>(1 / format.scale), static_cast<float>(-format.offset / format.scale)};
  return {static_cast<float>(full_scale(format.type)), 0};
}

std::vector<Plane> PlaneSet::stored() const {
  std::vector<Plane> order(planes.begin(), planes.begin() + format.colours);
  if (format.has_alpha()) order.push_back(planes[3]);
  return order;
}

std::vector<Plane> in_stored_order(std::vector<Plane> planes, const Format& format) {
  if (format.is_data()) return planes;
  const auto after_colours = planes.begin() + format.colours;
  if (format.order == ChannelOrder::bgra) std::reverse(planes.begin(), after_colours);
  if (format.order == ChannelOrder::argb) std::rotate(planes.begin(), after_colours, planes.end());
  if (format.order == ChannelOrder::abgr) std::reverse(planes.begin(), planes.end());
  return planes;
}

PixelProgram PixelProgram::conversion(const Format& from, const Format& to) {
  PixelProgram program;
  program.write(program.read(from, to), to);
  return program;
}

PlaneSet PixelProgram::mask(const PlaneSet& pixels, const Region& bounds) {
  std::array<float, 6> bits{};
  const std::array corners{bounds.x, bounds.y, bounds.z, bounds.right(), bounds.bottom(), bounds.back()};
  std::ranges::transform(corners, bits.begin(),
                         [](std::int64_t corner) { return std::bit_cast<float>(static_cast<std::int32_t>(corner)); });

  Instruction instruction{.in = pixels.stored(), .constants = add_constants(bits), .bounds = bounds};
  PlaneSet masked = new_planes(pixels.format);
  instruction.out = masked.stored();
  instructions_.push_back(std::move(instruction));
  return masked;
}

PlaneSet PixelProgram::apply(const Formula& formula, std::span<const PlaneSet> inputs, std::span<const float> constants,
                             const Format& result) {
  assert(inputs.size() == formula.inputs);
  const std::size_t first_constant = add_constants(constants);
  const auto run = [&](std::vector<Plane> in) {
    if (formula.has_position) in.insert(in.end(), {column, row, slice});
    return emit(formula, std::move(in), first_constant);
  };

  PlaneSet pixels{result.working(result.light, result.alpha), {zero, zero, zero, one}};
  if (formula.per_channel) {
    if (result.has_alpha() && !inputs.empty()) pixels.planes[3] = inputs.front().planes[3];
    for (int c = 0; c < result.colours; ++c) {
      std::vector<Plane> in;
      for (const PlaneSet& input : inputs) in.push_back(input.planes.at(input.format.colours == 1 ? 0 : c));
      pixels.planes.at(c) = run(std::move(in)).front();
    }
  } else {
    std::vector<Plane> in;
    for (const PlaneSet& input : inputs) in.insert(in.end(), input.planes.begin(), input.planes.end());
    std::ranges::copy(run(std::move(in)), pixels.planes.begin());
    if (!result.has_alpha() && result.colours < 4) pixels.planes[3] = one;
  }
  if (result.colours == 1) pixels.planes[1] = pixels.planes[2] = pixels.planes[0];
  return pixels;
}

void PixelProgram::write(const PlaneSet& pixels, const Format& stored) {
  output_planes_ = in_stored_order(convert(pixels, stored).stored(), stored);
  output_format_ = stored;
}

double operations_in(const Formula& formula, std::span<const float> constants) {
  // Loading or storing a plane costs about one more.
  const std::size_t planes = (formula.inputs + 1) * (formula.per_channel ? 1 : 4);
  return formula.operations(constants) + static_cast<double>(planes);
}

double PixelProgram::work() const {
  constexpr double per_stored_sample = 4;
  double work = per_stored_sample * output_planes_.size();
  for (const Input& input : inputs_) work += per_stored_sample * input.planes.size() * (input.decoding_table ? 3 : 1);
  for (const Instruction& instruction : instructions_) {
    const auto constants = std::span{constants_}.subspan(instruction.constants);
    work +=
        instruction.formula != nullptr ? operations_in(*instruction.formula, constants) : 2.0 * instruction.in.size();
  }
  return work;
}

bool PixelProgram::has_shape_of(const PixelProgram& other) const {
  const auto is_same_call = [](const Instruction& a, const Instruction& b) {
    return a.formula == b.formula && a.in == b.in && a.out == b.out && a.constants == b.constants;
  };
  return constants_.size() == other.constants_.size() && inputs_ == other.inputs_ &&
         output_format_ == other.output_format_ && output_planes_ == other.output_planes_ &&
         std::ranges::equal(instructions_, other.instructions_, is_same_call);
}

PlaneSet PixelProgram::new_planes(const Format& format) {
  PlaneSet pixels{format.working(format.light, format.alpha), {zero, zero, zero, one}};
  for (int c = 0; c < format.colours; ++c) pixels.planes.at(c) = plane_count_++;
  if (format.colours == 1) pixels.planes[1] = pixels.planes[2] = pixels.planes[0];
  if (format.has_alpha()) pixels.planes[3] = plane_count_++;
  return pixels;
}

std::size_t PixelProgram::add_constants(std::span<const float> constants) {
  constants_.insert(constants_.end(), constants.begin(), constants.end());
  return constants_.size() - constants.size();
}

std::vector<Plane> PixelProgram::emit(const Formula& formula, std::vector<Plane> in, std::size_t constants) {
  std::vector<Plane> out(formula.per_channel ? 1 : 4);
  for (Plane& plane : out) plane = plane_count_++;
  instructions_.push_back({&formula, std::move(in), out, constants});
  return out;
}

}  // namespace kiln
