#include "cli/batch_graph.hpp"

#include "cli/batch_files.hpp"
#include "cli/table_outputs.hpp"

#include <fmt/format.h>
#include <kiln/graph/files.hpp>
#include <kiln/support/locations.hpp>
#include <kiln/support/name_pattern.hpp>

#include <algorithm>
#include <set>

namespace kiln::cli {
namespace {

void read_instead(const Node& old, const Node& replacement) {
  for (const Node& reader : old.graph().nodes()) {
    for (const auto& [name, source] : reader.inputs()) {
      if (source == old) reader.set({std::string{name}, replacement});
    }
  }
}

/// Makes a file the input of a graph. Returns the graph's result and the file's loader.
std::pair<Node, Node> with_input_file(const Node& result, const std::filesystem::path& file) {
  const std::optional<Node> named = result.graph().find("input");
  Node old = named.value_or(result);
  while (const auto earlier = named ? std::nullopt : old.input()) old = *earlier;
  if (old.op().ends_with("load")) {
    // It keeps its other parameters, such as `data`.
    const Params params = old.params();
    if (std::ranges::count(params.declared(), "uri", &Param::name) > 0) old.set({"uri", ""});
    old.set({"path", file});
    return {result, old};
  }
  if (!named) {
    throw Error("the graph has no input to replace: end its main chain with a load node, or give one id=\"input\"");
  }
  const Node loader = result.graph().add("load", {{"path", file}, {"id", "input"}});
  read_instead(old, loader);
  return {result == old ? loader : result, loader};
}

/// A file that is called `-` or `data:1.png` stays a file.
std::filesystem::path as_file_name(const std::filesystem::path& file) {
  return is_file_name(file.native()) ? file : "." / file;
}

/// Reads the job as a single run would for an image in this folder, beside which a chain's files are looked for.
Job read_job_in(const std::filesystem::path& folder, Call call, const std::function<Node(const Node&)>& adapt) {
  if (call.operands.empty() && call.xml.empty()) call.operands.push_back(folder / "input");
  Job job = read_job(call, adapt);
  add_outputs(job, call);
  return job;
}

/// The job for any file of a folder, with a generated picture in the file's place.
Job job_over_stand_in(const Call& call, const std::filesystem::path& folder) {
  return read_job_in(folder, call, [](const Node& read) {
    const auto [result, loader] = with_input_file(read, "input");
    const Node stand_in = read.graph().add("color").then("crop", {{"width", 1000}, {"height", 1000}});
    read_instead(loader, stand_in);
    return result == loader ? stand_in : result;
  });
}

/// The nodes with a path among those that the save nodes depend on.
std::vector<Node> loaders_of(const Job& job) {
  std::vector<Node> reached = with_all_inputs(job.graph.save_nodes());
  std::erase_if(reached, [](const Node& node) { return paths_of(node).empty(); });
  return reached;
}

}  // namespace

std::vector<std::string> output_patterns(const Call& call) {
  const Job job = job_over_stand_in(call, {});
  check_fields(call.output.native());
  std::vector<std::string> patterns;
  for (const PathParam& output : outputs_of(job)) {
    const std::string& pattern = patterns.emplace_back(output.value);
    if (!is_file_name(pattern)) {
      throw UsageError(fmt::format("a batch writes files; name them as in {}",
                                   saves_table(output.node) ? "measure path='{name}.csv'" : "-o 'out/{name}.png'"));
    }
    if (call.skip_existing && NamePattern{pattern}.is_numbered()) {
      throw UsageError("--skip-existing cannot tell whether all the files of " + pattern + " are there");
    }
  }
  return patterns;
}

std::vector<std::filesystem::path> shared_inputs(const Call& call, std::span<const std::string> inputs) {
  std::set<std::filesystem::path> folders;
  const bool looks_beside_inputs = call.operands.empty() && call.xml.empty();
  for (const std::string& input : inputs) folders.insert(looks_beside_inputs ? as_file_name(input).parent_path() : "");

  const Sandbox sandbox = sandbox_of(call);
  std::set<std::string> opened;
  std::vector<std::filesystem::path> files;
  for (const auto& folder : folders) {
    for (const Node& loader : loaders_of(job_over_stand_in(call, folder))) {
      std::string key{loader.op()};
      for (const PathParam& path : paths_of(loader)) key += '\0' + path.value;
      if (opened.insert(key).second) std::ranges::move(files_loaded_by(loader, sandbox), std::back_inserter(files));
    }
  }
  return files;
}

Job job_for_file(const Call& call, const std::filesystem::path& input) {
  const std::filesystem::path file = as_file_name(input);
  Job job = read_job_in(file.parent_path(), call, [&](const Node& read) { return with_input_file(read, file).first; });
  for (const auto& [save, name, pattern] : outputs_of(job)) save.set({name, as_file_name(output_for(pattern, input))});
  return job;
}

void make_output_folders(const Job& job, const Call& call) {
  for (const PathParam& output : outputs_of(job)) {
    const NamePattern pattern{output.value};
    sandbox_of(call).check(pattern.name(0, 0));
    // libstdc++ 12 crashes on a name that ends in "/." or "/.." if another thread makes the folder meanwhile.
    std::filesystem::path folder = std::filesystem::path{pattern.prefix()}.parent_path();
    while (folder.filename() == "." || folder.filename() == "..") folder = folder.parent_path();
    std::error_code left_for_save_to_report;
    create_directories(folder, left_for_save_to_report);
  }
}

}  // namespace kiln::cli
