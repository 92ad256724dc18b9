#include "ops/measure/columns.hpp"
#include "ops/measure/table_file.hpp"
#include "ops/measure/tally.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>
#include <kiln/engine/same_grid.hpp>

#include <algorithm>
#include <mutex>

namespace kiln::measure {
namespace {

/// Merges the rows that the jobs find, and makes the table of them.
class RowCollector final : public Accumulator {
public:
  RowCollector(const Tally& tally, ImageInfo labels)
      : tally_(tally), labels_(std::move(labels)), rows_(tally.channels) {}

  void process(Job& job) override {
    const LabelRows found = tally_on_cpu(tally_, job);
    const std::scoped_lock lock{mutex_};
    rows_.merge(found);
  }

  void cl_process(ClJob& job) override { tally_on_device(tally_, job, rows_); }
  std::any finish() override { return table_of(rows_, labels_); }
  std::size_t bytes() const override { return table_bytes(rows_); }

private:
  Tally tally_;
  ImageInfo labels_;
  std::mutex mutex_;
  LabelRows rows_;
};

/// Makes a ValueTable with a row for each label.
class MeasureLabels final : public ReductionOp {
public:
  /// `labels` is one channel of data. The table waits for `checks`, and does not read them.
  MeasureLabels(const Wire& labels, const std::optional<Wire>& intensities, std::vector<Summary> checks = {})
      : tally_{labels.bounds(), label::label_samples_of(labels.format())}, checks_(std::move(checks)) {
    const bool as_bits = tally_.samples != LabelSamples::floats;
    inputs_.push_back({labels, as_bits ? labels.format() : labels.format().working(Light::data, Alpha::none)});
    if (!intensities) return;
    inputs_.push_back({*intensities, intensities->format().working(Light::linear, Alpha::straight)});
    tally_.channels = inputs_.back().format.channels();
  }

  ReductionLayout layout() const override {
    constexpr double work_for_shapes = 8, work_per_channel = 8;
    return {.inputs = inputs_,
            .summaries = checks_,
            .work = work_for_shapes + work_per_channel * static_cast<double>(tally_.channels),
            .volumetric = true,
            .integers_as_bits = true,
            .device_scratch_bytes = device_scratch_bytes(tally_)};
  }

  std::unique_ptr<Accumulator> start() const override {
    return std::make_unique<RowCollector>(tally_, inputs_.front().wire.info());
  }

private:
  Tally tally_;
  std::vector<Reading> inputs_;
  std::vector<Summary> checks_;
};

Format labels_as(SampleType type) { return {.colours = 1, .light = Light::data, .type = type}; }

/// The input as data. The labels of a grey picture are the numbers that it stores.
Wire labels_of(Expansion& node) {
  Wire input = node.input().with_smaller_levels({});
  const Format& format = input.format();
  const Region& bounds = input.bounds();
  if (format.channels() != 1) {
    throw Error(fmt::format("labels have one channel, but the input is {}; put `threshold` and `label` before this op",
                            to_string(format)));
  }
  if (!bounds.bounded()) throw Error("the input is unbounded: crop it first");
  const auto side = [](std::int64_t length) { return static_cast<double>(length); };
  const double longest = side(std::max({bounds.width, bounds.height, bounds.depth}));
  if (side(bounds.width) * side(bounds.height) * side(bounds.depth) * longest >= 0x1p64)
    throw Error("the input is so large that the sums of its coordinates would not fit in 64 bits");

  if (format.is_data()) return input;
  Wire shares = node.add_copy(input, labels_as(SampleType::f32), bounds);
  if (!is_integer(format.type)) return shares;
  const Wire codes = node.add("multiply", {shares}, {{"value", natural_full_scale(labels_as(format.type))}});
  return node.add_copy(codes, labels_as(SampleType::u16), bounds);
}

void check_intensities(const Expansion& node, const Wire& labels) {
  const Wire& aux = node.aux();
  require_matching_voxels(labels.info(), aux.info(), "aux");
  if (!aux.format().is_data() && is_integer(aux.format().type)) {
    node.warn()(
        "aux is colour, so its intensities are linear light from 0 to 1; to measure the numbers that it "
        "stores, load it with data=true");
  }
}

struct Measure {
  static constexpr OpInfo info{
      .name = "measure",
      .summary = "Makes a table of the size, place and intensity of each label, and passes its input on.",
      .saves = true,
      .tolerance = 0};
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The labels: whole numbers, with 0 for the background."},
      {.name = "aux", .optional = true, .doc = "The intensities, on the grid of the labels."}};
  static constexpr Param params[]{
      {.name = "path",
       .type = ParamType::path,
       .example = "cells.csv",
       .doc = "The file for the table, ending in .csv or .json, or - for standard output."},
      {.name = "format",
       .type = ParamType::choice,
       .choices = "csv json",
       .example = "json",
       .doc = "The format of the table. By default the file's name tells, and standard output gets CSV."}};

  static Wire expand(Expansion& node) {
    Wire labels = labels_of(node);
    if (node.optional_aux()) check_intensities(node, labels);
    if (const Metadata& metadata = labels.metadata(); metadata.spacing && metadata.paged && labels.bounds().depth > 1) {
      node.warn()("the slices have no spacing, so `volume` takes each as 1 thick; give the spacing to `load`");
    }

    // A float cannot hold every label that a double can. So doubles are checked as floats, and measured as integers.
    std::vector<Summary> checks;
    if (labels.format().type == SampleType::f64) {
      checks.push_back(node.add_summary(std::make_shared<MeasureLabels>(labels, std::nullopt)));
      labels = node.add_copy(labels, labels_as(SampleType::u32), labels.bounds());
    }
    const Summary table = node.add_summary(std::make_shared<MeasureLabels>(labels, node.optional_aux(), checks));
    node.add_values(table, table_writer_for(node));
    return node.input();
  }
};

const RegisterOp<Measure> measure_op;

}  // namespace
}  // namespace kiln::measure
