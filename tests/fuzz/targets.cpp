#include "tests/fuzz/targets.hpp"

#include "formats/avif/frame_size.hpp"
#include "formats/heif/container.hpp"
#include "graph/dag.hpp"
#include "ops/vector/svg/librsvg/embedding.hpp"
#include "ops/vector/svg/librsvg/filter_reach.hpp"
#include "ops/vector/svg/reader.hpp"
#include "ops/vector/svg/values.hpp"

#include <fmt/format.h>
#include <kiln/engine/file_format.hpp>
#include <kiln/engine/registry.hpp>
#include <kiln/graph/engine.hpp>
#include <kiln/graph/text.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <fstream>

namespace kiln::fuzz {
namespace {

using Path = std::filesystem::path;

void insist(bool holds, const char* law) {
  if (!holds) throw std::logic_error(law);
}

/// For work that may not be refused, such as reading what kiln wrote.
template <class Work>
auto surely(const Work& work) try {
  return work();
} catch (const Error& error) {
  throw std::logic_error(error.what());
}

Path with_content(const Path& file, std::string_view bytes) {
  std::filesystem::remove(file);  // To truncate it would make some file systems wait for the disk.
  std::ofstream{file, std::ios::binary} << bytes;
  return file;
}

// Graphs are read and written, but never run.

/// A hash of what the result computes, then those of the save nodes in ascending order.
std::vector<std::size_t> digest_of(const Node& result) {
  const Dag& dag = NodeAccess::dag(result);
  std::vector ends{NodeAccess::index(result)};
  for (const Node& save : result.graph().save_nodes()) ends.push_back(NodeAccess::index(save));

  std::vector<std::size_t> hashes(dag.nodes.size());
  for (const std::size_t index : evaluation_order(dag, ends)) {
    const DagNode& node = dag.nodes[index];
    std::string text = fmt::format("{} {}", node.op_name(), static_cast<int>(node.pin));
    for (const auto& input : node.inputs) text += fmt::format(" {}", input ? hashes[*input] : 0);
    for (const Param& param : node.params.declared()) {
      if (node.params.has(param.name)) text += fmt::format(" {}={}", param.name, node.params.spelled(param.name));
    }
    hashes[index] = std::hash<std::string>{}(text);
  }
  for (std::size_t& end : ends) end = hashes[end];
  std::sort(ends.begin() + 1, ends.end());
  return ends;
}

void check_graph(const Node& result) {
  const auto digest = digest_of(result);
  for (const auto write : {to_chain, to_xml}) {
    const std::string text = write(result, {});
    insist(surely([&] { return digest_of(read_graph(Graph{}, text)); }) == digest, "a written graph reads back");
  }
}

void fuzz_xml(std::string_view input, const Path& scratch) {
  check_graph(read_graph_file(Graph{}, with_content(scratch / "graph.xml", input)));
}

/// As a command line with a word on each line, and as a file.
void fuzz_chain(std::string_view input, const Path& scratch) {
  // A command line looks for the files that it names.
  if (input.find('/') == std::string_view::npos && input.find("..") == std::string_view::npos) {
    const auto lines = words_of(input, std::string_view{"\n\0", 2});
    const Graph graph;
    const ChainStart start{graph.add("checkerboard"), scratch, [] { return 100; }};
    attempt([&] { check_graph(read_chain(graph, {lines.begin(), lines.end()}, start)); });
  }
  check_graph(read_graph(Graph{}, input));
}

// Colours and drawings.

bool is_fraction(float value) { return value >= 0 && value <= 1.001f; }

void fuzz_colour(std::string_view input, const Path& /*scratch*/) {
  attempt([&] {
    const auto [r, g, b, a] = svg::read_css_colour(input);
    insist(std::ranges::all_of(std::array{r, g, b, a}, is_fraction), "a CSS colour lies in 0..1");
  });
  const Colour colour = parse_colour(input);
  const std::string spelling = fmt::format("rgba({},{},{},{})", colour.r, colour.g, colour.b, colour.a);
  insist(surely([&] { return parse_colour(spelling); }) == colour, "a colour can be written out");
}

constexpr int canvas_width = 40, canvas_height = 24;

void check_painting(const Node& node, const Path& scratch) {
  const Format format{.alpha = Alpha::premultiplied};
  const Image image = Engine{{.device = "cpu", .threads = 1, .sandbox = scratch}}.render(node, {.format = format});
  const std::span samples{reinterpret_cast<const float*>(image.pixels().data),
                          static_cast<std::size_t>(4 * image.info().bounds.pixels())};
  insist(std::ranges::all_of(samples, [](float sample) { return is_fraction(std::abs(sample)); }),
         "paint lies in 0..1");
}

/// Path data, and a transform after any semicolon.
void fuzz_path(std::string_view input, const Path& scratch) {
  const std::string_view data = input.substr(0, input.find(';'));
  const std::string_view transform = input.substr(std::min(data.size() + 1, input.size()));
  const Node canvas = Graph{}.add("color").then("crop", {{"width", canvas_width}, {"height", canvas_height}});
  check_painting(canvas.then("contour-fill", {{"d", data}, {"transform", transform}, {"color", "white"}}), scratch);
}

/// A drawing that needs librsvg goes only through kiln's own preparation for it.
void fuzz_svg(std::string_view input, const Path& scratch) {
  const Path file = with_content(scratch / "drawing.svg", input);
  try {
    svg::read_page(file_source(file), {.alpha = Alpha::premultiplied});
  } catch (const svg::Unsupported&) {
    svg::Document document{file_source(file), svg::Blanks::kept};
    const auto can_decode = [](std::string_view /*uri*/) { return true; };
    svg::embed_references(document, io::Source{file.string()}, Sandbox{scratch}, can_decode, [](const auto&) {});
    insist(svg::filter_reach(document).value_or(0) >= 0, "the reach of filters is not negative");
    return;
  }
  check_painting(Graph{}.add("svg-load", {{"path", file}, {"width", canvas_width}, {"height", canvas_height}}),
                 scratch);
}

// Colour lookup tables.

void fuzz_cube(std::string_view input, const Path& scratch) {
  const Node colours = Graph{}
                           .add("checkerboard", {{"x", 1}, {"color1", "#204080"}, {"color2", "rgb(-1,0.5,9)"}})
                           .then("crop", {{"width", 2}, {"height", 1}});
  const Node graded = colours.then("lut", {{"path", with_content(scratch / "look.cube", input)}});
  const Image image = Engine{{.device = "cpu", .threads = 1, .sandbox = scratch}}.render(
      graded, {.format = Format{.light = Light::encoded}});
  const std::span samples{reinterpret_cast<const float*>(image.pixels().data),
                          static_cast<std::size_t>(3 * image.info().bounds.pixels())};
  insist(std::ranges::all_of(samples, [](float sample) { return std::isfinite(sample); }), "a graded colour is finite");
}

// Image files go straight to their format, so that no mutation strays into another.

class ImageFormat {
public:
  ImageFormat(std::string_view name, const Path& scratch) : scratch_(scratch), sandbox_(scratch) {
    const auto formats = all_file_formats();
    format_ = *std::ranges::find(formats, name, &FileFormat::name);
  }

