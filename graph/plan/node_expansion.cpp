#include "graph/plan/node_expansion.hpp"

#include "engine/hash.hpp"
#include "engine/inputs.hpp"
#include "engine/needs_colour.hpp"
#include "graph/node_error.hpp"
#include "graph/plan/full_scale.hpp"
#include "graph/plan/needs.hpp"

#include <fmt/format.h>
#include <kiln/engine/deferred.hpp>
#include <kiln/engine/encoded_writer.hpp>
#include <kiln/engine/interval.hpp>
#include <kiln/engine/registry.hpp>
#include <kiln/engine/remark.hpp>
#include <kiln/engine/same_grid.hpp>
#include <kiln/support/locations.hpp>

#include <algorithm>
#include <stdexcept>

namespace kiln {
namespace {

/// How deep ops may add each other. It stops an op that adds itself long before the stack runs out.
constexpr std::size_t deepest_expansion = 500;

/// Hands each band to a callback.
class CallbackWriter final : public Writer {
public:
  explicit CallbackWriter(const Expansion::Look& look) : look_(look) {}
  void write(std::size_t level, const ConstPixels& band) override { look_(level, band); }
  void finish() override {}

private:
  const Expansion::Look& look_;
};

void refuse_mip_chain(const std::optional<Wire>& wire) {
  if (wire && !wire->smaller_levels().empty()) {
    throw Error("a mip chain can only be saved: put this op before the one that makes the chain");
  }
}

void check_paths(const Params& params, const Sandbox& sandbox) {
  if (!sandbox.confines()) return;
  for (const Param& param : params.declared()) {
    if (param.type != ParamType::path || !params.has(param.name)) continue;
    const std::string& location = params.text(param.name);
    if (location.empty() || uri_scheme(location) == "data") continue;
    const auto file = local_file(location);
    if (!file) throw Error(fmt::format("'{}' is not a file, and a sandbox allows nothing else", location));
    sandbox.check(*file);
  }
}

/// The engine's side of `Expansion`: it turns what one op asks for into steps.
class NodeExpansion final : public Expansion {
public:
  /// `outer` is the expansion of the op that adds this one, or null for the node's own op.
  NodeExpansion(NodeScope& scope, const OpDefinition& op, const Params& params, InputWires inputs,
                const NodeExpansion* outer = nullptr)
      : scope_(scope),
        builder_(scope.builder),
        op_(op),
        params_(params),
        inputs_(std::move(inputs)),
        outer_(outer),
        depth_(outer != nullptr ? outer->depth_ + 1 : 0) {}

  Wire expand() {
    if (depth_ > deepest_expansion) refuse_endless_expansion();
    for (std::optional<Wire>& wire : inputs_) {
      if (!op_.info.saves || !is_main(wire)) refuse_mip_chain(wire);
      if (wire && !op_.info.absorbs) wire = wire->with_recipe({});
    }
    check_paths(params_, sandbox());

    const std::optional<Wire> original = optional_input();
    if (op_.info.unit_range && original && has_full_scale(*original)) {
      inputs_.front() = normalised(builder_, *original);
      input_is_normalised_ = true;
    }
    const Wire result = expand_offering_grey();
    return builder_.described(input_is_normalised_ ? in_units_of(builder_, *original, result) : result);
  }

  /// The engine has no other kind of Expansion.
  static NodeScope& scope_of(Expansion& node) { return static_cast<NodeExpansion&>(node).scope_; }

  const Params& params() const override { return params_; }

  std::span<const std::optional<Wire>> inputs() const override {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (!inputs_[i] && !op_.inputs[i].optional) refuse_unconnected(op_.inputs[i]);
    }
    return inputs_;
  }

  const std::optional<Wire>& optional_input(std::string_view name) const override {
    return inputs_[declared_input(name)];
  }

  const Wire& input(std::string_view name) const override {
    const std::size_t index = declared_input(name);
    if (!inputs_[index]) refuse_unconnected(op_.inputs[index]);
    return *inputs_[index];
  }

  const std::optional<Wire>& optional_input() const override { return input_if_declared("input"); }
  const std::optional<Wire>& optional_aux() const override { return input_if_declared("aux"); }
  Region source_bounds() const override { return scope_.source_bounds; }
  const Warn& warn() const override { return scope_.warn; }
  const Sandbox& sandbox() const override { return scope_.context.sandbox; }
  std::shared_ptr<const std::vector<InputFile>> input_files() const override { return scope_.steps.input_files; }

  Wire add(std::string_view name, const std::vector<Wire>& inputs, const std::vector<Setting>& settings) override {
    const OpDefinition& op = find_op(name);
    InputWires wires(inputs.begin(), inputs.end());
    // A caller may hold a place for the main input even if the op has none.
    if (!has_main_input(op) && wires.size() > op.inputs.size()) wires.erase(wires.begin());
    wires.resize(op.inputs.size());
    const Params params = params_for(op, settings);
    return NodeExpansion{scope_, op, params, std::move(wires), this}.expand();
  }

