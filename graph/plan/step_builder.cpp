#include "graph/plan/step_builder.hpp"

#include "engine/guessed_alpha.hpp"
#include "engine/hash.hpp"
#include "engine/pixels/wide_samples.hpp"
#include "engine/profile_tables.hpp"
#include "engine/tiles/summary_tile.hpp"
#include "graph/chunked_source.hpp"
#include "graph/plan/round_steps.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <iterator>
#include <stdexcept>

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

/// Data always has its full scale stated. Colour has none, and is never labels.
void settle_metadata(ImageInfo& image) {
  if (image.format.is_data()) {
    image.metadata.full_scale = full_scale_of(image);
  } else {
    image.metadata.full_scale.reset();
    image.metadata.overshoot = 0;
    image.metadata.labels = false;
  }
}

void refuse_closed_round(const Step& step) {
  if (step.round != Step::Round::closed) return;
  throw std::logic_error("it uses a wire from the round of a repeat outside that round");
}

ReductionShape shape_of(const Reduction& reduction) {
  constexpr std::int64_t most_bins = 1 << 24;  // a float holds the number of each
  constexpr double most_cells = 1 << 26;       // a kernel counts their words in an int
  const auto& [fold, values, bins, bin_count, per_slice] = reduction;
  if (fold == Fold::count ? values || !bins : !values) {
    throw std::logic_error("a reduction that counts takes only bins, and any other needs values");
  }
  if (!bins && bin_count != 1) throw std::logic_error("a reduction with a bin_count needs an image of bins");
  if (bin_count < 1 || bin_count > most_bins) {
    throw Error(fmt::format("it needs {} bins, and a reduction can have from 1 to 2^24", bin_count));
  }
  const Region& covered = (bins ? bins : values)->wire.bounds();
  const Region result{.width = bin_count, .height = 2, .depth = per_slice && !covered.empty() ? covered.depth : 1};
  const int channels = values ? values->format.channels() : 1;
  if (static_cast<double>(result.width) * static_cast<double>(result.depth) * channels > most_cells) {
    throw Error(
        fmt::format("it needs {} bins of {} channels in each of {} slices, and a reduction can have 2^26 in all",
                    bin_count, channels, result.depth));
  }
  return {fold, bins.has_value(), per_slice, covered, result, channels};
}

/// Whether the smaller levels of a mip chain come from a file, rather than from the largest.
bool has_loaded_levels(const Steps& steps, const Wire& chain) {
  const Wire& last = chain.smaller_levels().back();
  const std::size_t largest = WireAccess::port(chain).owner;
  std::size_t step = WireAccess::port(last).owner;
  while (step > largest && !steps.all[step].inputs.empty()) step = steps.all[step].inputs.front().from.owner;
  return step != largest && !last.metadata().computed;
}

bool is_32_bit_integer(const Format& format) { return is_integer(format.type) && !is_exact_in_float(format.type); }

StepInput bits_input(const Reading& reading) {
  return {.from = WireAccess::port(reading.wire),
          .wanted = reading.wire.format(),
          .edge = edge_for(reading),
          .as_bits = true};
}

/// Checks what an AreaLayout or a ReductionLayout says of its jobs, which cover an image with these bounds and
/// channels.
template <class Layout>
JobLayout job_layout_of(const Layout& layout, const Region& bounds, int channels, BlockRule block_rule) {
  if (!whole_along(layout.uncut, {0, 0, 0, 1, 1, 1}, bounds).bounded()) {
    throw Error("it works on whole rows, columns or depths of an image that is unbounded: crop that first");
  }
  const bool has_blocks = std::ranges::max(layout.block) > 0;
  if (has_blocks && std::ranges::min(layout.block) < 1) {
    throw std::logic_error("a layout with blocks must give all three of their sides");
  }
  for (std::size_t axis = 0; axis < 3 && has_blocks; ++axis) {
    if (layout.uncut.at(axis) && layout.block.at(axis) < extent_of(bounds).at(axis)) {
      throw std::logic_error("the blocks of a layout must span its uncut axes");
    }
  }
  return {.bounds = intersection(bounds, Region::everywhere()),
          .volumetric = layout.volumetric || layout.uncut[2] || layout.block[2] > 1,
          .work = layout.work * channels,
          .device_scratch_bytes = layout.device_scratch_bytes,
          .host_scratch_bytes = layout.host_scratch_bytes,
          .uncut = layout.uncut,
          .block = layout.block,
          .block_rule = has_blocks ? block_rule : BlockRule::may_be_cut,
          .summaries = layout.summaries.size()};
}

