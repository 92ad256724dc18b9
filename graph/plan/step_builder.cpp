#include "graph/plan/step_builder.hpp"

#include "engine/guessed_alpha.hpp"
#include "engine/hash.hpp"
#include "engine/pixels/wide_samples.hpp"
#include "engine/profile_tables.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

#include <algorithm>

namespace kiln {
namespace {

Format as_float(const Format& format) { return format.working(format.light, format.alpha); }

Edge edge_for(const Reading& reading) { return reading.wire.bounds().empty() ? Edge::none : reading.edge; }

void check_format(const Format& format) {
  const bool valid = format.is_data() ? format.colours >= 1 && format.colours <= 4 && !format.has_alpha()
                                      : format.colours == 1 || format.colours == 3;
  if (!valid) throw Error("a format has 1 or 3 colours and perhaps alpha, or 1 to 4 channels of data and no alpha");
}

/// The bounds of a point op's result. Pictures repeat along z, so they decide its z range only if no input is a volume.
Region enclosing_bounds(const std::vector<Reading>& inputs) {
  if (inputs.empty()) return Region::plane();
  // Zeros outside a volume of data would be invented measurements, so the result ends where the input does.
  const Wire& first = inputs.front().wire;
  const auto is_data = [](const Reading& input) { return input.wire.format().is_data(); };
  if (first.bounds().depth > 1 && std::ranges::all_of(inputs, is_data)) return first.bounds();
  Region all, volumes;
  for (const Reading& input : inputs) {
    all = enclosing(all, input.wire.bounds());
    if (input.wire.bounds().depth > 1) volumes = enclosing(volumes, input.wire.bounds());
  }
  const Region& slices = volumes.empty() ? inputs.front().wire.bounds() : volumes;
  all.z = slices.z;
  all.depth = slices.depth;
  return all;
}

/// Data always has its full scale stated, and colour has none.
void settle_full_scale(ImageInfo& image) {
  if (image.format.is_data()) {
    image.metadata.full_scale = full_scale_of(image);
  } else {
    image.metadata.full_scale.reset();
    image.metadata.overshoot = 0;
  }
}

}  // namespace

void StepBuilder::depend_on(std::uint64_t version) { key_ = hashed(key_, version); }

Wire StepBuilder::external(const DagNode& source) {
  const ExternalPixels external = external_pixels(*source.pixels);
  const Pixels& pixels = external.tile.pixels;
  Metadata metadata = metadata_of(*source.pixels);
  // Data without a full scale has not passed through kiln before, so its sample type counts as the file's type.
  if (pixels.format.is_data() && !metadata.full_scale) metadata.file_type = pixels.format.type;
  return append_source({ExternalStep{external, source.changes}}, {pixels.region, pixels.format, std::move(metadata)});
}

Wire StepBuilder::read(std::function<std::unique_ptr<Reader>()> open, std::vector<std::filesystem::path> files) {
  // A graph may read more files than a process can hold open. So a large graph closes each file here, and opens it
  // again when it is read.
  constexpr std::size_t most_steps_with_open_files = 32;
  const auto stream = std::make_shared<Stream>(std::move(open));
  if (steps_.all.size() >= most_steps_with_open_files) stream->close();
  depend_on(stream->version());
  files.insert(files.end(), stream->other_files().begin(), stream->other_files().end());
  for (auto& file : files)
    steps_.input_files->push_back({std::move(file), stream->contents(), stream->info().metadata});
  return append_source({ReadStep{stream}}, stream->info());
}

Wire StepBuilder::point(const Formula& formula, PointLayout layout) {
  if (layout.inputs.size() != formula.inputs || layout.constants.size() != formula.constants ||
      layout.table.empty() == formula.has_table) {
    throw Error(fmt::format("its formula takes {} inputs, {} constants and {} table, but was given {}, {} and {}",
                            formula.inputs, formula.constants, formula.has_table ? "a" : "no", layout.inputs.size(),
                            layout.constants.size(), layout.table.empty() ? "none" : "one"));
  }
  if (formula.has_table) {
    layout.constants.push_back(static_cast<float>(layout.table.size()));
    layout.constants.insert(layout.constants.end(), layout.table.begin(), layout.table.end());
  }
  Step step{.action = PointStep{&formula, std::move(layout.constants)}, .has_kernel = true, .computed = true};
  for (const Reading& reading : layout.inputs) step.inputs.push_back(input_for({reading.wire, reading.format}));
  // A formula for one channel passes the first input's alpha on.
  step.alpha_is_guessed = formula.per_channel && !step.inputs.empty() && step_of(step.inputs.front()).alpha_is_guessed;
  // A photo over a generated background is still that photo, to be saved in its type.
  const auto described = std::ranges::find_if(
      layout.inputs, [&](const Reading& input) { return !steps_.all[WireAccess::port(input.wire).owner].generated; });
  const Metadata metadata = described != layout.inputs.end() ? described->wire.metadata()
                            : layout.inputs.empty()          ? Metadata{}
                                                             : layout.inputs.front().wire.metadata();
  return append(std::move(step), {{layout.bounds.value_or(enclosing_bounds(layout.inputs)), layout.format, metadata}})
      .front();
}

Wire StepBuilder::copy(const Wire& original, const Format& format, const Region& bounds) {
  const Wire wire = readable_as(original, format);
  // Kernels compute in float, and need not have doubles at all.
  const bool has_kernel = format == wire.format()
                              ? is_exact_in_float(format.type)
                              : format.type != SampleType::f64 && wire.format().type != SampleType::f64 &&
                                    !needs_doubles(wire.format(), format);
  Step step{.action = PointStep{}, .inputs = {{WireAccess::port(wire), format}}, .has_kernel = has_kernel};
  step.computed = step_of(step.inputs.front()).computed || format != wire.format();
  step.alpha_is_guessed = step_of(step.inputs.front()).alpha_is_guessed;
  return append(std::move(step), {{bounds, format, wire.metadata()}}).front();
}

std::vector<Wire> StepBuilder::area(std::shared_ptr<const AreaOp> op, bool has_kernel) {
  AreaLayout layout = op->layout();
  if (layout.outputs.empty()) throw Error("its layout has no output");
  // Later passes call `needs` too, but if it threw there, the error could not name the node.
  const Region& bounds = layout.outputs.front().bounds;
  for (std::size_t i = 0; i < layout.inputs.size() && bounds.bounded() && !bounds.empty(); ++i) {
    op->needs(i, {bounds.x, bounds.y, bounds.z, 1, 1, 1});
  }
  for (const ImageInfo& output : layout.outputs) has_kernel &= output.format.type != SampleType::f64;
  const bool only_moves = layout.only_moves_samples && layout.inputs.size() == 1 && layout.outputs.size() == 1 &&
                          layout.inputs.front().wire.format() == layout.outputs.front().format;
  const auto moved_as = only_moves ? bits_as_floats(layout.outputs.front().format) : std::nullopt;
  Step step{.action = AreaStep{std::move(op), layout.volumetric, layout.work, layout.device_scratch_bytes, moved_as},
            .has_kernel = has_kernel};
  for (const Reading& reading : layout.inputs) {
    step.inputs.push_back(moved_as ? StepInput{WireAccess::port(reading.wire), *moved_as, edge_for(reading)}
                                   : input_for(reading));
  }
  step.computed = !only_moves || step_of(step.inputs.front()).computed;
  step.alpha_is_guessed = only_moves && step_of(step.inputs.front()).alpha_is_guessed;
  return append(std::move(step), std::move(layout.outputs));
}

void StepBuilder::write(const Wire& wire, const Format& format, const Region& region, Expansion::OpenWriter open) {
  const auto sink = std::make_shared<Sink>(Sink{std::move(open)});
  for (const auto& [level, bounds] : levels_within(wire, region)) {
    const Wire adapted = steps_.output(WireAccess::port(level)).format == format ? level : adapt(level, format, bounds);
    sink->levels.push_back({bounds, format, level.metadata()});
    append({WriteStep{sink, sink->levels.size() - 1}, {{WireAccess::port(adapted), format}}}, {sink->levels.back()});
    steps_.goals.push_back(steps_.all.size() - 1);
  }
}

void StepBuilder::deliver(const Wire& wire, const ExternalPixels& destination) {
  adapt(wire, destination.tile.pixels.format, destination.tile.pixels.region);
  steps_.all.back().destination = destination;
  steps_.goals.push_back(steps_.all.size() - 1);
}

StepInput StepBuilder::input_for(const Reading& reading) {
  check_format(reading.format);
  const Wire wire = readable_as(reading.wire, reading.format);
  const Wire readable =
      wire.format().type == SampleType::f64 ? adapt(wire, as_float(wire.format()), wire.bounds()) : wire;
  return {WireAccess::port(readable), as_float(reading.format), edge_for(reading)};
}

Wire StepBuilder::readable_as(const Wire& wire, const Format& wanted) {
  const bool is_weighted = wanted.alpha == Alpha::premultiplied && wire.format().alpha == Alpha::straight;
  if (!is_weighted || !steps_.all[WireAccess::port(wire).owner].alpha_is_guessed) return through_profiles(wire, wanted);
  const Wire checked = area(std::make_shared<const AlphaCheck>(wire), false).front();
  return through_profiles(checked, wanted);
}

Wire StepBuilder::through_profiles(const Wire& wire, const Format& wanted) {
  auto conversion = table_conversion(wire.format(), wanted);
  if (!conversion) return wire;
  return point(
      *conversion->formula,
      {.inputs = {{wire, conversion->input}}, .format = conversion->output, .table = std::move(conversion->table)});
}

Wire StepBuilder::adapt(const Wire& wire, const Format& format, const Region& bounds) {
  Wire adapted = copy(wire, format, bounds);
  steps_.all.back().is_conversion = true;
  steps_.all.back().outputs.front().key = 0;
  return adapted;
}

Wire StepBuilder::append_source(Step step, ImageInfo image) {
  step.computed = image.metadata.computed;
  step.alpha_is_guessed = image.metadata.alpha_is_guessed && image.format.has_alpha();
  return append(std::move(step), {std::move(image)}).front();
}

Wire StepBuilder::described(const Wire& wire) const {
  const Step& step = steps_.all[WireAccess::port(wire).owner];
  Metadata metadata = wire.metadata();
  metadata.computed = step.computed;
  metadata.alpha_is_guessed = step.alpha_is_guessed;
  return wire.with_metadata(std::move(metadata));
}

std::vector<Wire> StepBuilder::append(Step step, std::vector<ImageInfo> outputs) {
  std::vector<Wire> wires;
  wires.reserve(outputs.size());
  step.outputs.reserve(outputs.size());
  for (ImageInfo& info : outputs) {
    check_format(info.format);
    info.bounds = intersection(info.bounds, Region::everywhere());
    settle_full_scale(info);
    info.metadata.computed = step.computed;
    info.metadata.alpha_is_guessed = step.alpha_is_guessed;
    depend_on(wires.size());
    step.outputs.push_back({.bounds = info.bounds, .format = info.format, .key = key_});
    info.format.order = ChannelOrder::rgba;  // the engine reorders as it converts, so no op need know
    wires.push_back(WireAccess::wire(std::move(info), {steps_.all.size(), wires.size()}));
  }
  const auto is_generated = [&](const StepInput& input) { return steps_.all[input.from.owner].generated; };
  step.generated = step.as<ExternalStep>() == nullptr && step.as<ReadStep>() == nullptr &&
                   std::ranges::all_of(step.inputs, is_generated);
  step.node = node_;
  step.pin = pin_;
  steps_.all.push_back(std::move(step));
  return wires;
}

std::vector<std::pair<Wire, Region>> levels_within(const Wire& wire, const Region& region) {
  constexpr double most_pixels = 0x1p42;
  const Region bounds = intersection(wire.bounds(), region);
  if (wire.bounds().empty()) throw Error("the result is empty");
  if (bounds.empty()) {
    throw Error(fmt::format("the region asked for lies outside the result, which is {}", to_string(wire.bounds())));
  }
  if (!bounds.bounded()) throw Error("the result is unbounded: crop it, or ask for a region");
  if (volume_of(bounds) > most_pixels) {
    throw Error(fmt::format("the result is {}, and the limit is 2^42 pixels", to_string(bounds)));
  }
  if (!wire.smaller_levels().empty() && bounds != wire.bounds()) {
    // Smaller levels that were loaded from a file are dropped when only a part of the image is asked for.
    if (!wire.smaller_levels().back().metadata().computed) return {{wire, bounds}};
    throw Error("a mip chain is computed whole: crop its input rather than ask for a region");
  }
  std::vector<std::pair<Wire, Region>> levels{{wire, bounds}};
  for (const Wire& level : wire.smaller_levels()) levels.emplace_back(level, level.bounds());
  return levels;
}

}  // namespace kiln
