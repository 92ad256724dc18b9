// Every op of the registry. A work's name spells its op and settings, from which peers/gegl_catalogue.py makes the
// same.

#include "bench/bench.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>

#include <algorithm>
#include <sstream>

namespace kiln::bench {
namespace {

/// For the ops whose defaults leave little to do, those whose cost depends on a setting, and those that need a file.
/// The name of an input connects a second picture, as `aux` is for any op with that pad that is not listed. `then` adds
/// an op to read a result that an engine can give by sharing memory, with no pixel written. `_` stands for a space.
const std::multimap<std::string_view, std::string_view> catalogue_settings{
    {"border-align", "aux then=invert-linear"},
    {"box-blur", ""},
    {"box-blur", "radius=20"},
    {"box-blur", "radius=200"},
    {"cache", "then=invert-linear"},
    {"cast-format", "input-format=R'G'B'A_float output-format=RGBA_float"},
    {"clone", "then=invert-linear"},
    {"color", "then=invert-linear"},
    {"color-overlay", "value=#3060c080"},
    {"color-rotate", "src-from=20 src-to=250 dest-from=300 dest-to=30"},
    {"color-warp", "from-0=#70a8e0 to-0=#e0a070 weight-0=2000"},
    {"contour-fill", "d=M100,100L1900,300C2000,1500,1000,2000,200,1900L100,100"},
    {"convert-format", "then=invert-linear"},
    {"convolution-matrix", "b2=1 c2=2 d2=1 b3=2 c3=4 d3=2 b4=1 c4=2 d4=1"},
    {"convolve3d", "size=3x3x1 weights=1,2,1,2,4,2,1,2,1"},
    {"crop", "x=100 y=100 width=1800 height=1800 then=invert-linear"},
    {"curves", "rgb=0.25,0.2,0.75,0.8 red=0.5,0.6"},
    {"denoise-dct", ""},
    {"denoise-dct", "patch-size=size16x16"},
    {"displace", "aux amount-x=20"},
    {"distance-transform", "threshold-lo=0.2"},
    {"expression", "formula=sqrt(in)*0.5+x/4096"},
    {"exr-save", "path=out.exr"},
    {"fractal-explorer", "zoom=800 shiftx=-1600 shifty=-1024"},
    {"gaussian-blur-selective", ""},
    {"gegl", "string=invert-gamma"},
    {"gimp:layer-mode", "aux layer-mode=overlay blend-space=rgb-perceptual"},
    {"jpg-save", "path=out.jpg"},
    {"layer", "src=photo.png x=100 y=50 opacity=0.5"},
    {"lens-blur", ""},
    {"lens-blur", "aux radius=25"},
    {"lens-distortion", "main=40 brighten=10"},
    {"load", "path=photo.exr"},
    {"load", "path=photo.hdr"},
    {"load", "path=photo.jpg"},
    {"load", "path=photo.png"},
    {"load", "path=photo.ppm"},
    {"load", "path=photo.webp"},
    {"map-relative", "aux scaling=20"},
    {"median-blur", ""},
    {"median-blur", "radius=20"},
    {"median-blur", "high-precision=true"},
    {"motion-blur-circular", "angle=1"},
    {"motion-blur-linear", "angle=30"},
    {"motion-blur-zoom", "factor=0.02"},
    {"nop", "then=invert-linear"},
    {"npy-save", "path=out.npy"},
    {"oilify", ""},
    {"opacity", "value=0.8"},
    {"path", "d=M100,100L1900,300C2000,1500,1000,2000,200,1900z stroke=red stroke-width=40"},
    {"piecewise-blend", "levels=3 aux1 aux2 aux3"},
    {"plasma", "width=2048 height=2048"},
    {"png-save", "path=out.png"},
    {"ppm-save", "path=out.ppm"},
    {"rectangle", "width=2048 height=2048"},
    {"recursive-transform", "transform=matrix(0.7,0.1,0,-0.1,0.7,0,400,200,1)"},
    {"reflect", "x=1 y=2"},
    {"remap", "aux aux2"},
    {"reset-origin", "then=invert-linear"},
    {"resize", "width=1000"},
    {"rgbe-save", "path=out.hdr"},
    {"rotate", "degrees=30"},
    {"rotate-on-center", "degrees=30"},
    {"save", "path=out.tif"},
    {"scale-ratio", "x=0.4 y=0.4"},
    {"scale-size", "x=3000 y=2500"},
    {"scale-size-keepaspect", "x=1500"},
    {"shadows-highlights", "shadows=60 highlights=-60"},
    {"shadows-highlights-correction", "aux shadows=60 highlights=-60"},
    {"shear", "x=0.2"},
    {"stereographic-projection", ""},
    {"stereographic-projection", "sampler-type=cubic"},
    {"styles", "enablebevel=true enableinnerglow=true enableoutline=true shadow-opacity=0.5"},
    {"svg-huerotate", "values=120"},
    {"svg-matrix", "values=0.2,0.7,0,0.1,0,0,0.5,0.5,0,0,0.9,0,0,0,0.05,0,0,0,0.8,0.2"},
    {"svg-saturate", "values=0.4"},
    {"text", "size=300 wrap=2000 string=Sphinx-of-black-quartz,-judge-my-vow.-Pack-my-box-with-five-dozen-jugs"},
    {"tiff-load", "path=photo.tif"},
    {"tiff-save", "path=out.tif"},
    {"transform", "transform=matrix(0.9,0.2,0,-0.1,1.1,0,5,6,1)"},
    {"translate", "x=10.5 y=3.25"},
    {"unpremultiply", "then=invert-linear"},
    {"vector-stroke", "d=M100,100L1900,300C2000,1500,1000,2000,200,1900 width=40"},
    {"vibrance", "vibrance=20"},
    {"webp-save", "path=out.webp"},
    {"wind", ""},
    {"wind", "style=blast direction=top"}};

bool needs_file(const OpDefinition& op) {
  return std::ranges::any_of(op.params, [](const Param& param) { return param.type == ParamType::path; });
}

std::vector<std::string_view> settings_for(const OpDefinition& op) {
  const auto [first, end] = catalogue_settings.equal_range(op.info.name);
  if (first == end && !needs_file(op)) return {op.info.aux == Pad::absent ? "" : "aux"};
  std::vector<std::string_view> all;
  for (auto entry = first; entry != end; ++entry) all.push_back(entry->second);
  return all;
}

class Catalogue {
public:
  explicit Catalogue(Bench& bench)
      : bench_(bench),
        picture_(bench.on_cpu() ? Region{0, 0, 0, 2048, 2048, 1} : bench.picture()),
        folder_(bench.on_cpu() ? bench.file("folder") : std::nullopt) {
    if (!bench.on_cpu()) return;
    const Node noise = Graph{}.source(bench.noise(picture_, straight));
    second_ = host_.render(noise.then("invert-linear"));
    if (!folder_) return;
    // Pure noise would not compress. This does about as well as a photograph.
    const Node soft = noise.then("gaussian-blur", {{"std-dev", 2}}).then("brightness-contrast", {{"contrast", 3}});
    photo_ = host_.render(soft, {.format = Format::rgb8()});
  }

