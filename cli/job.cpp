#include "cli/job.hpp"

#include <kiln/graph/text.hpp>

#include "cli/graph_input.hpp"
#include "cli/table_outputs.hpp"
#include "cli/terminal.hpp"

#include <fmt/format.h>
#include <kiln/support/locations.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::cli {
namespace {

constexpr std::int64_t stand_in_side = 1000;

std::string missing_image(const std::filesystem::path& file) {
  return fmt::format("{0}: the graph loads no image; name one after it, as in 'kiln {0} photo.png'", file.string());
}

std::int64_t height_of(const Node& node, const std::filesystem::path& file, const Call& call) {
  const Region bounds = describe(node, call).bounds;
  if (!bounds.bounded()) throw Error(file.string() + ": the result has no height for 'rel' to be a fraction of");
  return bounds.height;
}

/// What `rel` refers to in a graph file that is being read into `graph`: the call's image, or else the first that the
/// file loads.
std::int64_t height_for_file(const Graph& graph, const std::filesystem::path& file, const Call& call) {
  if (!call.image.empty()) return height_of(Graph{}.load(call.image), call.image, call);
  const std::vector<Node> nodes = graph.nodes();
  const auto loader = std::ranges::find_if(nodes, is_loader);
  if (loader == nodes.end()) throw Error(missing_image(file));
  for (const auto& [id, setting] : call.overrides) {
    if (graph.find(trimmed(id)) == *loader) loader->set({setting.name, setting.value});
  }
  return height_of(*loader, file, call);
}

/// Reads the graph file, the text of `--xml` or the image, whichever `file` stands for.
Node read_operand(const Graph& graph, const std::filesystem::path& file, const Call& call, Picture picture) {
  if (call.operands.empty()) return read_graph(graph, call.xml, file);
  if (!is_graph_file(file)) return graph.add("load", {{"path", file}, {"id", "input"}});
  const auto height = [&] { return picture == Picture::stand_in ? stand_in_side : height_for_file(graph, file, call); };
  return read_graph_file(graph, file, {.height = height});
}

/// The result of a graph once the call's image, or its stand-in, is the graph's input.
Node with_picture(const Node& read, const std::filesystem::path& file, const Call& call, Picture picture) {
  if (call.image.empty()) {
    if (!call.operands.empty() && open_start_of(read)) throw Error(missing_image(file));
    return read;
  }
  const auto [result, loader] = with_input_file(read, call.image, canonical_name(file.extension().string()) == ".gegl");
  if (picture == Picture::from_file) return result;
  const Node stand_in = read.graph().add("color").then("crop", {{"width", stand_in_side}, {"height", stand_in_side}});
  read_instead(loader, stand_in);
  return result == loader ? stand_in : result;
}

ChainStart chain_start(const Graph& graph, const Call& call, Picture picture) {
  if (call.operands.empty() && call.xml.empty()) return {};
  const std::filesystem::path file = call.operands.empty() ? "--xml" : call.operands.front();
  const Node input = with_picture(read_operand(graph, file, call, picture), file, call, picture);
  return {input, local_file(file.native()).value_or("").parent_path(),
          [input, file, &call] { return height_of(input, file, call); }};
}

/// Refuses a factor that is surely meant as a size, which is what `-s` gives to vipsthumbnail.
void refuse_size_as_factor(const Region& bounds, double factor) {
  constexpr double least_size = 32, most_pixels = 1 << 28;
  const double width = static_cast<double>(bounds.width) * factor, height = static_cast<double>(bounds.height) * factor;
  if (factor < least_size || width * height <= most_pixels) return;
  throw UsageError(
      fmt::format("--scale: {0:g} is a factor, and would give {1:.0f}x{2:.0f} pixels; for a thumbnail, end with "
                  "'-- resize width={0:g} height={0:g} fit=inside', or to enlarge, with '-- resize scale={0:g}'",
                  factor, width, height));
}

/// As in GEGL the size is rounded down, and what does not fill a pixel of the result is dropped.
Node scaled(const Node& image, const Region& bounds, double factor) {
  if (!bounds.bounded()) throw Error("--scale: the result is unbounded: crop it first");
  refuse_size_as_factor(bounds, factor);
  const auto side = [&](std::int64_t pixels) {
    return std::max(1.0, std::floor(static_cast<double>(pixels) * factor));
  };
  const auto kept = [&](std::int64_t pixels) {
    return std::min(static_cast<double>(pixels), std::max(1.0, std::round(side(pixels) / factor)));
  };
  return image
      .then("crop", {{"x", bounds.x}, {"y", bounds.y}, {"width", kept(bounds.width)}, {"height", kept(bounds.height)}})
      .then("resize", {{"width", side(bounds.width)}, {"height", side(bounds.height)}, {"filter", "box"}});
}

void apply_override(const Graph& graph, const Override& change) try {
  graph.at(trimmed(change.id)).set({change.setting.name, change.setting.value});
} catch (const Error& error) {
  throw Error(fmt::format("--set: {}", error.what()));
}

bool declares(const Node& node, std::string_view name) {
  const std::span<const Param> declared = node.params().declared();
  return std::ranges::find(declared, name, &Param::name) != declared.end();
}

/// The save nodes to which the flags for saving apply. If `-o` is given, that is the one which writes it.
std::vector<Node> flagged_saves(const Job& job, const Call& call) {
  if (call.output.empty()) return job.graph.save_nodes();
  const std::optional<Node> table = table_for_output(job, call);
  if (!table) return {job.result.then("save", {{"path", call.output}})};
  table->set({"path", call.output});
  return {*table};
}

/// Gives the value of a flag to each of the nodes that has a parameter of its name.
void apply_save_flag(const std::vector<Node>& saves, const Setting& flag) {
  bool taken = false;
  for (const Node& save : saves) {
    if (!declares(save, flag.name)) continue;
    save.set({flag.name, flag.value});
    taken = true;
  }
  if (!taken) throw UsageError(fmt::format("--{}: none of the graph's save nodes takes it", flag.name));
}

}  // namespace