BlockRule block_rule_of(const AreaLayout& layout) {
  return has_uncut_axis(layout.uncut) ? BlockRule::kept_whole : BlockRule::may_be_cut;
}

/// Later passes call an op's `needs` too, but if it threw there, the error could not name the node.
template <class Op>
void try_needs(const Op& op, std::size_t inputs, const Region& bounds) {
  for (std::size_t i = 0; i < inputs && bounds.bounded() && !bounds.empty(); ++i) {
    op.needs(i, {bounds.x, bounds.y, bounds.z, 1, 1, 1});
  }
}

/// Makes the op of a step that `add_deferred` has added, unless that is done.
void make_deferred_op(Step& step) {
  auto* area = std::get_if<AreaStep>(&step.action);
  if (area == nullptr || area->op) return;
  area->op = area->make();
  area->make = nullptr;
  const AreaLayout layout = area->op->layout();
  const StepOutput& output = step.outputs.front();
  if (!layout.inputs.empty() || layout.outputs.size() != 1 || layout.outputs.front().format != output.format) {
    throw std::logic_error("a deferred op must have no input, and the one output that was declared");
  }
  area->jobs = job_layout_of(layout, output.bounds, output.format.channels(), block_rule_of(layout));
  step.uncut = layout.uncut;
}

}  // namespace

void StepBuilder::depend_on(std::uint64_t version) {
  if (key_ != 0) key_ = hashed(key_, version);
}

Wire StepBuilder::external(const DagNode& source) {
  const ExternalPixels external = external_pixels(*source.pixels);
  const Pixels& pixels = external.tile.pixels;
  Metadata metadata = metadata_of(*source.pixels);
  // Data without a full scale has not passed through kiln before, so its sample type counts as the file's type.
  if (pixels.format.is_data() && !metadata.full_scale) metadata.file_type = pixels.format.type;
  const bool has_gaps = external.chunks && external.chunks->has_gaps();
  return append_source({.action = ExternalStep{external, source.changes}, .reads_gaps = has_gaps},
                       {pixels.region, pixels.format, std::move(metadata)});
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
  std::vector<StepInput> computed;
  if (layout.computed_constants) computed.push_back(constants_input(*layout.computed_constants, layout.constants));
  if (layout.computed_table) {
    layout.table.clear();
    // The table's size stands between the constants and its entries.
    computed.emplace_back(constants_input(*layout.computed_table, layout.table)).first_constant =
        layout.constants.size() + 1;
  }
  std::vector<float> constants =
      formula.checked_constants(layout.inputs.size(), std::move(layout.constants), layout.table);
  Step step{.action = PointStep{&formula, std::move(constants)}, .has_kernel = true, .computed = true};
  for (const Reading& reading : layout.inputs) step.inputs.push_back(input_for({reading.wire, reading.format}));
  // A formula for one channel passes the first input's alpha on.
  step.alpha_is_guessed = formula.per_channel && !step.inputs.empty() && step_of(step.inputs.front()).alpha_is_guessed;
  step.inputs.insert(step.inputs.end(), computed.begin(), computed.end());
  // A photo over a generated background is still that photo, to be saved in its type.
  const auto described = std::ranges::find_if(
      layout.inputs, [&](const Reading& input) { return !steps_.all[WireAccess::port(input.wire).owner].generated; });
  Metadata metadata = described != layout.inputs.end() ? described->wire.metadata()
                      : layout.inputs.empty()          ? Metadata{}
                                                       : layout.inputs.front().wire.metadata();
  metadata.labels = false;
  return append(std::move(step), {{layout.bounds.value_or(enclosing_bounds(layout.inputs)), layout.format, metadata}})
      .front();
}

