#include "graph/run/saves.hpp"

#include <kiln/support/name_pattern.hpp>

#include <algorithm>

namespace kiln {
namespace {

bool has_param(const DagNode& node, std::string_view name) {
  return std::ranges::count(node.params.declared(), name, &Param::name) > 0;
}

bool saves_slices(const DagNode& save) {
  return has_param(save, "path") && save.params.has("path") && NamePattern{save.params.text("path")}.has("z");
}

/// The load nodes of documents whose pages differ in size or format, and the number of pages that each of them has.
struct Documents {
  std::vector<std::size_t> loaders;
  std::int64_t pages = 0;
};

Documents documents_read_by(Resources& resources, const Dag& dag, std::span<const std::size_t> saves) {
  Documents documents;
  if (!std::ranges::all_of(saves, [&](std::size_t save) { return saves_slices(dag.nodes[save]); })) return documents;
  const RenderOptions quiet;
  for (const std::size_t index : evaluation_order(dag, saves)) {
    const DagNode& node = dag.nodes[index];
    if (node.input() || !has_param(node, "page") || node.params.has("page")) continue;
    const std::int64_t pages = Render{resources, dag, quiet}.describe_result(index).metadata().file.unlike_pages;
    if (documents.loaders.empty()) documents.pages = pages;
    if (pages > 0 && pages == documents.pages) documents.loaders.push_back(index);
  }
  return documents;
}

/// Appends a copy of the graph that works on one page. Nodes that do not depend on the page are equal in every copy, so
/// the planner merges them.
void add_page(Dag& all, const Dag& dag, const Documents& documents, std::span<const std::size_t> saves,
              std::int64_t page) {
  const std::size_t first = all.nodes.size();
  for (DagNode node : dag.nodes) {
    for (auto& input : node.inputs) {
      if (input) *input += first;
    }
    all.nodes.push_back(std::move(node));
  }
  for (const std::size_t loader : documents.loaders) all.nodes[first + loader].params.set("page", page);
  for (const std::size_t save : saves) {
    Params& params = all.nodes[first + save].params;
    params.set("path", NamePattern{params.text("path")}.with_z(page));
  }
}

void run_together(Resources& resources, const Dag& dag, std::span<const std::size_t> saves,
                  const RenderOptions& options) {
  Render render{resources, dag, options};
  render.describe_saves(saves);
  render.run();
}

}  // namespace

void run_saves(Resources& resources, const Dag& dag, std::span<const std::size_t> saves, const RenderOptions& options) {
  const Documents documents = documents_read_by(resources, dag, saves);
  if (documents.loaders.empty()) return run_together(resources, dag, saves, options);

  Dag all;
  std::vector<std::size_t> all_saves;
  for (std::int64_t page = 0; page < documents.pages; ++page) {
    for (const std::size_t save : saves) all_saves.push_back(all.nodes.size() + save);
    add_page(all, dag, documents, saves, page);
  }
  run_together(resources, all, all_saves, options);
}

}  // namespace kiln
