#include "cli/batch_graph.hpp"

#include "cli/batch_files.hpp"
#include "engine/locations.hpp"

#include <kiln/engine/sandbox.hpp>

#include <algorithm>

namespace kiln::cli {
namespace {

void read_instead(const Node& old, const Node& replacement) {
  for (const Node& reader : old.graph().nodes()) {
    if (reader.input() == old) reader.set({"input", replacement});
    if (reader.aux() == old) reader.set({"aux", replacement});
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

/// The save nodes that write a file, and the parameter that names it.
std::vector<std::pair<Node, std::string>> outputs_of(const Graph& graph) {
  std::vector<std::pair<Node, std::string>> outputs;
  for (const Node& save : graph.save_nodes()) {
    const Params params = save.params();
    for (const Param& param : params.declared()) {
      if (param.type == ParamType::path && params.has(param.name)) outputs.emplace_back(save, param.name);
    }
  }
  return outputs;
}

/// A file that is called `-` or `data:1.png` stays a file.
std::filesystem::path as_file_name(const std::filesystem::path& file) {
  return is_file_name(file.native()) ? file : "." / file;
}

}  // namespace

std::vector<std::string> output_patterns(const Call& call) {
  const Job job = read_job(call, [](const Node& read) {
    const auto [result, loader] = with_input_file(read, "input");
    const Node stand_in = read.graph().add("color").then("crop", {{"width", 1000}, {"height", 1000}});
    read_instead(loader, stand_in);
    return result == loader ? stand_in : result;
  });
  add_outputs(job, call);
  check_fields(call.output.native());
  std::vector<std::string> patterns;
  for (const auto& [save, param] : outputs_of(job.graph)) {
    const std::string& pattern = patterns.emplace_back(save.params().text(param));
    if (!is_file_name(pattern)) throw UsageError("a batch writes files; name them as in -o 'out/{name}.png'");
    if (call.skip_existing && is_numbered(pattern)) {
      throw UsageError("--skip-existing cannot tell whether all the files of " + pattern + " are there");
    }
  }
  return patterns;
}

Job job_for_file(const Call& call, const std::filesystem::path& input) {
  Job job = read_job(call, [&](const Node& read) { return with_input_file(read, as_file_name(input)).first; });
  add_outputs(job, call);
  for (const auto& [save, param] : outputs_of(job.graph)) {
    const std::filesystem::path output = as_file_name(output_for(save.params().text(param), input));
    save.set({param, output});
    if (!call.engine.sandbox.empty()) Sandbox{call.engine.sandbox}.check(output);  // before its folder is made
    std::error_code left_for_save_to_report;
    if (!is_numbered(output.parent_path().native())) create_directories(output.parent_path(), left_for_save_to_report);
  }
  return job;
}

}  // namespace kiln::cli
