// A plugin with a source, a compound op, a summary and a file format. docs/plugins.md shows them.

#include <kiln/formats/bytes.hpp>
#include <kiln/formats/choices.hpp>
#include <kiln/formats/layout.hpp>
#include <kiln/plugin.hpp>

#include <algorithm>
#include <array>
#include <atomic>

namespace {

using namespace kiln;

struct Ramp {
  static constexpr OpInfo info{.name = "kinds:ramp", .summary = "Grey that rises along x.", .input = Pad::absent};
  static constexpr Param params[]{{.name = "slope", .initial = 0.01, .example = 0.5, .doc = "The rise per pixel."}};
  static constexpr int inputs = 0;

  template <class F>
  static F channel(Position<F> at, F slope) {
    return at.x * slope;
  }

  static Wire expand(Expansion& node) {
    const auto slope = static_cast<float>(node.params().number("slope"));
    return node.add_point(formula_of<Ramp>(), {.format = {.colours = 1}, .constants = {slope}});
  }
};

const RegisterOp<Ramp> ramp;

struct HighPass {
  static constexpr OpInfo info{.name = "kinds:high-pass", .summary = "What a blur takes away."};
  static constexpr Param params[]{{.name = "std-dev", .initial = 2, .min = 0, .example = 1, .doc = "Of the blur."}};

  static Wire expand(Expansion& node) {
    const Wire blurred = node.add("gaussian-blur", {node.input()}, {{"std-dev", node.params().number("std-dev")}});
    return node.add("subtract", {node.input(), blurred});
  }
};

const RegisterOp<HighPass> high_pass;

class BrightCounter final : public Accumulator {
public:
  void process(Job& job) override {
    const ConstFloats& in = job.input();
    for (std::int64_t y = in.region.y; y < in.region.bottom(); ++y) {
      count_ += std::count_if(in.row(y), in.row(y) + in.row_floats(), [](float grey) { return grey > 0.5f; });
    }
  }
  void cl_process(ClJob& /*job*/) override {}

  std::size_t bytes() const override { return sizeof(ValueTable); }
  std::any finish() override { return ValueTable{{{"bright", {static_cast<double>(count_)}, true}}}; }

private:
  std::atomic<std::int64_t> count_ = 0;
};

class CountBright final : public ReductionOp {
public:
  static constexpr OpInfo info{
      .name = "kinds:count-bright", .summary = "Counts the bright pixels.", .opencl = false, .saves = true};

  static Wire expand(Expansion& node) {
    node.add_values(node.add_summary(std::make_shared<CountBright>(node.input())));
    return node.input();
  }

  explicit CountBright(const Wire& input) : grey_{input, {.colours = 1}} {}
  ReductionLayout layout() const override { return {.inputs = {grey_}, .opencl = false}; }
  std::unique_ptr<Accumulator> start() const override { return std::make_unique<BrightCounter>(); }

private:
  Reading grey_;
};

const RegisterOp<CountBright> count_bright;

// The format is "DOTS", the width and height in a byte each, and then a byte for each grey pixel.

constexpr std::string_view dots_signature = "DOTS";
constexpr std::size_t dots_header_bytes = dots_signature.size() + 2;

constexpr Param dots_params[]{{.name = "negative",
                               .type = ParamType::boolean,
                               .initial = "false",
                               .example = "true",
                               .doc = "For Dots: stores 0 for white."}};

void invert(std::span<std::byte> pixels) {
  for (std::byte& pixel : pixels) pixel = ~pixel;
}

class DotsReader final : public Reader {
public:
  explicit DotsReader(const LoadRequest& request)
      : source_(request.source), is_negative_(request.params.boolean("negative")) {
    io::expect_no_choice(request.params);
    std::array<std::uint8_t, 2> sides{};
    source_->read(dots_signature.size(), std::as_writable_bytes(std::span{sides}));
    info_ = {io::checked_bounds(sides[0], sides[1]), Format::grey8()};
  }

  const ImageInfo& info() const override { return info_; }
  bool seekable() const override { return true; }

  void read(const Pixels& band) override {
    const std::span pixels{band.data, static_cast<std::size_t>(band.region.pixels())};
    source_->read(dots_header_bytes + band.region.y * band.region.width, pixels);
    if (is_negative_) invert(pixels);
  }

private:
  std::shared_ptr<ByteSource> source_;
  bool is_negative_;
  ImageInfo info_;
};

class DotsWriter final : public Writer {
public:
  explicit DotsWriter(const SaveRequest& request)
      : sink_(request.sink), is_negative_(request.params.boolean("negative")) {
    const Region& bounds = request.levels.front().bounds;
    if (std::max(bounds.width, bounds.height) > 255) throw Error("a side can have 255 pixels at most");
    sink_->append(io::bytes_of(dots_signature));
    sink_->append(std::array{static_cast<std::byte>(bounds.width), static_cast<std::byte>(bounds.height)});
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    std::vector<std::byte> pixels(band.data, band.data + band.region.pixels());
    if (is_negative_) invert(pixels);
    sink_->append(pixels);
  }

  void finish() override {}

private:
  std::shared_ptr<ByteSink> sink_;
  bool is_negative_;
};

const RegisterFileFormat dots{{
    .name = "Dots",
    .extensions = ".dots",
    .recognises = [](std::span<const std::byte> start) { return io::text_of(start).starts_with(dots_signature); },
    .open = [](const LoadRequest& file) -> std::unique_ptr<Reader> { return std::make_unique<DotsReader>(file); },
    .stored_format = [](const Format& /*wanted*/, const Params& /*save*/) { return Format::grey8(); },
    .create = [](const SaveRequest& file) -> std::unique_ptr<Writer> { return std::make_unique<DotsWriter>(file); },
    .holds_metadata = {},
    .load_params = dots_params,
    .save_params = dots_params,
}};

}  // namespace