  Wire add_with_inputs(std::string_view name, const std::vector<NamedWire>& inputs,
                       const std::vector<Setting>& settings) override {
    const OpDefinition& op = find_op(name);
    InputWires wires(op.inputs.size());
    try {
      for (const auto& [input_name, wire] : inputs) wires[input_index(op, input_name)] = wire;
    } catch (const Error& error) {
      refuse_added(op, error);
    }
    const Params params = params_for(op, settings);
    return NodeExpansion{scope_, op, params, std::move(wires), this}.expand();
  }

  Wire add_point(const Formula& formula, PointLayout layout) override {
    for (const Reading& reading : layout.inputs) {
      const std::size_t index = input_holding(reading.wire);
      require_same_grid(layout.inputs.front().wire.info(), reading.wire.info(),
                        index < inputs_.size() ? op_.inputs[index].name : "the other image");
    }
    return builder_.point(formula, std::move(layout));
  }

  Wire add_reduction(const Reduction& reduction) override { return builder_.reduce(reduction); }

  Wire add_repeat(const Wire& start, std::int64_t most_rounds, const Round& round) override {
    return builder_.repeat(start, most_rounds, round);
  }

  Wire add_copy(const Wire& wire, const Format& format, const Region& bounds) override {
    return builder_.copy(wire, format, bounds);
  }

  Wire add_reader(std::function<std::unique_ptr<Reader>()> open) override {
    // An op that saves names its output. It adds readers only for more of a file that a loader has named already.
    if (op_.info.saves) return builder_.read(std::move(open), {});
    return builder_.read(std::move(open), files_named_by(params_));
  }

  void add_writer(const Wire& wire, const Format& format, OpenWriter open) override {
    if (!is_run_as_save()) return;
    builder_.write(wire, format, region_to_save(wire), std::move(open));
  }

  std::optional<Wire> part_to_save(const Wire& image) {
    if (!is_run_as_save()) return std::nullopt;
    const Region part = levels_within(scope_.steps, image, region_to_save(image)).front().second;
    if (part == image.bounds()) return image;
    // The node's later steps make other pixels for each region.
    for (const Interval& axis : axes_of(part)) builder_.depend_on(hashed(axis.start, axis.length));
    return builder_.copy(image, image.format(), part);
  }

  void scan(const Wire& wire, const Format& format, const Look& look) override {
    builder_.require_whole(wire);
    if (wire.bounds().empty()) return;
    Steps pass = steps_for_scan(wire, format, look);
    scope_.has_scanned = true;
    // Any pixel that the op makes may depend on what it sees here, so a change anywhere in a source must change its
    // cache key.
    builder_.depend_on(scope_.last_change);
    scope_.context.run_now(std::move(pass));
  }

  Summary add_summary(std::shared_ptr<const ReductionOp> op) override { return builder_.summarise(std::move(op)); }

  void add_values(const Summary& table, OpenTableWriter open) override {
    builder_.values(table, is_run_as_save(), std::move(open));
  }

  void add_values(const Wire& image, std::vector<std::string> column_names) override {
    builder_.values(image, std::move(column_names));
  }

  std::int64_t pixels_per_job(std::size_t bytes_per_pixel) const override {
    const std::int64_t pixels = scope_.context.pixels_per_job(bytes_per_pixel);
    // A summary may depend on the size of the blocks, and the answer changes when a device is opened.
    builder_.depend_on(pixels);
    return pixels;
  }

private:
  bool is_run_as_save() const { return std::ranges::binary_search(scope_.context.saves, scope_.node); }

  /// GIMP cuts a chain's result to the layer, so a chain from there may end without edges. It is cut to its input.
  Region region_to_save(const Wire& image) const {
    const Region &asked = scope_.context.region, &frame = scope_.frame;
    if (intersection(image.bounds(), asked).bounded() || frame.empty() || !frame.bounded()) return asked;
    scope_.warn("the result is unbounded, so it is cut to the input; end the chain with 'crop aux=[ ref=input ]'");
    return intersection(asked, {frame.x, frame.y, image.bounds().z, frame.width, frame.height, image.bounds().depth});
  }

  bool is_main(const std::optional<Wire>& input) const { return has_main_input(op_) && &input == inputs_.data(); }

  /// The place of the first input to which this image is connected, or the number of inputs if there is none.
  std::size_t input_holding(const Wire& wire) const {
    const auto holds_it = [&](const auto& input) {
      return input && WireAccess::port(*input) == WireAccess::port(wire);
    };
    return std::ranges::find_if(inputs_, holds_it) - inputs_.begin();
  }

  const std::optional<Wire>& input_if_declared(std::string_view name) const {
    static const std::optional<Wire> nothing;
    const auto index = find_input(op_, name);
    return index ? inputs_[*index] : nothing;
  }

  // A mistake of the op's author is a std::logic_error, so that it does not pass for the op refusing an image.