Wire StepBuilder::copy(const Wire& original, const Format& format, const Region& bounds) {
  const Wire wire = readable_as(original, format);
  // Kernels compute in float, and need not have doubles at all.
  const bool has_kernel = format.type != SampleType::f64 && wire.format().type != SampleType::f64 &&
                          (format == wire.format() || !needs_doubles(wire.format(), format));
  Step step{.action = PointStep{}, .inputs = {{WireAccess::port(wire), format}}, .has_kernel = has_kernel};
  step.computed = step_of(step.inputs.front()).computed || format != wire.format();
  step.alpha_is_guessed = step_of(step.inputs.front()).alpha_is_guessed;
  return append(std::move(step), {{bounds, format, wire.metadata()}}).front();
}

std::vector<Wire> StepBuilder::area(std::shared_ptr<const AreaOp> op, bool has_kernel) {
  AreaLayout layout = op->layout();
  if (layout.outputs.empty()) throw Error("its layout has no output");
  const ImageInfo& first = layout.outputs.front();
  try_needs(*op, layout.inputs.size(), first.bounds);
  AreaStep area{std::move(op), job_layout_of(layout, first.bounds, first.format.channels(), block_rule_of(layout))};

  const auto is_stored_alike = [&](const Reading& input) { return input.wire.format() == first.format; };
  const bool only_moves = layout.only_moves_samples && !layout.inputs.empty() && layout.outputs.size() == 1 &&
                          std::ranges::all_of(layout.inputs, is_stored_alike);
  const bool moves_bits = only_moves && bits_as_floats(first.format);
  const bool reads_labels =
      std::ranges::any_of(layout.inputs, [](const Reading& input) { return input.wire.metadata().labels; });
  for (ImageInfo& output : layout.outputs) {
    has_kernel &= output.format.type != SampleType::f64;
    area.writes_bits.push_back(moves_bits || (layout.integers_as_bits && is_32_bit_integer(output.format)));
    // Most ops hand on their input's metadata as it is, whatever they compute.
    if (reads_labels && !only_moves && !area.writes_bits.back()) output.metadata.labels = false;
  }
  Step step{.action = std::move(area), .has_kernel = has_kernel, .uncut = layout.uncut};
  if (moves_bits) {
    std::ranges::transform(layout.inputs, std::back_inserter(step.inputs), bits_input);
    std::ranges::copy(job_inputs({}, layout.summaries, false), std::back_inserter(step.inputs));
  } else {
    step.inputs = job_inputs(layout.inputs, layout.summaries, layout.integers_as_bits);
  }
  step.computed = !only_moves;
  for (std::size_t i = 0; only_moves && i < layout.inputs.size(); ++i) {
    // A file's samples are still its own when they lie on a generated background.
    const Step& source = step_of(step.inputs[i]);
    step.computed |= source.computed && (i == 0 || !source.generated);
    step.alpha_is_guessed |= source.alpha_is_guessed;
  }
  return append(std::move(step), std::move(layout.outputs));
}

Wire StepBuilder::deferred_area(const ImageInfo& output, bool has_kernel,
                                std::function<std::shared_ptr<const AreaOp>()> make) {
  AreaStep area{.writes_bits = {false}, .make = std::move(make)};
  has_kernel &= output.format.type != SampleType::f64;
  return append({.action = std::move(area), .has_kernel = has_kernel, .computed = true}, {output}).front();
}

Summary StepBuilder::summarise(std::shared_ptr<const ReductionOp> op) {
  const ReductionLayout layout = op->layout();
  if (layout.inputs.empty()) throw std::logic_error("the layout of its ReductionOp has no input");
  const Reading& first = layout.inputs.front();
  for (const Reading& input : layout.inputs) {
    if (&input == &first || input.wire.bounds().bounded()) require_whole(input.wire);
  }
  try_needs(*op, layout.inputs.size(), first.wire.bounds());
  const JobLayout jobs = job_layout_of(layout, first.wire.bounds(), first.format.channels(), BlockRule::one_per_job);
  const Format no_samples{.colours = 1, .light = Light::data, .type = SampleType::u8};
  append({.action = SummaryStep{{std::move(op), jobs, layout.in_order, layout.state_bytes}},
          .inputs = job_inputs(layout.inputs, layout.summaries, layout.integers_as_bits),
          .has_kernel = layout.opencl,
          .computed = true,
          .uncut = {true, true, true}},
         {{summary_bounds, no_samples}});
  steps_.all.back().outputs.front().is_object = true;
  return WireAccess::summary(steps_.all.size() - 1);
}

