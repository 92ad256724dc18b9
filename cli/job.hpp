#pragma once

#include "cli/call.hpp"

#include <kiln/engine/sandbox.hpp>

namespace kiln::cli {

/// The graph that a command line describes.
struct Job {
  Graph graph;
  Node result;
};

/// Whether a job reads the call's image, or a generated picture in its place.
enum class Picture : std::uint8_t { from_file, stand_in };

/// Reads the graph file or image, appends the chain, and applies `--set` and `-s`. An image has the id `input`.
Job read_job(const Call& call, Picture picture = Picture::from_file);

/// Whether an operand names a graph rather than an image.
bool is_graph_file(const std::filesystem::path& file);

/// A node's bounds, format and metadata, found within the call's sandbox and without opening OpenCL.
ImageInfo describe(const Node& node, const Call& call);

bool has_save_nodes(const Job& job);

/// These nodes, and each node that they depend on.
std::vector<Node> with_all_inputs(std::vector<Node> nodes);

/// A parameter that names a file.
struct PathParam {
  Node node;
  std::string name, value;
};

std::vector<PathParam> paths_of(const Node& node);
/// Those of the save nodes.
std::vector<PathParam> outputs_of(const Job& job);

/// The files that say what to do: the graph file, if there is one, and the plugins.
std::vector<std::filesystem::path> program_files(const Call& call);

Sandbox sandbox_of(const Call& call);

/// Adds a save node for `-o`, or gives its name to a table. Without `-o`, the flags for saving go to the graph's own
/// save nodes, and there must be one.
void add_outputs(const Job& job, const Call& call);

/// Prints a finished render's warnings on standard error.
void show_warnings(const Report& report);

}  // namespace kiln::cli