  std::size_t declared_input(std::string_view name) const {
    if (const auto index = find_input(op_, name)) return *index;
    throw std::logic_error(fmt::format("the code of {} reads an input named '{}', which it does not list in `inputs`",
                                       op_.info.name, name));
  }

  [[noreturn]] void refuse_unconnected(const NamedInput& input) const {
    if (!input.optional) {
      throw std::logic_error(
          fmt::format("it adds {} without an image for '{}', which that op requires", op_.info.name, input.name));
    }
    throw std::logic_error(
        fmt::format("the code of {0} reads the optional input '{1}', and nothing is connected to it; it must test "
                    "`optional_input(\"{1}\")` first, or declare the input as required",
                    op_.info.name, input.name));
  }

  [[noreturn]] void refuse_endless_expansion() const {
    // The first op that is met twice on the way out closes the cycle.
    std::vector<std::string_view> cycle;
    for (const NodeExpansion* at = this; at != nullptr; at = at->outer_) {
      cycle.push_back(at->op_.info.name);
      const auto first = std::ranges::find(cycle, cycle.back());
      if (first == cycle.end() - 1) continue;
      cycle.erase(cycle.begin(), first);
      break;
    }
    throw std::logic_error(fmt::format("ops add each other more than {} levels deep, which is the limit: {}",
                                       deepest_expansion, fmt::join(cycle.rbegin(), cycle.rend(), " adds ")));
  }

  [[noreturn]] static void refuse_added(const OpDefinition& op, const Error& cause) {
    throw Error(fmt::format("in the {} that it adds: {}", op.info.name, cause.what()));
  }

  Params params_for(const OpDefinition& op, const std::vector<Setting>& settings) const try {
    Params params{op.params};
    for (const Setting& setting : settings) params.set(setting.name, setting.value, scope_.warn);
    return params;
  } catch (const Error& error) {
    refuse_added(op, error);
  }

  /// An op that finds data where it needs colour is expanded again, with that data as grey. Nothing reads the steps
  /// of the first try, so they do not run.
  Wire expand_offering_grey() {
    for (;;) {
      try {
        return op_.expand(*this);
      } catch (const NeedsColour& refusal) {
        const Wire& data = refusal.data();
        const std::size_t index = input_holding(data);
        if (index == inputs_.size() || !has_full_scale(data) || data.format().colours != 1) throw;
        inputs_[index] = as_grey(builder_, data);
        input_is_normalised_ |= is_main(inputs_[index]);
      }
    }
  }

  /// The steps of a separate pass that shows an image to a callback. The render's own steps are left as they were.
  Steps steps_for_scan(const Wire& wire, const Format& format, const Look& look) const {
    Steps& steps = scope_.steps;
    const std::size_t steps_before = steps.all.size(), goals_before = steps.goals.size();
    StepBuilder{steps, scope_.node, Pin::none}.write(wire, format, Region::everywhere(),
                                                     [&](const auto& /*levels*/) { return callback_writer(look); });
    Steps pass = steps_needed(steps, std::span{steps.goals}.subspan(goals_before));
    steps.all.resize(steps_before);
    steps.goals.resize(goals_before);
    return pass;
  }

  std::vector<Wire> add_area_op(std::shared_ptr<const AreaOp> op, bool opencl) override {
    return builder_.area(std::move(op), opencl);
  }

  NodeScope& scope_;
  StepBuilder& builder_;
  const OpDefinition& op_;
  const Params& params_;
  InputWires inputs_;
  const NodeExpansion* outer_;
  std::size_t depth_;
  bool input_is_normalised_ = false;
};

}  // namespace

Wire expand_node(NodeScope& scope, const DagNode& node, InputWires inputs) {
  return NodeExpansion{scope, *node.op, node.params, std::move(inputs)}.expand();
}

Wire add_deferred(Expansion& node, const ImageInfo& output, bool opencl,
                  std::function<std::shared_ptr<const AreaOp>()> make) {
  const NodeScope& scope = NodeExpansion::scope_of(node);
  // It is called while a later node expands, but its errors are this node's.
  return scope.builder.deferred_area(
      output, opencl, [owner = scope.dag_node, make = std::move(make)] { return on_behalf_of(owner, make); });
}

std::optional<Wire> part_to_save(Expansion& node, const Wire& image) {
  return static_cast<NodeExpansion&>(node).part_to_save(image);
}

void add_whole_writer(Expansion& node, const Wire& image, Expansion::OpenWriter open) {
  NodeExpansion::scope_of(node).builder.write(image, image.format(), Region::everywhere(), std::move(open));
}

void add_remark(Expansion& node, std::string_view clause) {
  NodeExpansion::scope_of(node).remarks += fmt::format("{}; ", clause);
}

std::unique_ptr<Writer> callback_writer(const Expansion::Look& look) { return std::make_unique<CallbackWriter>(look); }

}  // namespace kiln
