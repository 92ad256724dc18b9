// A plugin with a source, a compound op and a file format. docs/plugins.md shows them.

#include <kiln/plugin.hpp>

#include <algorithm>
#include <fstream>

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

// The format is "DOTS", the width and height in a byte each, and then a byte for each grey pixel.

std::streamsize size_of_band(const ConstPixels& band) { return band.region.pixels(); }

class DotsReader final : public Reader {
public:
  explicit DotsReader(const LoadRequest& request) : file_(request.path, std::ios::binary) {
    file_.ignore(4);
    info_ = {{.width = file_.get(), .height = file_.get()}, Format::grey8()};
  }

  const ImageInfo& info() const override { return info_; }

  void read(const Pixels& band) override {
    if (!file_.read(reinterpret_cast<char*>(band.data), size_of_band(band))) throw Error("the file is cut short");
  }

private:
  std::ifstream file_;
  ImageInfo info_;
};

class DotsWriter final : public Writer {
public:
  explicit DotsWriter(const SaveRequest& request) : file_(request.path, std::ios::binary) {
    const Region& bounds = request.levels.front().bounds;
    if (std::max(bounds.width, bounds.height) > 255) throw Error("a side can have 255 pixels at most");
    file_ << "DOTS" << static_cast<char>(bounds.width) << static_cast<char>(bounds.height);
  }

  void write(std::size_t /*level*/, const ConstPixels& band) override {
    file_.write(reinterpret_cast<const char*>(band.data), size_of_band(band));
  }

  void finish() override {
    if (!file_.flush()) throw Error("cannot write the file");
  }

private:
  std::ofstream file_;
};

bool starts_with_dots(std::span<const std::byte> start) {
  return std::string_view{reinterpret_cast<const char*>(start.data()), start.size()}.starts_with("DOTS");
}

const RegisterFileFormat dots{{
    .name = "Dots",
    .extensions = ".dots",
    .recognises = starts_with_dots,
    .open = [](const LoadRequest& file) -> std::unique_ptr<Reader> { return std::make_unique<DotsReader>(file); },
    .stored_format = [](const Format& /*wanted*/, const Params& /*save*/) { return Format::grey8(); },
    .create = [](const SaveRequest& file) -> std::unique_ptr<Writer> { return std::make_unique<DotsWriter>(file); },
}};

}  // namespace