Job read_job(const Call& call, Picture picture) {
  if (call.operands.empty() && call.xml.empty() && call.chain.empty()) {
    throw UsageError("give a graph file, an image, or a chain after '--'; see 'kiln --help'");
  }
  const Graph graph;
  const Node result = read_chain(graph, call.chain, chain_start(graph, call, picture));
  for (const Override& change : call.overrides) apply_override(graph, change);
  if (!call.scale) return {graph, result};
  const ImageInfo image = describe(result, call);
  return {graph, scaled(result, image.metadata.display_window.value_or(image.bounds), *call.scale)};
}

ImageInfo describe(const Node& node, const Call& call) {
  return Engine{{.device = "cpu", .sandbox = call.engine.sandbox}}.describe(node);
}

bool is_graph_file(const std::filesystem::path& file) {
  const auto extension = canonical_name(file.extension().string());
  return (extension == ".xml" || extension == ".gegl") && is_file_name(file.native());
}

bool has_save_nodes(const Job& job) { return !job.graph.save_nodes().empty(); }

std::vector<Node> with_all_inputs(std::vector<Node> nodes) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const NamedNode& input : nodes[i].inputs()) {
      if (std::ranges::find(nodes, input.node) == nodes.end()) nodes.push_back(input.node);
    }
  }
  return nodes;
}

std::vector<PathParam> paths_of(const Node& node) {
  std::vector<PathParam> paths;
  const Params params = node.params();
  for (const Param& param : params.declared()) {
    if (param.type != ParamType::path || !params.has(param.name) || params.text(param.name).empty()) continue;
    paths.push_back({node, std::string{param.name}, params.text(param.name)});
  }
  return paths;
}

std::vector<PathParam> outputs_of(const Job& job) {
  std::vector<PathParam> outputs;
  for (const Node& save : job.graph.save_nodes()) std::ranges::move(paths_of(save), std::back_inserter(outputs));
  return outputs;
}

std::vector<std::filesystem::path> program_files(const Call& call) {
  std::vector<std::filesystem::path> files = call.plugins;
  if (!call.operands.empty() && is_graph_file(call.operands.front())) files.emplace_back(call.operands.front());
  return files;
}

Sandbox sandbox_of(const Call& call) { return call.engine.sandbox.empty() ? Sandbox{} : Sandbox{call.engine.sandbox}; }

void add_outputs(const Job& job, const Call& call) {
  std::vector<Node> saves = flagged_saves(job, call);
  if (saves.empty()) throw UsageError("nothing would be saved; name an output with -o FILE");
  for (const Setting& flag : call.save_settings) apply_save_flag(saves, flag);
  if (!call.format.empty()) {
    // A format is either for tables or for images.
    std::erase_if(saves, [&](const Node& save) { return saves_table(save) != is_table_format(call.format); });
    apply_save_flag(saves, {"format", call.format.substr(call.format.starts_with('.') ? 1 : 0)});
  }
  settle_tables(job, call);
}

void show_warnings(const Report& report) {
  for (const auto& warning : report.warnings) tell("warning: " + warning);
}

}  // namespace kiln::cli