  /// Reads the file with some settings that may not suit it, and then without. What it holds is written by `writer`.
  void check(const Path& file, const std::vector<Setting>& settings, const ImageFormat& writer, bool exact) const {
    if (!settings.empty()) attempt([&] { decode(file, settings); });
    const auto image = decode(file, {});
    if (!image) return;
    const Decoded stored = writer.encode(*image, scratch_ / "written");
    const Decoded back = surely([&] { return decode(scratch_ / "written", {}); }).value();
    insist(back.info.bounds == stored.info.bounds, "a written image keeps its size");
    insist(!exact || back.bytes == stored.bytes, "a written image keeps its samples");
  }

  /// Reads only the headers.
  Region bounds_of(const Path& file, const std::vector<Setting>& settings) const {
    return open(file, settings)->info().bounds;
  }

private:
  struct Decoded {
    ImageInfo info;
    std::vector<std::byte> bytes;

    /// `filler` shows the bytes that are never written.
    explicit Decoded(ImageInfo image, std::byte filler = {})
        : info(std::move(image)), bytes(info.bounds.pixels() * info.format.pixel_bytes(), filler) {}
    Pixels pixels() { return Pixels::packed(bytes.data(), info.bounds, info.format); }
  };

  static void ignore(const std::string& /*warning*/) {}

  std::unique_ptr<Reader> open(const Path& file, const std::vector<Setting>& settings) const {
    static const Params defaults{find_op("load").params};
    LoadRequest request{file, defaults, ignore, sandbox_, file_source(file)};
    for (const Setting& setting : settings) request.params.set(setting.name, setting.value);
    auto reader = format_.open(request);
    insist(!reader->info().bounds.empty() && reader->info().bounds.bounded(), "an image has a size");
    return reader;
  }

  /// Nothing for a large image, which a small file can hold by compression.
  std::optional<Decoded> decode(const Path& file, const std::vector<Setting>& settings) const {
    constexpr std::int64_t most_pixels = 1 << 14;
    const auto reader = open(file, settings);
    const Region bounds = reader->info().bounds;
    if (bounds.pixels() > most_pixels) return std::nullopt;
    Decoded whole{reader->info()}, by_rows{reader->info(), std::byte{0xff}};
    reader->read(whole.pixels());
    surely([&] {
      const auto second = open(file, settings);
      for (std::int64_t z = 0; z < bounds.depth; ++z) {
        for (std::int64_t y = 0; y < bounds.height; ++y)
          second->read(by_rows.pixels().part({0, y, z, bounds.width, 1}));
      }
    });
    insist(by_rows.bytes == whole.bytes, "the size of a band changes no pixel");
    return whole;
  }

