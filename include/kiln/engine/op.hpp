#pragma once

#include <kiln/engine/area_op.hpp>
#include <kiln/engine/error.hpp>
#include <kiln/engine/params.hpp>
#include <kiln/engine/reduction.hpp>
#include <kiln/engine/reduction_op.hpp>
#include <kiln/engine/sandbox.hpp>
#include <kiln/engine/stream.hpp>
#include <kiln/engine/version.hpp>
#include <kiln/engine/wire.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kiln {

struct Formula;

/// Whether an op has an input, and whether a node must have something connected to it.
enum class Pad : std::uint8_t { absent, optional, required };

/// The declaration of one input. An op lists any number of them as `static constexpr NamedInput inputs[]`.
///
/// The first is the main input. A chain and `Node::then` feed it, and it also answers to the name `input`. An op that
/// sets `OpInfo::input` to `Pad::absent` has no main input, and all its inputs are fed by name.
struct NamedInput {
  /// In lower case with hyphens, and not the name of a parameter. `id`, `device` and `ref` are taken.
  std::string_view name;
  /// A node may leave it unconnected.
  bool optional = false;
  /// A sentence, for help.
  std::string_view doc{};
};

/// An input's name, and an image for it.
struct NamedWire {
  std::string_view name;
  Wire wire;
};

/// What an op says of itself.
struct OpInfo {
  /// Built-in ops have no prefix, except for GIMP's. A plugin's are named `vendor:name`.
  std::string_view name;
  /// Other names, separated by spaces.
  std::string_view aliases{};
  /// One sentence, for help.
  std::string_view summary{};
  /// The main input, and a second one named `aux`. They declare the inputs of an op that has no list of NamedInput.
  /// For an op that has one, the registry fills them in from the list.
  Pad input = Pad::required, aux = Pad::absent;
  /// For RegisterPointOp: the light that the formula works in.
  Light light = Light::linear;
  /// Whether it can run wholly on an OpenCL device.
  bool opencl = true;
  /// It writes somewhere, so it runs even when nothing reads its output, and it takes mip chains.
  bool saves = false;
  /// How far devices may differ given the same input: absolute up to 1, relative above, compared premultiplied.
  double tolerance = 1e-5;
  /// It has jumps, so inputs that differ by a rounding error may give quite different pixels.
  bool discontinuous = false;
  /// It looks at its input's `Wire::recipe`, which other ops are not given.
  bool absorbs = false;
  /// It is defined on values from 0 to 1. Data then reaches it as shares of the full scale, and is scaled back.
  bool unit_range = false;
};

/// What a formula is applied to. A picture among volumes repeats along z, and every input is zero outside its bounds.
struct PointLayout {
  std::vector<Reading> inputs{};
  /// The channels, light and alpha of the formula's result. A grey result is its red channel.
  Format format{};
  /// The formula's arguments that are not pixels, in order: one float for a number and four for a colour.
  std::vector<float> constants{};
  /// The entries of the formula's Table argument, if it has one.
  std::vector<float> table{};
  /// By default those that enclose all inputs, or the whole plane when there is none.
  std::optional<Region> bounds{};
  /// Small images that the render computes, such as the result of a Reduction. The samples of the first are more
  /// constants, which follow `constants`. Those of the second take the place of `table`. Both are read in the order of
  /// memory: channels, then columns, rows and slices. Each may have up to 2^23 samples.
  std::optional<Wire> computed_constants{}, computed_table{};
};

/// A file from which a render reads pixels.
struct InputFile {
  std::filesystem::path path;
  FileContents contents;
  Metadata metadata;
};

/// One node while its graph is planned. The node's op turns it into any number of steps, from none to many.
/// It is valid only until `expand` or the op's constructor returns, and only the engine implements it.
class Expansion {
public:
  /// Checked, and complete with every one that is required.
  virtual const Params& params() const = 0;

  /// The image on each input, in the order of their declaration. An entry is empty only if its input is optional.
  virtual std::span<const std::optional<Wire>> inputs() const = 0;
  /// The image on the input of this name, which the op must have declared. Empty if nothing is connected.
  virtual const std::optional<Wire>& optional_input(std::string_view name) const = 0;
  /// The same for an input that is connected.
  virtual const Wire& input(std::string_view name) const = 0;