Wire StepBuilder::reduce(const Reduction& reduction) {
  const ReductionShape shape = shape_of(reduction);
  if (reduction.values) require_whole(reduction.values->wire);
  if (reduction.bins) require_whole(reduction.bins->wire);
  Step step{.action = ReduceStep{shape}, .has_kernel = true, .computed = true, .uncut = {true, true, true}};
  if (reduction.values) step.inputs.push_back(input_for(*reduction.values));
  if (reduction.bins) step.inputs.push_back(input_for(*reduction.bins));
  const Format floats{.colours = shape.channels, .light = Light::data};
  return append(std::move(step), {{shape.result, floats, {.file_type = SampleType::f32, .full_scale = 0}}}).front();
}

Wire StepBuilder::repeat(const Wire& start, std::int64_t most_rounds, const Expansion::Round& round) {
  if (most_rounds < 1) throw std::logic_error("a repeat needs at least one round");
  require_whole(start);
  Wire first = as_plain_floats(start);
  if (first.bounds().empty()) return first;
  ImageInfo info = first.info();
  info.metadata.labels = false;
  const Wire state = append({.action = StateStep{}, .computed = true, .round = Step::Round::open}, {info}).front();
  const Wire next = round(state);
  if (next.bounds() != state.bounds()) {
    throw std::logic_error(fmt::format("a round of its repeat turns a state of {} into one of {}",
                                       to_string(state.bounds()), to_string(next.bounds())));
  }
  copy(next, state.format(), state.bounds());
  return append(close_round(steps_, WireAccess::port(state).owner, WireAccess::port(first), most_rounds),
                {state.info()})
      .front();
}

void StepBuilder::require_whole(const Wire& wire) const {
  if (!wire.bounds().bounded()) throw Error("it looks at all of an input that is unbounded: crop that first");
  if (steps_.all[WireAccess::port(wire).owner].reads_gaps && !wire.bounds().empty()) {
    throw Error(
        "it looks at all of an input, and that is held in parts, as under Dask; it needs one machine with the whole "
        "image");
  }
}