  /// Returns the image as the writer got it.
  Decoded encode(Decoded image, const Path& file) const {
    static const Params defaults{find_op("save").params};
    Params save = defaults;
    save.set("type", to_string(image.info.format.type));
    Decoded stored{{image.info.bounds, format_.stored_format(image.info.format, save), image.info.metadata}};
    convert(image.pixels(), stored.pixels());
    const auto writer =
        format_.create({file, file, {stored.info}, save, ignore, sandbox_, file_sink(with_content(file, ""))});
    writer->write(0, stored.pixels());
    writer->finish();
    return stored;
  }

  Path scratch_;
  Sandbox sandbox_;
  FileFormat format_;
};

void check_file(std::string_view name, const Path& file, const std::vector<Setting>& settings, bool exact = true) {
  const ImageFormat format{name, file.parent_path()};
  format.check(file, settings, format, exact);
}

void fuzz_npy(std::string_view input, const Path& scratch) {
  check_file("NPY", with_content(scratch / "image.npy", input), {{"axes", "zyx"}});
}

/// What follows a line of dashes goes into the files 1.raw and 2.raw, for a detached header to name.
void fuzz_nrrd(std::string_view input, const Path& scratch) {
  constexpr std::string_view divider = "----\n";
  const std::string_view header = input.substr(0, input.find(divider));
  const std::string_view data = input.substr(std::min(header.size() + divider.size(), input.size()));
  for (const auto* name : {"1.raw", "2.raw"}) with_content(scratch / name, data);
  const Path file = with_content(scratch / (header == input ? "image.nrrd" : "image.nhdr"), header);
  check_file("NRRD", file, {{"time", 1}, {"channel", 0}});
}

/// What follows the header also goes into an .img file, for the header of a pair to find.
void fuzz_nifti(std::string_view input, const Path& scratch) {
  constexpr std::size_t header_bytes = 348;
  with_content(scratch / "image.img", input.substr(std::min(header_bytes, input.size())));
  check_file("NIfTI", with_content(scratch / "image.hdr", input), {{"time", 1}, {"channel", 0}});
}

void fuzz_ktx2(std::string_view input, const Path& scratch) {
  check_file("KTX2", with_content(scratch / "image.ktx2", input), {{"level", 1}});
}

void fuzz_dds(std::string_view input, const Path& scratch) {
  check_file("DDS", with_content(scratch / "image.dds", input), {{"level", 1}});
}

void fuzz_pnm(std::string_view input, const Path& scratch) {
  const bool floats = input.starts_with("Pf") || input.starts_with("PF");
  const ImageFormat reader{"PNM", scratch}, writer{floats ? "PFM" : "PAM", scratch};
  reader.check(with_content(scratch / "image.pnm", input), {{"data", true}}, writer, true);
}

void fuzz_hdr(std::string_view input, const Path& scratch) {
  check_file("Radiance HDR", with_content(scratch / "image.hdr", input), {}, false);
}

void fuzz_jpeg(std::string_view input, const Path& scratch) {
  check_file("JPEG", with_content(scratch / "image.jpg", input), {{"shrink", "2"}}, false);
}

/// The container of HEIC and AVIF, and the headers of HEVC and AV1. The pixels are left to other libraries.
void fuzz_heif(std::string_view input, const Path& scratch) {
  const Path file = with_content(scratch / "image.heif", input);
  const io::heif::Container container{file_source(file)};
  if (!container.pictures().empty() && container.pictures().front()->type == "av01") {
    return io::check_frame_size(container.data_of(*container.pictures().front()), {.width = 1, .height = 1});
  }
  const ImageFormat heic{"HEIC", scratch};
  const Region picture = heic.bounds_of(file, {});
  insist(heic.bounds_of(file, {{"embedded-thumbnail", 1}}).pixels() <= picture.pixels(), "a thumbnail is no larger");
}

}  // namespace

std::span<const Target> targets() {
  static constexpr Target all[]{
      {"chain", fuzz_chain}, {"colour", fuzz_colour}, {"cube", fuzz_cube}, {"dds", fuzz_dds},     {"hdr", fuzz_hdr},
      {"heif", fuzz_heif},   {"jpeg", fuzz_jpeg},     {"ktx2", fuzz_ktx2}, {"nifti", fuzz_nifti}, {"npy", fuzz_npy},
      {"nrrd", fuzz_nrrd},   {"path", fuzz_path},     {"pnm", fuzz_pnm},   {"svg", fuzz_svg},     {"xml", fuzz_xml}};
  return all;
}

}  // namespace kiln::fuzz
