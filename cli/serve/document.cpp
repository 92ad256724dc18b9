#include "cli/serve/document.hpp"

#include "cli/job.hpp"

#include <fmt/format.h>
#include <kiln/engine/registry.hpp>
#include <kiln/graph/text.hpp>
#include <kiln/support/locations.hpp>

#include <algorithm>

namespace kiln::cli::serve {
namespace {

constexpr std::size_t most_nodes = 2000;

std::vector<std::filesystem::path> files_read_by(const Node& node) {
  if (find_op(node.op()).info.saves) return {};
  std::vector<std::filesystem::path> files;
  const Params params = node.params();
  for (const Param& param : params.declared()) {
    if (param.type != ParamType::path || !params.has(param.name)) continue;
    if (const auto file = local_file(params.text(param.name))) files.push_back(*file);
  }
  return files;
}

/// Other mistakes can be mended while the page is open, but not a wrong name on the command line.
void require_image(const Job& job, const Call& call) {
  const auto input = job.graph.find("input");
  if (!input || call.operands.empty()) return;
  const std::string& image = call.image.empty() ? call.operands[0] : call.image.native();
  if (files_read_by(*input) == std::vector{local_file(image).value_or("")}) describe(*input, call);
}

}  // namespace

Document::Stamp::Stamp(std::filesystem::path path) : file(std::move(path)) {
  std::error_code missing;
  written = std::filesystem::last_write_time(file, missing);
  size = std::filesystem::file_size(file, missing);
}

Document::Document(const Call& call) : call_(call) { snapshot_ = std::make_shared<const Snapshot>(read()); }

std::shared_ptr<const Snapshot> Document::snapshot() const {
  const std::scoped_lock lock{mutex_};
  return snapshot_;
}

std::shared_ptr<const Snapshot> Document::refreshed() {
  const std::scoped_lock lock{mutex_};
  if (std::ranges::all_of(stamps_, [](const Stamp& stamp) { return stamp == Stamp{stamp.file}; })) return snapshot_;
  Snapshot next = *snapshot_;
  try {
    next = read();
  } catch (const Error& error) {
    next.error = error.what();
  }
  next.version = snapshot_->version + 1;
  return snapshot_ = std::make_shared<const Snapshot>(std::move(next));
}

Snapshot Document::read() {
  // The stamp comes first, so that a write during the reading is noticed later.
  stamps_.clear();
  for (const std::string& file : call_.operands) stamps_.emplace_back(file);
  const Job job = read_job(call_);
  if (!snapshot_) require_image(job, call_);
  const std::vector<Node> nodes = job.graph.nodes();
  if (nodes.size() > most_nodes) {
    throw Error(fmt::format("the graph has {} nodes, and the page can show {}", nodes.size(), most_nodes));
  }

  Snapshot snapshot{.title = call_.operands.empty() ? "chain" : std::filesystem::path{call_.operands[0]}.filename(),
                    .xml = to_xml(job.result)};
  for (const Node& node : nodes) {
    snapshot.ids.insert(node.id());
    for (const auto& file : files_read_by(node)) stamps_.emplace_back(file);
  }
  return snapshot;
}

}  // namespace kiln::cli::serve