void StepBuilder::write(const Wire& wire, const Format& format, const Region& region, Expansion::OpenWriter open) {
  const auto sink = std::make_shared<Sink>(Sink{std::move(open)});
  for (const auto& [level, bounds] : levels_within(steps_, wire, region)) {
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

void StepBuilder::values(const Summary& table, bool is_goal, OpenTableWriter open) {
  const auto opens = is_goal && open ? std::make_shared<const OpenTableWriter>(std::move(open)) : nullptr;
  append_values({.open = opens}, job_inputs({}, {table}, false).front());
  if (is_goal) steps_.goals.push_back(steps_.all.size() - 1);
}

void StepBuilder::values(const Wire& image, std::vector<std::string> column_names) {
  const Region& bounds = image.bounds();
  if (std::ssize(column_names) != image.format().channels() || bounds.empty()) {
    throw std::logic_error("an image of values needs a name for each channel, and at least one pixel");
  }
  require_whole(image);
  const Format numbers{.colours = image.format().channels(), .light = Light::data};
  const Wire data = image.format().is_data() ? image : adapt(as_plain_floats(image), numbers, bounds);
  append_values({.column_names = std::move(column_names)}, {WireAccess::port(data), data.format()});
}

void StepBuilder::append_values(ValuesStep values, const StepInput& input) {
  for (auto step = steps_.all.rbegin(); step != steps_.all.rend() && step->node == node_; ++step) {
    if (auto* earlier = std::get_if<ValuesStep>(&step->action)) earlier->is_reported = false;
  }
  // On a device it fetches the image by itself, so that the plan needs no stage on the host.
  const StepOutput source = steps_.output(input.from);
  Step step{.action = std::move(values), .inputs = {input}, .has_kernel = !source.is_object, .is_conversion = true};
  step.outputs.push_back({.bounds = source.bounds, .format = source.format, .is_object = source.is_object});
  append(std::move(step), {});
}

std::vector<StepInput> StepBuilder::job_inputs(const std::vector<Reading>& images,
                                               const std::vector<Summary>& summaries, bool integers_as_bits) {
  std::vector<StepInput> inputs;
  inputs.reserve(images.size() + summaries.size());
  for (const Reading& image : images) {
    const bool as_bits = integers_as_bits && is_32_bit_integer(image.format) && image.format == image.wire.format();
    inputs.push_back(as_bits ? bits_input(image) : input_for(image));
  }
  for (const Summary& summary : summaries) inputs.push_back({.from = WireAccess::port(summary), .is_summary = true});
  return inputs;
}

StepInput StepBuilder::input_for(const Reading& reading) {
  check_format(reading.format);
  const Wire wire = readable_as(reading.wire, reading.format);
  const Wire readable =
      wire.format().type == SampleType::f64 ? adapt(wire, as_float(wire.format()), wire.bounds()) : wire;
  return {WireAccess::port(readable), as_float(reading.format), edge_for(reading)};
}

StepInput StepBuilder::constants_input(const Wire& wire, std::vector<float>& places) {
  constexpr double most_samples = 1 << 23;  // a formula finds them by an index that is a float
  const double samples = volume_of(wire.bounds()) * wire.format().channels();
  if (samples < 1 || samples > most_samples) {
    throw Error(fmt::format("its formula reads an image of {} as constants, which must have from 1 to 2^23 samples",
                            to_string(wire.bounds())));
  }
  const Wire floats = as_plain_floats(wire);
  const std::size_t first = places.size();
  places.resize(first + static_cast<std::size_t>(samples));
  return {.from = WireAccess::port(floats), .wanted = floats.format(), .first_constant = first};
}

Wire StepBuilder::as_plain_floats(const Wire& wire) {
  const Format floats = as_float(wire.format());
  return steps_.output(WireAccess::port(wire)).format == floats ? wire : copy(wire, floats, wire.bounds());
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
  refuse_closed_round(step);
  Metadata metadata = wire.metadata();
  metadata.computed = step.computed;
  metadata.alpha_is_guessed = step.alpha_is_guessed;
  // An op that computes floats may have put its input's metadata back on them.
  if (step.computed && !is_integer(wire.format().type)) metadata.labels = false;
  return wire.with_metadata(std::move(metadata));
}

void StepBuilder::inherit(Step& step) const {
  step.generated = step.as<ExternalStep>() == nullptr && step.as<ReadStep>() == nullptr;
  for (const StepInput& input : step.inputs) {
    const Step& source = step_of(input);
    step.generated &= source.generated;
    step.reads_gaps |= source.reads_gaps;
    step.round = std::max(step.round, source.round);
  }
  refuse_closed_round(step);
  if (step.round != Step::Round::open) return;
  if (step.is_reduction() || step.as<WriteStep>() != nullptr || step.as<ValuesStep>() != nullptr) {
    throw std::logic_error("the round of a repeat cannot reduce, scan or save its state");
  }
  if (std::ranges::any_of(step.inputs, &StepInput::is_summary)) {
    throw std::logic_error("the round of a repeat cannot read a summary");
  }
}

std::vector<Wire> StepBuilder::append(Step step, std::vector<ImageInfo> outputs) {
  std::vector<Wire> wires;
  wires.reserve(outputs.size());
  step.outputs.reserve(outputs.size());
  for (ImageInfo& info : outputs) {
    check_format(info.format);
    info.bounds = intersection(info.bounds, Region::everywhere());
    settle_metadata(info);
    info.metadata.computed = step.computed;
    info.metadata.alpha_is_guessed = step.alpha_is_guessed;
    depend_on(wires.size());
    step.outputs.push_back({.bounds = info.bounds, .format = info.format, .key = key_});
    info.format.order = ChannelOrder::rgba;  // the engine reorders as it converts, so no op need know
    wires.push_back(WireAccess::wire(std::move(info), {steps_.all.size(), wires.size()}));
  }
  inherit(step);
  for (const StepInput& input : step.inputs) make_deferred_op(steps_.all[input.from.owner]);
  step.node = node_;
  step.pin = pin_;
  steps_.all.push_back(std::move(step));
  return wires;
}

std::vector<std::pair<Wire, Region>> levels_within(const Steps& steps, const Wire& wire, const Region& region) {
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
    if (has_loaded_levels(steps, wire)) return {{wire, bounds}};
    throw Error("a mip chain is computed whole: crop its input rather than ask for a region");
  }
  std::vector<std::pair<Wire, Region>> levels{{wire, bounds}};
  for (const Wire& level : wire.smaller_levels()) levels.emplace_back(level, level.bounds());
  return levels;
}

}  // namespace kiln