  /// The images on the main input and on `aux`. Empty if nothing is connected, or if the op has no such input.
  virtual const std::optional<Wire>& optional_input() const = 0;
  virtual const std::optional<Wire>& optional_aux() const = 0;
  /// The same for an input that is connected.
  const Wire& input() const { return input("input"); }
  const Wire& aux() const { return input("aux"); }

  /// The bounds of the source at the far end of the chain of inputs: the picture as it was before any op grew or cut
  /// it. Empty for a node without an input.
  virtual Region source_bounds() const = 0;

  /// Where to send warnings. It may be copied, and used until the render ends.
  virtual const Warn& warn() const = 0;
  /// For files that the op finds by itself. Those that its parameters name have been checked.
  virtual const Sandbox& sandbox() const = 0;

  /// The files that the render reads, as far as it is planned. The list is complete by the time that writers open.
  virtual std::shared_ptr<const std::vector<InputFile>> input_files() const = 0;

  /// Adds a registered op. `inputs` holds the images for its first inputs, in the order of their declaration.
  /// Ops may add each other up to 500 levels deep.
  virtual Wire add(std::string_view op, const std::vector<Wire>& inputs, const std::vector<Setting>& settings = {}) = 0;

  /// The same, with the inputs given by name, so that any optional one can be left out.
  virtual Wire add_with_inputs(std::string_view op, const std::vector<NamedWire>& inputs,
                               const std::vector<Setting>& settings = {}) = 0;

  /// Adds an area op, made from these arguments, and returns its outputs.
  template <class Op, class... Arguments>
  std::vector<Wire> add_area_outputs(Arguments&&... arguments) {
    return add_area_op(std::make_shared<const Op>(std::forward<Arguments>(arguments)...), has_cl_process<Op>);
  }

  /// The same for an op with one output.
  template <class Op, class... Arguments>
  Wire add_area(Arguments&&... arguments) {
    return add_area_outputs<Op>(std::forward<Arguments>(arguments)...).front();
  }

  /// Adds a formula, which `formula_of` in formula.hpp makes.
  virtual Wire add_point(const Formula& formula, PointLayout layout) = 0;

  /// Adds a reduction of a bounded image, and returns its result. Like any other step it computes nothing yet. Read the
  /// result through `PointLayout::computed_constants` or `computed_table`, or as an input of an area op.
  virtual Wire add_reduction(const Reduction& reduction) = 0;

  /// Adds steps that repeat until a round changes no bit of an image, and returns that image. The state begins as
  /// `start`, which must be bounded, and is held whole as floats, whose bits the engine leaves alone.
  ///
  /// `round` is called once, now. It adds the steps that make the next state from the last, with the same bounds. They
  /// may read other images too, but cannot reduce, scan or save the state, and their wires are valid only within the
  /// call. The render fails with an Error if each of `most_rounds` rounds has changed the state.
  using Round = std::function<Wire(const Wire& state)>;
  virtual Wire add_repeat(const Wire& start, std::int64_t most_rounds, const Round& round) = 0;

  /// Adds a copy in another format or with other bounds. Where the format stays, so do the samples, bit for bit.
  virtual Wire add_copy(const Wire& wire, const Format& format, const Region& bounds) = 0;

  /// Adds a source. It is opened at once for its description, and again by each further pass that reads it.
  virtual Wire add_reader(std::function<std::unique_ptr<Reader>()> open) = 0;

  /// Adds a sink for an image and its smaller levels, converted to `format`. It is opened when the render starts,
  /// with what it will be sent: the bounds are less than the wire's when only a region was asked for.
  using OpenWriter = std::function<std::unique_ptr<Writer>(const std::vector<ImageInfo>& levels)>;
  virtual void add_writer(const Wire& wire, const Format& format, OpenWriter open) = 0;

  /// Computes an image and its smaller levels now, in a pass of their own, and shows each band to `look`, in order.
  /// This is for ops whose plan depends on pixels, such as the size of the result; otherwise use `add_reduction`.
  /// An engine with a cache keeps the steps of a node that has scanned, and expands it again only when it has changed.
  using Look = std::function<void(std::size_t level, const ConstPixels& band)>;
  virtual void scan(const Wire& wire, const Format& format, const Look& look) = 0;