  void time(const OpDefinition& op, std::string_view settings) {
    const std::string name = fmt::format("catalogue: {}{}{}", op.info.name, settings.empty() ? "" : " ", settings);
    if (!bench_.wants(name) || (needs_file(op) && !folder_)) return;
    try {
      op.info.saves ? time_saver(name, op, settings) : time_render(name, op, settings);
    } catch (const Error& error) {
      fmt::print(stderr, "{} was not timed: {}\n", name, error.what());
    }
  }

private:
  void time_saver(const std::string& name, const OpDefinition& op, std::string_view settings) {
    const Image floats = host_.render(Graph{}.load(file("photo.tif")), {.format = straight});
    bench_.time_peer(name, "kiln", [&] {
      const Graph graph;
      const Node saver = node_of(op, settings, graph, graph.source(floats));
      host_.run(graph);
      // To replace it next time would wait for the disk.
      std::filesystem::remove(saver.params().text("path"));
    });
  }

  void time_render(const std::string& name, const OpDefinition& op, std::string_view settings) {
    const Region input_bounds = op.info.input == Pad::absent ? Region{} : picture_;
    const Graph trial;
    std::optional<Node> trial_input;
    if (!input_bounds.empty()) trial_input = trial.source(bench_.noise(picture_, straight));
    const bool bounded = host_.describe(node_of(op, settings, trial, trial_input)).bounds.bounded();

    const auto build = [&](const Graph& graph, const std::optional<Node>& input) {
      const Node node = node_of(op, settings, graph, input);
      return bounded ? node : node.then("crop", {{"width", picture_.width}, {"height", picture_.height}});
    };
    // Among so many pixels, some fall on the other side of a jump.
    const double tolerance = op.info.discontinuous ? 1 : std::max(op.info.tolerance, 1e-3);
    bench_.time(
        {.name = name, .input_bounds = input_bounds, .input_format = straight, .build = build, .tolerance = tolerance});
  }

  Node node_of(const OpDefinition& op, std::string_view settings, const Graph& graph,
               const std::optional<Node>& input) {
    std::vector<Argument> arguments;
    if (input) arguments.emplace_back("input", *input);
    std::string reader;
    std::istringstream words{std::string{settings}};
    for (std::string word; words >> word;) {
      std::ranges::replace(word, '_', ' ');
      const std::size_t equals = word.find('=');
      const std::string name = word.substr(0, equals), value = word.substr(equals + 1);
      if (equals == std::string::npos) {
        // Only the input is kept on a device.
        arguments.emplace_back(name, second_ ? graph.source(*second_) : input.value());
      } else if (name == "then") {
        reader = value;
      } else if (Params{op.params}.declaration(name).type == ParamType::path) {
        arguments.emplace_back(name, file(value));
      } else {
        arguments.emplace_back(name, value);
      }
    }
    const Node node = graph.add(op.info.name, arguments);
    return reader.empty() ? node : node.then(reader);
  }

  /// A file that is called "photo" is made when it is first named.
  std::filesystem::path file(const std::string& name) {
    std::filesystem::path path = folder_.value() / name;
    if (path.stem() == "photo" && !exists(path)) host_.save(Graph{}.source(photo_.value()), path);
    return path;
  }

  Bench& bench_;
  Engine host_{{.device = "cpu"}};
  Region picture_;
  /// Holds the files that both engines read. Without it, the ops that need a file are left out.
  std::optional<std::filesystem::path> folder_;
  std::optional<Image> second_, photo_;
};

void time_catalogue(Bench& bench) {
  if (!bench.was_asked_for("catalogue")) return;
  Catalogue catalogue{bench};
  for (const OpDefinition* op : all_ops()) {
    if (op->info.name.starts_with("bench:")) continue;
    for (const std::string_view settings : settings_for(*op)) catalogue.time(*op, settings);
  }
}

const RegisterSuite catalogue_suite{time_catalogue};

}  // namespace
}  // namespace kiln::bench