  /// Adds a reduction that is written by hand. Like any other step it computes nothing yet. Read the result through the
  /// `summaries` of an AreaLayout or a ReductionLayout, or give it to `add_values`.
  virtual Summary add_summary(std::shared_ptr<const ReductionOp> op) = 0;

  /// Makes a summary that holds a ValueTable this node's values, which reach `Report::Entry::values` and
  /// `Engine::values`. They are reported whenever a render computes the summary. If the op has `OpInfo::saves`, then
  /// `Engine::run` always computes it, and sends it to the writer, if there is one. Only a node's last values count.
  virtual void add_values(const Summary& table, OpenTableWriter open = {}) = 0;
  /// The same for a small image, such as a threshold: each channel is a column, and each pixel a row. It is reported
  /// whenever the render needs the image, or `Engine::values` asks.
  virtual void add_values(const Wire& image, std::vector<std::string> column_names) = 0;

  /// For an op that chooses its own blocks: the most pixels that one job should cover, if each takes this many bytes in
  /// all, for inputs, outputs and scratch. It follows from the budgets, and is at least 1. A forced tile makes it
  /// small, so that tests reach the seams.
  virtual std::int64_t pixels_per_job(std::size_t bytes_per_pixel) const = 0;

  /// Whether an area op has code for OpenCL.
  template <class Op>
  static constexpr bool has_cl_process = !std::is_same_v<decltype(&Op::cl_process), decltype(&AreaOp::cl_process)>;

protected:
  ~Expansion() = default;
  virtual std::vector<Wire> add_area_op(std::shared_ptr<const AreaOp> op, bool opencl) = 0;
};

/// Call this while expanding, on an input that must be colour. If it is data, the expansion ends with an exception.
/// The engine then starts it again with that input as a grey picture, or, if the data has several channels or no full
/// scale, reports an Error that says what to do.
KILN_API void require_colour(const Wire& wire);

/// The image, behind a step that refuses an alpha far outside 0 to 1 if `Metadata::alpha_is_guessed`. The engine adds
/// that step for every op that reads premultiplied pixels. Call this only to weight straight colours by alpha yourself.
KILN_API Wire with_alpha_checked(Expansion& node, const Wire& image);

/// An entry of the registry.
struct OpDefinition {
  OpInfo info;
  std::span<const Param> params;
  /// Adds the steps of one node and returns its result, or throws Error. It may be called from many threads at once.
  Wire (*expand)(Expansion& node) = nullptr;
  /// If this is left empty, the registry fills it in from `info.input` and `info.aux`.
  std::span<const NamedInput> inputs{};
};

/// What the definition points to must last for ever. A name that is taken is reported by `load_plugin`, or, for an op
/// of the program itself, by `find_op`.
KILN_API void register_op(const OpDefinition& op) noexcept;

/// `Op::params`, or nothing for an op that declares none.
template <class Op>
constexpr std::span<const Param> params_of() {
  if constexpr (requires { Op::params; }) {
    return Op::params;
  } else {
    return {};
  }
}

/// `Op::inputs` if that is a list of NamedInput, or else nothing.
template <class Op>
constexpr std::span<const NamedInput> inputs_of() {
  if constexpr (requires { std::span<const NamedInput>{Op::inputs}; }) {
    return Op::inputs;
  } else {
    return {};
  }
}

/// All that `Op` declares, with the function that expands it.
template <class Op>
constexpr OpDefinition definition_of(Wire (*expand)(Expansion& node)) {
  return {.info = Op::info, .params = params_of<Op>(), .expand = expand, .inputs = inputs_of<Op>()};
}

/// A constant of this type registers `Op`, which has a static `info`, usually `params`, and perhaps `inputs`. It either
/// has a `static Wire expand(Expansion&)`, or is an AreaOp that is constructed from a `const Expansion&`.
template <class Op>
struct RegisterOp {
  RegisterOp() noexcept {
    OpDefinition op = definition_of<Op>(nullptr);
    if constexpr (requires { &Op::expand; }) {
      op.expand = &Op::expand;
    } else {
      op.info.opencl = Expansion::has_cl_process<Op>;
      op.expand = [](Expansion& node) { return node.add_area<Op>(node); };
    }
    register_op(op);
  }
};

}  // namespace kiln
